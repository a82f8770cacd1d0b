import { type Grant, openGrants } from '../../lib/oauth/grants.ts';
import { timestamp } from '../../lib/platform/clock.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { digest } from '../../lib/platform/hash.ts';
import { openCommandRuntime } from '../host/demo.ts';
import { storeName } from '../host/store-name.ts';

interface Options {
  revoke?: string;
  revokeAll?: boolean;
  demo?: boolean;
  project?: string;
}

function table(grants: (Grant & { id: string })[]): string {
  const rows = [
    ['ID', 'ACCESS', 'CONNECTED', 'LAST REFRESHED', 'CLIENT'],
    ...grants.map(({ id, scopes, createdAt, refreshedAt, name, host }) => [
      id,
      scopes.includes('notes:write') ? 'read and write' : 'read only',
      timestamp(createdAt),
      timestamp(refreshedAt),
      `${name} (${host})`,
    ]),
  ];
  const widths = [16, 14, 20, 20];
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')).join('\n');
}

export async function clients(options: Options): Promise<void> {
  const runtime = await openCommandRuntime({ ...options, log() {} });
  try {
    const grants = openGrants(runtime);
    const all = await grants.list();
    const wanted = options.revoke?.trim();
    const where = `Looked in ${storeName(runtime.settings)}; --demo or --project ID looks elsewhere.`;
    if (wanted === undefined && all.length === 0) return console.log(`No client is connected. ${where}`);
    if (wanted === undefined && !options.revokeAll) return console.log(table(all));

    const chosen = all.filter(
      ({ id, client }) => wanted === undefined || id === wanted.toLowerCase() || client === digest(wanted),
    );
    if (chosen.length === 0)
      throw new Failure('not-found', `No connected client has that ID. \`onenote-mcp clients\` lists them. ${where}`);
    for (const { id, name } of chosen) {
      await grants.revoke(id, 'owner');
      console.log(`Revoked ${id}: ${name}`);
    }
    if (runtime.settings.cloud) console.log('The deployment refuses their tool calls within a minute.');
  } finally {
    await runtime.close();
  }
}
