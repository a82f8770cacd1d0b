// `get_status`, in a person's words. `serve` shows the summary, and `status` everything.
import type { Mirror } from '../../lib/mirror/mirror.ts';
import { openCall } from '../../lib/notes/call.ts';
import { status } from '../../lib/notes/read/status.ts';
import { queueStatus } from '../../lib/notes/write/move/forecast.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';
import { counted } from '../../lib/platform/text.ts';

/** It is no tool call, which would make sync hold back for a conversation. */
export async function readStatus(mirror: Mirror) {
  const call = await openCall(mirror, 'tool');
  return { ...(await status(call)), moves: await queueStatus(call) };
}

type Status = Awaited<ReturnType<typeof readStatus>>;
type MirrorStatus = Extract<Status, { coverage: unknown }>;

const grouped = (count: number): string => count.toLocaleString('en');
const present = (lines: (string | false | undefined)[]): string[] => lines.filter((line) => typeof line === 'string');

function span(minutes: number): string {
  if (minutes < 90) return counted(Math.max(1, Math.round(minutes)), 'minute');
  const hours = minutes / 60;
  return hours < 72 ? counted(Math.round(hours), 'hour') : counted(Math.round(hours / 24), 'day');
}

/** `17:45 (in 14 minutes)`, on this machine's clock, with the day where that is not plain. */
function moment(timestamp: string): string {
  const time = new Date(timestamp);
  const aheadMs = time.getTime() - Date.now();
  const clock = time.toTimeString().slice(0, 5);
  const day = Math.abs(aheadMs) > 12 * HOUR ? ` on ${time.toDateString().slice(0, 10)}` : '';
  if (Math.abs(aheadMs) < MINUTE / 2) return `${clock} (${aheadMs > 0 ? 'in a moment' : 'just now'})`;
  const distance = span(Math.abs(aheadMs) / MINUTE);
  return `${clock}${day} (${aheadMs > 0 ? `in ${distance}` : `${distance} ago`})`;
}

function extent({ coverage, unreadableSections, sectionFiles }: MirrorStatus): string {
  const { sections, sectionsListed, pagesKnown, pagesStored } = coverage;
  const readable = sections - unreadableSections.length;
  const fromFiles = sectionFiles?.pagesOnlyFromFiles;
  const more = fromFiles ? `, and ${grouped(fromFiles)} more searchable from section files` : '';
  if (sectionsListed >= readable) {
    const part = pagesStored === pagesKnown ? '' : `${grouped(pagesStored)} of `;
    return `${part}${grouped(pagesKnown)} ${pagesKnown === 1 ? 'page' : 'pages'} in ${counted(readable, 'section')}${more}`;
  }
  if (sectionsListed === 0) return `${counted(readable, 'section')} found`;
  const estimate = Number(((pagesKnown / sectionsListed) * readable).toPrecision(3));
  const total = grouped(Math.max(pagesKnown, Math.round(estimate)));
  return `${grouped(pagesStored)} of about ${total} pages${more} (${sectionsListed} of ${readable} sections listed)`;
}

const HEADINGS: Record<string, string> = { synced: 'Synced', syncing: 'Syncing', paused: 'Paused' };

/** What sync is doing, how far it is, when it goes on and when it will end. */
export function summary(status: Status): string[] {
  const fix = 'signIn' in status ? status.signIn.fix : undefined;
  if (!('coverage' in status)) return present([status.state, status.cause, fix]);
  const { state, reason, resumesAt, quotaReturnsAt, backlog } = status;
  const notStarted = state === 'syncing' ? 'Syncing: reading the list of notebooks.' : 'Not synced yet.';
  return present([
    backlog ? `${HEADINGS[state]}: ${extent(status)}.` : notStarted,
    reason,
    fix,
    resumesAt && `It goes on at ${moment(resumesAt)}.`,
    quotaReturnsAt && `It can go on at ${moment(quotaReturnsAt)}.`,
    backlog?.finishesAt && `The mirror should be full by ${moment(backlog.finishesAt)}.`,
    !!backlog?.minutesToFinish && !backlog.finishesAt && `The rest takes about ${span(backlog.minutesToFinish)}.`,
  ]);
}

const list = (heading: string, items: string[] = []): string[] =>
  items.length > 0 ? [heading, ...items.map((item) => `  - ${item}`)] : [];

export function advice(status: Status): string[] {
  const heading = 'Any page can be opened now, but search covers only what is mirrored. To finish sooner:';
  return 'coverage' in status ? list(heading, status.toFinishSooner) : [];
}

function figures(status: Status): string[] {
  const quota = 'quota' in status ? status.quota : undefined;
  const held = 'coverage' in status ? status : undefined;
  const { moves } = status;
  const files = held?.sectionFiles;
  const lastSync = held?.lastSync;
  const leftOut = held?.coverage.notebooks.unmirrored;
  return present([
    'folder' in status && `Folder: ${status.folder}`,
    !!leftOut && `Not mirrored, by MIRROR_NOTEBOOKS: ${counted(leftOut, 'notebook')}.`,
    lastSync && `Last sync: ${moment(lastSync.at)}${lastSync.ok ? '' : ', which failed'}.`,
    quota && `OneNote requests left this hour: ${grouped(quota.leftThisHour)} of ${grouped(quota.perHour)}.`,
    files &&
      `Section files: ${files.sectionsRead} read, ${files.sectionsWaiting} waiting, ${files.megabytesToday} MB today.`,
    moves?.finishesAt && `Moves: ${moves.queued} queued, to be done by ${moment(moves.finishesAt)}.`,
    status.readOnly && 'Read-only: nothing can be written.',
    status.storeLost,
  ]);
}

function gaps(status: MirrorStatus): string[] {
  const withCause = ({ path, cause }: { path: string; cause?: string }) => `${path}: ${cause}`;
  const locked = status.unreadableSections.filter(({ locked }) => locked).map(({ path }) => path);
  const broken = status.unreadableSections.filter(({ locked }) => !locked).map(withCause);
  const pages = status.failedPages.map(({ path, title, cause }) => `${path}/${title}: ${cause}`);
  const moves = status.moves?.failed.map(({ title, to, cause }) => `${title}, to ${to}: ${cause}`);
  const unreachable = status.unreachableNotebooks;
  const unreachableNames = unreachable?.notebooks.map(({ name }) => name);
  return [
    ...list('Locked with a password, which keeps out every app:', locked),
    ...list('Sections that could not be read:', broken),
    ...list('Pages that could not be read:', pages),
    ...list('Section files that were skipped:', status.sectionFiles?.skipped?.map(withCause)),
    ...list('Moves that failed:', moves),
    ...list(unreachable?.fix ?? '', unreachableNames),
    ...list('These entries in the settings name no notebook:', status.settingsThatNameNoNotebook),
  ];
}

export function fullReport(status: Status): string {
  const paragraphs = [summary(status), advice(status), figures(status), 'coverage' in status ? gaps(status) : []];
  // Names come from notebooks that others can write in, and a control character would be a command to the terminal.
  const printable = (line: string) => line.replace(/\p{Cc}/gu, ' ');
  const filled = paragraphs.filter((lines) => lines.length > 0);
  return filled.map((lines) => lines.map(printable).join('\n')).join('\n\n');
}
