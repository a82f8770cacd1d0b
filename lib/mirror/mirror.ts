// The mirror is our copy of the account, and the only code that decides whether that copy is current.
//
// - The head is the one stored document. It names the catalog (notebooks, groups and sections), which names a manifest
//   for each section (its pages), which names each page's copy (its HTML and InkML). All but the head are immutable blobs.
// - A stamp is the last modified time that OneNote gives a section or a page. A section's stamp moving is the only
//   news of a change that we get.
// - A record is confirmed while we have reason to think that it still matches OneNote. A check makes it so.
//
// Other folders use this file, session.ts for one call's reads, changes.ts for writes, and sync/ for background work.
import { openFolder } from '../folder/folder.ts';
import type { RequestBudget } from '../graph/budget.ts';
import { openGraph } from '../graph/graph.ts';
import type { Graph } from '../graph/types.ts';
import type { Runtime } from '../platform/runtime.ts';
import { openTranscripts, type Transcripts } from '../transcripts/transcripts.ts';
import { type AccountMirror, Accounts } from './accounts/accounts.ts';
import type { Mirrors, MovesProgress } from './check/context.ts';
import { lazyIndex } from './check/lazy-index.ts';
import { Selection } from './store/selection.ts';
import { Store } from './store/store.ts';

export type { AccountMirror, MovesProgress };

/** Moves that `notes/` has stored, and that sync finishes ahead of its own work. */
export interface StoredMoves {
  advance(mirror: Mirror, maxRequests: number): Promise<MovesProgress>;
  /** Whether some move is worth a sync ahead of the schedule. */
  arePressing(mirror: Mirror): Promise<boolean>;
}

/** One per process. */
export interface Mirror extends Mirrors {
  graph: Graph;
  transcripts: Transcripts;
  shutdown: AbortController;
  /** The signed-in account's mirror. A request that recognising the account takes is charged to `budget`. */
  ofAccount(budget?: RequestBudget): Promise<AccountMirror>;
  hasPressingMoves(): Promise<boolean>;
  close(): void;
}

export function openMirror(runtime: Runtime, storedMoves?: StoredMoves): Mirror {
  const graph = openGraph(runtime);
  const transcripts = openTranscripts(runtime);
  const selection = new Selection(runtime.settings);
  const shutdown = new AbortController();
  const openParts = (own: Runtime) => ({
    runtime: own,
    selection,
    shutdown,
    store: new Store(own, graph.clockSkewMs),
    index: lazyIndex(own, transcripts),
    runningChecks: new Map(),
  });
  const shared = { runtime, graph, transcripts, shutdown, hasPressingMoves: async () => false };

  const root = runtime.settings.ONENOTE_FOLDER;
  if (root) {
    // A folder has the store to itself, and nobody signs in to it.
    const folder = { ...openParts(runtime), graph, source: openFolder(root, runtime.clock) };
    return { ...shared, ofAccount: async () => folder, close: () => folder.index.close() };
  }
  const accounts = new Accounts(runtime, graph, openParts);
  const mirror: Mirror = { ...shared, ofAccount: (budget) => accounts.current(budget), close: () => accounts.close() };
  if (storedMoves && !runtime.settings.ONENOTE_READ_ONLY) {
    mirror.advanceMoves = (maxRequests) => storedMoves.advance(mirror, maxRequests);
    mirror.hasPressingMoves = () => storedMoves.arePressing(mirror);
  }
  return mirror;
}
