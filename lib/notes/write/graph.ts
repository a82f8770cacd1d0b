import type { Endpoints } from '../../graph/types.ts';
import { type Fetched, LAGGING } from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { SECOND } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

const LONGEST_WAIT_MS = 5 * SECOND;

/** The page as it is now, for a write to build on. With `title`, our last rename has to show too. */
export async function fetchSettled(call: Call, located: LocatedPage, { title = false } = {}): Promise<Fetched> {
  const fetched = await call.mirror.changes.fetchPage(located, { wait: 'until-shown', title });
  if (fetched.lagging) throw new Failure('unavailable', `Nothing was written. ${LAGGING}`);
  return fetched;
}

/** The page as OneNote shows it, which may trail our last write. It waits only for a new page to be ready. */
export const fetchShown = (call: Call, located: LocatedPage): Promise<Fetched> =>
  call.mirror.changes.fetchPage(located, { wait: 'until-readable' });

/** Waits out a refusal that says when to try again. False if it does not say, or the wait would be long. */
export async function waitOut({ runtime, budget }: Call, { retryAt }: Failure): Promise<boolean> {
  const now = runtime.clock.now();
  if (retryAt === undefined || retryAt > Math.min(now + LONGEST_WAIT_MS, budget.waitsUntil)) return false;
  await runtime.clock.sleep(Math.max(0, retryAt - now));
  return true;
}

/** Spends the call's requests at a location. `id` is that of the section, if they concern only one. */
export function withGraphAt<T>(
  { budget, graph, mirror }: Call,
  { location, id }: { location: string; id?: string },
  work: (endpoints: Endpoints) => Promise<T>,
): Promise<T> {
  const spend = () => budget.spend(graph, (session) => work(session.at(location)));
  return id === undefined ? spend() : mirror.changes.inSection(id, spend);
}
