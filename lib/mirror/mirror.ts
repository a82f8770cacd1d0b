import { openGraph } from '../graph/graph.ts';
import type { Graph } from '../graph/types.ts';
import { type Failure, ignoring } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { openSearchIndex, type SearchIndex } from '../search/index.ts';
import { openTranscripts, type Transcripts } from '../transcripts/transcripts.ts';
import { Selection } from './selection.ts';
import type { Edit } from './store/draft.ts';
import { Store } from './store/store.ts';

/** One per process. */
export interface Mirror {
  runtime: Runtime;
  graph: Graph;
  store: Store;
  selection: Selection;
  transcripts: Transcripts;
  index: SearchIndex;
  /** Set when the process is about to exit: background work commits what it has and ends. */
  stopping: boolean;
  /** Invalidations that the store could not take. Until it does, this process does not answer from it. */
  owed: Edit[];
  /** Checks against OneNote that are under way, for concurrent callers to share. */
  checks: Map<string, { startedAt: number; outcome: Promise<Failure | undefined> }>;
}

export function openMirror(runtime: Runtime): Mirror {
  const transcripts = openTranscripts(runtime);
  return {
    runtime,
    graph: openGraph(runtime),
    store: new Store(runtime),
    selection: new Selection(runtime.settings),
    transcripts,
    index: openSearchIndex(runtime, transcripts),
    stopping: false,
    owed: [],
    checks: new Map(),
  };
}

/** A hint that there is work to go on with. If it is lost, the next scheduled run finds the work. */
export const askForSync = ({ runtime }: Mirror): Promise<void> =>
  runtime.queue.publish('sync', { continued: true }).catch(ignoring('store-unavailable'));
