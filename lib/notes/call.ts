import { RequestBudget } from '../graph/budget.ts';
import type { Graph } from '../graph/types.ts';
import type { Mirror } from '../mirror/mirror.ts';
import { MirrorSession } from '../mirror/session.ts';
import type { Priority } from '../page/model/source.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Transcripts } from '../transcripts/transcripts.ts';

/** What one call works with. Every function in `notes/` takes it first, and tools never see it. */
export interface Call {
  runtime: Runtime;
  /** When the call began, and its requests so far. */
  budget: RequestBudget;
  /** For every read. */
  mirror: MirrorSession;
  /** For writes. */
  graph: Graph;
  transcripts: Transcripts;
}

export async function openCall(
  mirror: Mirror,
  priority: Priority,
  transcriptCursor?: Promise<string | undefined>,
): Promise<Call> {
  const { runtime, graph, transcripts } = mirror;
  const budget = new RequestBudget(priority, runtime.clock.now());
  return { runtime, budget, graph, transcripts, mirror: await MirrorSession.open(mirror, budget, transcriptCursor) };
}
