import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { forceRefresh, requireSignIn } from '../../../lib/msal/refresh.ts';
import { scopesFor } from '../../../lib/msal/scopes.ts';
import { readSignIn } from '../../../lib/msal/store.ts';
import { openTokens } from '../../../lib/msal/tokens.ts';
import { DAY, timestamp } from '../../../lib/platform/clock.ts';
import { readDocument } from '../../../lib/platform/documents.ts';
import { recentStoreLoss } from '../../../lib/platform/local/store-loss.ts';
import { collectionPath, documentPath } from '../../../lib/platform/paths.ts';
import type { Blobs } from '../../../lib/platform/ports.ts';
import type { Runtime } from '../../../lib/platform/runtime.ts';
import { bootstrapCommand } from '../../../lib/platform/settings.ts';
import { storeName } from '../../host/store-name.ts';
import { type Report, skip, warn } from './report.ts';

const status = z.object({ at: z.number(), ok: z.boolean(), message: z.string().optional().catch(undefined) });

const JOBS = [
  { name: 'sync', overdueAfter: DAY, byHand: 'Run `onenote-mcp sync`' },
  { name: 'sweep', overdueAfter: 3 * DAY, byHand: 'Run `onenote-mcp sync --sweep`' },
  { name: 'keepalive', overdueAfter: 15 * DAY, byHand: 'It runs while the server does: start `onenote-mcp serve`' },
];

async function writeAndDelete(blobs: Blobs): Promise<void> {
  const name = `doctor/${randomUUID()}`;
  // Not text, so that a store that re-encodes what it is given fails.
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, value) => value));
  await blobs.put(name, bytes);
  const readBack = await blobs.get(name).finally(() => blobs.delete(name));
  if (!readBack || !bytes.equals(readBack)) throw new Error('A test file did not read back as it was written.');
  if (await blobs.get(name)) throw new Error(`The test file ${name} is still there after it was deleted.`);
}

/** Resolves to whether documents can be read. */
export async function checkStores(report: Report, runtime: Runtime): Promise<boolean> {
  const { settings, documents, blobs } = runtime;
  // Unlike a read, a listing tells a missing database or bucket from an empty one.
  const readable = await report.check('Store', async () => {
    await Array.fromAsync(documents.list(collectionPath(settings, 'status')));
    await readSignIn(runtime);
    const loss = await recentStoreLoss(runtime);
    return loss ? warn(loss) : storeName(settings);
  });
  await report.check(settings.cloud ? 'Bucket' : 'Stored files', async () => {
    await Array.fromAsync(blobs.list('doctor/'));
    await writeAndDelete(blobs);
    return `A file was written to ${settings.MIRROR_BUCKET ?? 'the folder'}, read back and deleted`;
  });
  return readable;
}

/** Resolves to whether there is a token to try. */
export async function checkSignIn(report: Report, runtime: Runtime): Promise<boolean> {
  const { settings } = runtime;
  const bootstrap = bootstrapCommand(settings);
  const signedIn = await report.check('Sign-in', async () => {
    if (settings.ONENOTE_ACCESS_TOKEN) {
      await openTokens(runtime).get();
      return 'Using ONENOTE_ACCESS_TOKEN, which is never refreshed';
    }
    await forceRefresh(runtime);
    const { clientId, authority } = await requireSignIn(runtime);
    const fitsSettings = clientId === settings.ONENOTE_CLIENT_ID && authority === settings.ONENOTE_AUTHORITY;
    if (fitsSettings || !settings.ONENOTE_CLIENT_ID) return 'Microsoft renewed it just now';
    return warn(`It was made with another client id or authority, which stays in use until ${bootstrap}.`);
  });
  await report.check('Scopes', async () => {
    if (!signedIn) return skip('Needs a sign-in');
    if (settings.ONENOTE_ACCESS_TOKEN) return skip('A pasted token is opaque: the requests below test it');
    const { scopes } = await requireSignIn(runtime);
    const names = (list: string[]) => list.map((scope) => scope.replace(/^.*\//, '')).join(', ');
    const missing = scopesFor(settings).filter((scope) => !scopes.includes(scope));
    if (missing.length === 0) return names(scopes);
    throw new Error(`The sign-in lacks ${names(missing)}. Run ${bootstrap} with the present settings.`);
  });
  return signedIn;
}

export async function checkJobs(report: Report, { documents, settings, clock }: Runtime): Promise<void> {
  for (const { name, overdueAfter, byHand } of JOBS) {
    await report.check(`Last ${name}`, async () => {
      if (name === 'keepalive' && settings.ONENOTE_ACCESS_TOKEN) return skip('Not needed with a pasted token');
      const fix = settings.cloud ? `Check the ${name} job in Cloud Scheduler, and its function's log` : byHand;
      const last = await readDocument(documents, documentPath(settings, 'status', name), status);
      if (!last) return warn(`It has never run. ${fix}.`);
      const when = timestamp(last.at);
      if (!last.ok) return warn(`It failed at ${when}. ${last.message ?? `${fix}.`}`);
      return clock.now() - last.at > overdueAfter ? warn(`It has not run since ${when}. ${fix}.`) : when;
    });
  }
}
