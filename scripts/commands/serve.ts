import { listenLocally } from '../../lib/mcp/local.ts';
import { localChecks } from '../../lib/oauth/settings.ts';
import { chosenFolder } from '../host/folder.ts';
import { openHost } from '../host/host.ts';

const MICROSOFT_SETTINGS = ['ONENOTE_CLIENT_ID', 'ONENOTE_ACCESS_TOKEN', 'ONENOTE_AUTHORITY', 'GRAPH_BASE_URL'];

export async function serve(options: { demo?: boolean; folder?: string }): Promise<void> {
  const folder = chosenFolder(options);
  const hasAccount = MICROSOFT_SETTINGS.some((name) => process.env[name]?.trim());
  const demo = options.demo || (!folder && !hasAccount);
  const host = await openHost({ demo, folder }, ...localChecks);
  const { url, bearerToken, passphrase, close } = await listenLocally(host.runtime, host.notes);
  const header = bearerToken ? ` --header "Authorization: Bearer ${bearerToken}"` : '';
  const bootstrap = process.env.npm_lifecycle_event === 'start' ? 'npm run bootstrap' : 'onenote-mcp bootstrap';
  let served = { what: 'your OneNote', name: 'onenote' };
  if (demo) served = { what: 'the DEMO account (simulated notes)', name: 'onenote-demo' };
  if (folder) served = { what: `the section files in ${folder} (read-only)`, name: 'onenote-files' };
  const lines = [
    `onenote-mcp is serving ${served.what} at ${url}`,
    '',
    'Connect Claude Code:',
    `  claude mcp add --transport http ${served.name} ${url}${header}`,
    ...(passphrase ? ['', `A client that signs in through the browser asks for this passphrase: ${passphrase}`] : []),
    ...(demo ? ['', `For your own notes, set ONENOTE_CLIENT_ID and run \`${bootstrap}\` (docs/sign-in.md).`] : []),
  ];
  console.log(lines.join('\n'));
  if (!demo && !folder && (await (await host.notes.mirror()).graph.signInHealth()).state === 'signed-out') {
    console.log(`\nNobody is signed in to Microsoft. Run \`${bootstrap}\`; this server need not be restarted.`);
  }
  await Promise.race([host.stopRequested, host.startBackground().then(() => host.stopRequested)]);
  await close();
  await host.exit();
}
