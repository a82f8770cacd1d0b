import type { Endpoints } from '../../graph/types.ts';
import { type Fetched, LAGGING } from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

/** The page as it is now, for a write to build on. With `title`, our last rename has to show too. */
export async function fetchSettled(call: Call, located: LocatedPage, { title = false } = {}): Promise<Fetched> {
  const fetched = await call.mirror.changes.fetchPage(located, { wait: 'until-shown', title });
  if (fetched.lagging) throw new Failure('unavailable', `Nothing was written. ${LAGGING}`);
  return fetched;
}

/** The page as OneNote shows it, which may trail our last write. It waits only for a new page to be ready. */
export const fetchShown = (call: Call, located: LocatedPage): Promise<Fetched> =>
  call.mirror.changes.fetchPage(located, { wait: 'until-readable' });

/** Spends the call's requests at the location of a section or notebook. */
export function withGraphAt<T>(
  { budget, graph }: Call,
  { location }: { location: string },
  work: (endpoints: Endpoints) => Promise<T>,
): Promise<T> {
  return budget.spend(graph, (session) => work(session.at(location)));
}
