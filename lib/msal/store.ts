import { z } from 'zod';
import { DAY, SECOND } from '../platform/clock.ts';
import { readDocument, updateDocument } from '../platform/documents.ts';
import { Failure, isFailure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { canRefresh } from './cache.ts';

/** A mistaken sign-in can be undone for this long, however often it is refreshed meanwhile. */
const REPLACED_KEPT_MS = 7 * DAY;
/** A sign-in made by another process is noticed within this time. */
const REREAD_AFTER_MS = 30 * SECOND;

const signIn = z.object({
  /** New with each bootstrap, and the same through its refreshes. */
  id: z.string(),
  /** A refresh repeats these three as they were at sign-in, whatever the settings now say. */
  authority: z.string(),
  clientId: z.string(),
  scopes: z.array(z.string()),
  cache: z.string(),
  /** Of the machine that signed in. */
  timeZone: z.string().optional(),
  signedInAt: z.number(),
  refreshedAt: z.number(),
  /** Microsoft has refused this cache's refresh token. */
  dead: z.boolean().optional(),
});
const schema = z.object({ current: signIn.optional().catch(undefined), previous: signIn.optional().catch(undefined) });

export type SignIn = z.infer<typeof signIn>;
type Stored = z.infer<typeof schema>;

/** What each store held when this process last read or wrote it. */
const lastSeen = new WeakMap<Runtime['documents'], { signIn: SignIn | undefined; at: number }>();

function remember({ documents, clock }: Runtime, stored: Stored | undefined): void {
  lastSeen.set(documents, { signIn: stored?.current, at: clock.now() });
}

async function update(runtime: Runtime, change: (stored: Stored) => Stored | undefined) {
  const { documents, settings } = runtime;
  const stored = await updateDocument(documents, settings.FIRESTORE_CACHE_DOC, schema, (old) => change(old ?? {}));
  remember(runtime, stored);
  return stored;
}

export async function readSignIns(runtime: Runtime): Promise<Stored> {
  const stored = await readDocument(runtime.documents, runtime.settings.FIRESTORE_CACHE_DOC, schema);
  remember(runtime, stored);
  return stored ?? {};
}

export const readSignIn = async (runtime: Runtime): Promise<SignIn | undefined> => (await readSignIns(runtime)).current;

export const lastSeenSignIn = ({ documents }: Runtime): SignIn | undefined => lastSeen.get(documents)?.signIn;

/** The sign-in as it was up to 30 s ago or, while the store is down, as it was last seen. */
export async function recentSignIn(runtime: Runtime): Promise<SignIn | undefined> {
  const seen = lastSeen.get(runtime.documents);
  if (!seen?.signIn) return readSignIn(runtime);
  if (Math.abs(runtime.clock.now() - seen.at) <= REREAD_AFTER_MS) return seen.signIn;
  try {
    return await readSignIn(runtime);
  } catch (error) {
    if (!isFailure(error, 'store-unavailable')) throw error;
    remember(runtime, { current: seen.signIn });
    return seen.signIn;
  }
}

function refuseEmpty(runtime: Runtime, { cache }: SignIn): void {
  if (canRefresh(cache)) return;
  runtime.log('token-cache-write-refused', {}, 'ERROR');
  const message = "Microsoft's answer held no refresh token, so the stored sign-in was left as it was. Try again.";
  throw new Failure('unavailable', message, { code: 'empty-cache' });
}

export async function saveSignIn(runtime: Runtime, next: SignIn): Promise<void> {
  refuseEmpty(runtime, next);
  await update(runtime, ({ current, previous }) => ({ current: next, previous: current ?? previous }));
}

/** Of two concurrent refreshes either may stand, as both tokens work. A newer sign-in is never overwritten. */
export async function saveRefresh(runtime: Runtime, next: SignIn): Promise<void> {
  refuseEmpty(runtime, next);
  await update(runtime, ({ current, previous }) => {
    if (current && current.id !== next.id) return undefined;
    const lastBootstrap = Math.max(next.signedInAt, previous?.signedInAt ?? 0);
    const keep = previous && previous.id !== next.id && next.refreshedAt - lastBootstrap < REPLACED_KEPT_MS;
    return { current: next, previous: keep ? previous : current };
  });
}

/** False when the store has moved on to another cache, which may well work. */
export async function markDead(runtime: Runtime, { cache }: SignIn): Promise<boolean> {
  const stored = await update(runtime, ({ current, previous }) =>
    current?.cache === cache && !current.dead ? { current: { ...current, dead: true }, previous } : undefined,
  );
  return stored?.current?.cache === cache;
}

/** Swaps the two, so that doing it again undoes it. */
export async function restorePrevious(runtime: Runtime): Promise<void> {
  await update(runtime, ({ current, previous }) => {
    if (!previous) throw new Failure('not-found', 'There is no previous sign-in to restore.');
    return { current: previous, previous: current };
  });
}
