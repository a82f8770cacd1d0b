import { RequestBudget } from '../graph/budget.ts';
import type { Graph } from '../graph/types.ts';
import type { Mirror } from '../mirror/mirror.ts';
import { MirrorSession } from '../mirror/session.ts';
import type { Priority } from '../page/model/source.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';

/** What one call works with. Every function in `notes/` takes it first, and tools never see it. */
export interface Call {
  /** Its documents and blobs are the signed-in account's own. */
  runtime: Runtime;
  /** When the call began, and its requests so far. */
  budget: RequestBudget;
  /** For every read. */
  mirror: MirrorSession;
  /** For writes. */
  graph: Graph;
  transcripts: Transcripts;
  /** Aborted once nobody is waiting for the answer. */
  callerLeft?: AbortSignal;
}

export async function openCall(
  mirror: Mirror,
  priority: Priority,
  { usesIndex = false, untilDone = false } = {},
): Promise<Call> {
  const budget = new RequestBudget(priority, mirror.runtime.clock.now(), { untilDone });
  const account = await mirror.ofAccount(budget);
  const session = await MirrorSession.open(account, budget, { usesIndex });
  return { runtime: account.runtime, budget, mirror: session, graph: account.graph, transcripts: mirror.transcripts };
}
