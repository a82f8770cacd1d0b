import { RequestBudget } from '../../graph/budget.ts';
import type { Source } from '../../page/model/source.ts';
import { MINUTE, SECOND } from '../../platform/clock.ts';
import type { Failure } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { dropExpiredWrites, hasExpiredHiding } from '../store/pending-writes.ts';
import type { Selection } from '../store/selection.ts';
import type { Store } from '../store/store.ts';
import { View } from '../store/view.ts';
import type { LazyIndex } from './lazy-index.ts';

/** What the mirror has one of for each account. */
export interface MirrorParts {
  runtime: Runtime;
  source: Source;
  store: Store;
  selection: Selection;
  index: LazyIndex;
  /** Checks against OneNote that are under way, for concurrent callers to share. */
  runningChecks: Map<string, { startedAt: number; outcome: Promise<Failure | undefined> }>;
  /** Aborted when the process is about to exit: background work commits what it has and ends. */
  shutdown: AbortController;
}

export interface MovesProgress {
  requests: number;
  /** Another run at once would get further. */
  canContinue: boolean;
}

/** Leads background work to the signed-in account's mirror. */
export interface Mirrors {
  runtime: Runtime;
  ofAccount(): Promise<MirrorParts>;
  /** Works on the moves that calls have left unfinished. */
  advanceMoves?(maxRequests: number): Promise<MovesProgress>;
}

/** What one tool call or background job checks with. It never leaves the mirror. */
export interface Context extends MirrorParts {
  readonly view: View;
  readonly budget: RequestBudget;
  /** Whatever was read after this moment was read during the call. */
  readonly openedAt: number;
  /** The oldest check that still counts as fresh: the call's start minus the maximum age. */
  readonly freshSince: number;
  /** The caller relies on nothing read before the call, not even of a frozen notebook. */
  readonly fresh: boolean;
}

export async function openContext(parts: MirrorParts, budget: RequestBudget): Promise<Context> {
  const { settings, clock } = parts.runtime;
  const isToolCall = budget.priority !== 'background';
  const view = new View(parts.store, parts.selection, {
    survivesOutage: isToolCall,
    bypassesStore: isToolCall && !settings.MIRROR_READ_ENABLED,
  });
  await view.reload();
  const loadedAt = view.moment();
  if (hasExpiredHiding(view, loadedAt)) await view.commit((draft) => dropExpiredWrites(draft, loadedAt));
  const openedAt = view.moment();
  // Once the clock has gone back, stored times say nothing about age.
  const agesAreKnown = openedAt - clock.now() < MINUTE;
  const maxAgeMs = agesAreKnown ? settings.MIRROR_MAX_AGE_SECONDS * SECOND : 0;
  return { ...parts, view, budget, openedAt, freshSince: openedAt - maxAgeMs, fresh: false };
}

export const openBackgroundContext = (parts: MirrorParts): Promise<Context> =>
  openContext(parts, new RequestBudget('background', parts.runtime.clock.now()));

export const freshContext = (context: Context): Context => ({ ...context, freshSince: context.openedAt, fresh: true });
