// A check asks OneNote whether something in the mirror is still current, and stores what it learns.
import type { Limits } from '../../graph/budget.ts';
import type { Reader, Session } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { Context } from './context.ts';

/** How long a read waits for OneNote when the mirror could answer instead. */
export const CHECK_TIME_MS = 10 * SECOND;

export function withSource<T>(context: Context, work: (session: Session) => Promise<T>, limits?: Limits): Promise<T> {
  return context.budget.spend(context.source, work, limits);
}

/** An id does not say which location it belongs to, so each is asked in turn. */
export function inAnyLocation<T>(context: Context, ask: (reader: Reader, location: string) => Promise<T>): Promise<T> {
  return withSource(context, async (session) => {
    let refusal: unknown;
    for (const location of context.selection.locations) {
      try {
        return await ask(session.at(location), location);
      } catch (error) {
        if (!isFailure(error, 'not-found', 'invalid', 'forbidden')) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  });
}

export interface Check {
  /** Concurrent callers with one key share one check. */
  key: string;
  /** Whether the mirror can now answer, after another caller's check that began at `startedAt`. */
  isAnswered(startedAt: number): boolean | Promise<boolean>;
  run(): Promise<Failure | undefined>;
}

/** Runs a check, or joins one that is under way. A failure is returned and not thrown, since the mirror may still answer. */
export async function check(context: Context, { key, isAnswered, run }: Check): Promise<Failure | undefined> {
  const { view, runningChecks } = context;
  const attempt = () =>
    run().catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      return error;
    });
  // An offline view keeps what it learns to itself.
  if (view.offline) return attempt();

  let joined = 0;
  for (let running = runningChecks.get(key); running; running = runningChecks.get(key)) {
    const failure = await running.outcome;
    await view.reload();
    if (failure) return failure;
    if (view.offline) return attempt();
    if (await isAnswered(running.startedAt)) return undefined;
    joined++;
    if (joined > 1) return attempt();
  }
  const startedAt = view.moment();
  const outcome = attempt().finally(() => runningChecks.delete(key));
  runningChecks.set(key, { startedAt, outcome });
  return outcome;
}
