// The mirror is our copy of the account, and the only code that decides whether that copy is current.
//
// - The head is the one stored document. It names the catalog (notebooks, groups and sections), which names a manifest
//   for each section (its pages), which names each page's copy (its HTML and InkML). All but the head are immutable blobs.
// - A stamp is the last modified time that OneNote gives a section or a page. A section's stamp moving is the only
//   news of a change that we get.
// - A record is confirmed while we have reason to think that it still matches OneNote. A check makes it so.
//
// Other folders use this file, session.ts for one call's reads, changes.ts for writes, and sync/ for background work.
import { openGraph } from '../graph/graph.ts';
import type { Graph } from '../graph/types.ts';
import type { Runtime } from '../platform/runtime.ts';
import { openSearchIndex } from '../search/index.ts';
import { openTranscripts, type Transcripts } from '../transcripts/transcripts.ts';
import type { MirrorParts } from './check/context.ts';
import { Selection } from './store/selection.ts';
import { Store } from './store/store.ts';

/** One per process. */
export interface Mirror extends MirrorParts {
  graph: Graph;
  transcripts: Transcripts;
}

export function openMirror(runtime: Runtime): Mirror {
  const graph = openGraph(runtime);
  const transcripts = openTranscripts(runtime);
  return {
    runtime,
    graph,
    transcripts,
    source: graph,
    store: new Store(runtime),
    selection: new Selection(runtime.settings),
    index: openSearchIndex(runtime, transcripts),
    runningChecks: new Map(),
    shutdown: new AbortController(),
  };
}
