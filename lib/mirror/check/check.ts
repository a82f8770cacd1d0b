import type { Endpoints } from '../../graph/types.ts';
import type { Session } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { View } from '../view.ts';

/** Some clients give up after a minute. */
export const CALL_TIME_MS = 45 * SECOND;
/** How long a read waits for OneNote when the mirror could answer instead. */
export const CHECK_TIME_MS = 10 * SECOND;

/** Spends Graph requests for a tool call, until `withinMs` after the call began. */
export function withGraph<T>(
  view: View,
  work: (api: Session<Endpoints>) => Promise<T>,
  { withinMs = CALL_TIME_MS, maxRequests = Infinity } = {},
): Promise<T> {
  return view.mirror.graph.session({ priority: 'tool', deadline: view.startedAt + withinMs, maxRequests }, (api) =>
    work(api).finally(() => {
      view.requests += api.requests;
    }),
  );
}

export const withGraphAt = <T>(
  view: View,
  { location }: { location: string },
  work: (endpoints: Endpoints) => Promise<T>,
): Promise<T> => withGraph(view, (api) => work(api.at(location)));

export interface Check {
  /** Concurrent callers with one key share one check. */
  key: string;
  /** Whether the mirror now settles the question, after another caller's check that began at `startedAt`. */
  isSettled(startedAt: number): boolean | Promise<boolean>;
  run(): Promise<Failure | undefined>;
}

/** Checks something against OneNote. A failure is returned and not thrown, since the mirror may still answer. */
export async function check(view: View, { key, isSettled, run }: Check): Promise<Failure | undefined> {
  const { checks } = view.mirror;
  const attempt = () =>
    run().catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      return error;
    });
  // An offline view keeps what it learns to itself.
  if (view.offline) return attempt();
  for (let joined = 0, shared = checks.get(key); shared; shared = checks.get(key)) {
    const failure = await shared.outcome;
    await view.reload();
    if (failure || (!view.offline && (await isSettled(shared.startedAt)))) return failure;
    if (view.offline || ++joined > 1) return attempt();
  }
  const startedAt = view.moment();
  const outcome = attempt().finally(() => checks.delete(key));
  checks.set(key, { startedAt, outcome });
  return outcome;
}
