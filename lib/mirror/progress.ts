// Whether sync is at work, why not, when it goes on and when it will end.
import type { Quota } from '../page/model/source.ts';
import { MINUTE, timestamp } from '../platform/clock.ts';
import { isRunning } from '../platform/lease.ts';
import { bootstrapCommand, type Settings } from '../platform/settings.ts';
import type { Context } from './check/context.ts';
import { backlogOf } from './check/coverage.ts';
import { lastReport } from './sync/reports.ts';
import { nextSyncAt } from './sync/timetable.ts';

/** The share of each limit that background work may use. */
const BACKGROUND_SHARE = 0.9;
const LONG_WAIT_MINUTES = 90;

const REASONS = {
  signedOut: 'Nobody is signed in to Microsoft.',
  refused: 'Microsoft no longer accepts the sign-in. Sign in again, or replace ONENOTE_ACCESS_TOKEN if it is set.',
  throttled: 'Microsoft has throttled this account.',
  quota: "Sync has used its share of this hour's quota of OneNote requests.",
  failed: 'The last sync failed. `onenote-mcp doctor` finds the cause.',
  pace: "Sync is spreading the hour's quota, to leave some for questions.",
  betweenSyncs: 'The next sync is not due yet.',
};
const NO_SYNC = 'No sync is running or scheduled: run `onenote-mcp sync`, or leave `onenote-mcp serve` running.';

interface Circumstances {
  isSignedOut: boolean;
  quota: Quota;
  /** Undefined when section files are not in use. */
  filesWaiting: number | undefined;
}

interface Pause {
  reason: string;
  needsOwner?: boolean;
  resumesAt?: number;
  /** When a sync could go on, where none is scheduled. */
  quotaReturnsAt?: number;
}

function minutesFor(requests: number, settings: Settings, { backgroundLeft }: Quota): number {
  const minutesAtOnce = requests / (settings.GRAPH_REQUESTS_PER_MINUTE * BACKGROUND_SHARE);
  const minutesByTheHour = (60 * requests) / (settings.GRAPH_REQUESTS_PER_HOUR * BACKGROUND_SHARE);
  return requests <= backgroundLeft ? minutesAtOnce : Math.max(minutesAtOnce, minutesByTheHour);
}

function shortcuts(settings: Settings, usesFiles: boolean): string[] {
  const ways = ['Choose notebooks: name those that you use in MIRROR_NOTEBOOKS, with commas between.'];
  if (usesFiles) return ways;
  const needsSetting = settings.ONENOTE_ACCESS_TOKEN || settings.MIRROR_SECTION_FILES === false;
  const how = needsSetting
    ? 'set MIRROR_SECTION_FILES=true, with a sign-in that has Files.Read (bootstrap --files)'
    : `run ${bootstrapCommand(settings).replace('bootstrap', 'bootstrap --files')}`;
  return [...ways, `Let sync read section files, which makes a whole section searchable at once: ${how}.`];
}

/** Undefined while a sync is getting something done. */
async function pauseOf({ runtime }: Context, circumstances: Circumstances): Promise<Pause | undefined> {
  const { isSignedOut, quota, filesWaiting } = circumstances;
  if (isSignedOut) return { reason: REASONS.signedOut, needsOwner: true };
  const [isAtWork, last] = await Promise.all([isRunning(runtime, 'sync'), lastReport(runtime, 'sync')]);
  const quotaReturnsAt = quota.backgroundResumesAt;
  // Downloads go on while OneNote's own quota is spent.
  if (isAtWork && (!quotaReturnsAt || filesWaiting)) return undefined;
  if (last?.stoppedBy === 'signed-out') return { reason: REASONS.refused, needsOwner: true };

  let reason: string | undefined;
  if (quota.throttledUntil) reason = REASONS.throttled;
  else if (quotaReturnsAt) reason = REASONS.quota;
  else if (last?.ok === false) reason = REASONS.failed;

  const resumesAt = await nextSyncAt(runtime, quotaReturnsAt);
  if (!resumesAt) return { reason: reason ? `${reason} ${NO_SYNC}` : NO_SYNC, quotaReturnsAt };
  reason ??= last?.stoppedBy === 'pace' ? REASONS.pace : REASONS.betweenSyncs;
  return { reason, resumesAt };
}

const when = (time: number | undefined) => (time ? timestamp(time) : undefined);

export async function progressOf(context: Context, circumstances: Circumstances) {
  const { settings, clock } = context.runtime;
  const hasStarted = context.view.head.catalog !== undefined;
  const backlog = backlogOf(context);
  const hasWork = !hasStarted || backlog.requests > 0;
  const obstacle = await pauseOf(context, circumstances);
  const pause = hasWork || obstacle?.needsOwner ? obstacle : undefined;

  let state = hasWork ? 'syncing' : 'synced';
  if (pause) state = hasStarted ? 'paused' : 'not synced yet';

  const waitMinutes = Math.max(0, (pause?.resumesAt ?? 0) - clock.now()) / MINUTE;
  const workMinutes = minutesFor(backlog.requests, settings, circumstances.quota);
  const minutesToFinish = Math.ceil(Math.max(waitMinutes, workMinutes));
  const willFinish = hasWork && (!pause || pause.resumesAt);
  const finishesAt = willFinish ? timestamp(clock.now() + minutesToFinish * MINUTE) : undefined;
  const usesFiles = circumstances.filesWaiting !== undefined;
  return {
    state,
    reason: pause?.reason,
    resumesAt: when(pause?.resumesAt),
    quotaReturnsAt: when(pause?.quotaReturnsAt),
    backlog: hasStarted ? { ...backlog, minutesToFinish, finishesAt } : undefined,
    toFinishSooner: minutesToFinish >= LONG_WAIT_MINUTES ? shortcuts(settings, usesFiles) : undefined,
  };
}
