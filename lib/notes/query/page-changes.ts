// `get_page_changes`: how a page differs from the version that stood at a date, and how far that answer can be trusted.
import { compute } from '../../compute/compute.ts';
import type { OpenPage, OwnChange, Version } from '../../mirror/session.ts';
import { ownerTimeZone } from '../../msal/account.ts';
import { SECOND, timestamp } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { openPage } from '../read/locate.ts';
import { localTimestamp, parseDate } from './dates.ts';

const MAX_CHANGES_LISTED = 100;
const NOTHING = { html: '', strokes: [] };

interface Content {
  html: string;
  strokes: string[];
}

/** What the page is compared with. */
interface Baseline {
  content: Content;
  /** Absent for a page that did not exist yet. */
  version?: Version;
}

const inWholeSeconds = (time: number): number => Math.floor(time / SECOND) * SECOND;

const changeEntry = ({ id, kind, at, undoes, undoneBy }: OwnChange) => ({
  changeId: id,
  kind: undoes ? 'undo' : kind,
  at: timestamp(at),
  undoes,
  undoneBy,
});

/** The last version seen by `since`, or else the first that there is. A version whose blob is lost is passed over. */
async function baselineAt(call: Call, versions: Version[], now: Content, since: number): Promise<Baseline> {
  const lastBySince = versions.findLastIndex(({ firstSeenAt }) => Math.floor(firstSeenAt) <= since);
  for (const version of versions.slice(Math.max(0, lastBySince), -1)) {
    const content = await call.mirror.history.contentOf(version);
    if (content) return { content, version };
  }
  return { content: now, version: versions.at(-1) };
}

function strokeChanges(before: string[], after: string[]) {
  const had = new Set(before);
  const has = new Set(after);
  if (had.size + has.size === 0) return undefined;
  return { strokesAdded: has.difference(had).size, strokesErased: had.difference(has).size };
}

/** How the baseline may differ from the page as it was at `since`. */
function doubtAbout(version: Version, next: Version | undefined, since: number): string | undefined {
  if (inWholeSeconds(version.firstSeenAt) > since) {
    return `There is no record of this page from before ${timestamp(version.firstSeenAt)}. It may have changed before then, and that is not shown.`;
  }
  if (!next || since <= version.lastSeenAt) return undefined;
  const span = `between ${timestamp(version.lastSeenAt)} and ${timestamp(next.firstSeenAt)}`;
  const wasThinned = since >= Math.floor(version.thinnedFrom ?? Infinity);
  return wasThinned
    ? `The page changed so often that its versions from ${span} were not kept. The diff includes changes from before the date asked for.`
    : `The page changed at some time ${span}, so part of the diff may be from before the date asked for.`;
}

async function compare(call: Call, page: OpenPage, since: number | undefined) {
  const { versions, changes } = await call.mirror.versions(page);
  const now = { html: page.html, strokes: page.ink ? await compute.strokeIds(page.ink) : [] };
  const from = since ?? -Infinity;
  const ownChanges = changes.filter(({ at }) => at >= from);
  const isNewSince = since !== undefined && ownChanges.some(({ kind }) => kind === 'create' || kind === 'copy');
  const { content, version }: Baseline = isNewSince
    ? { content: NOTHING }
    : await baselineAt(call, versions, now, from);

  const diff = await compute.diffPages(content.html, now.html);
  const ink = strokeChanges(content.strokes, now.strokes);
  const titleThen = (await compute.readPage(content.html)).title;
  const isRenamed = version !== undefined && titleThen !== (await compute.readPage(now.html)).title;
  const changed = version?.fingerprint !== versions.at(-1)?.fingerprint;
  const isExplained = diff !== '' || isRenamed || !!ink?.strokesAdded || !!ink?.strokesErased;

  const notes = [
    version ? doubtAbout(version, versions[versions.indexOf(version) + 1], from) : 'The page was made since then.',
    changed && !isExplained && 'Only what Markdown does not show has changed, such as colours, sizes or positions.',
    ownChanges.length > MAX_CHANGES_LISTED && `Only the last ${MAX_CHANGES_LISTED} of our changes are listed.`,
  ];
  const isComplete = !version || inWholeSeconds(version.firstSeenAt) <= from;
  const madeAt = isNewSince ? ownChanges[0]?.at : undefined;
  const about = {
    historySince: timestamp(madeAt ?? versions[0]?.firstSeenAt ?? call.budget.startedAt),
    complete: since === undefined ? undefined : isComplete,
    // Where the record falls short, "no change" is not known.
    changed: changed || isComplete ? changed : undefined,
    comparedWith: version && changed ? timestamp(version.lastSeenAt) : undefined,
    previousTitle: isRenamed ? titleThen : undefined,
    ink,
    changes: ownChanges.slice(-MAX_CHANGES_LISTED).map(changeEntry),
    notes: notes.filter((note) => typeof note === 'string'),
  };
  return { about, diff };
}

async function parseSince({ runtime, budget }: Call, written: string) {
  const timeZone = await ownerTimeZone(runtime);
  const time = await parseDate(written, budget.startedAt, timeZone);
  const shown = localTimestamp(time, timeZone);
  if (time > budget.startedAt + SECOND)
    throw new Failure('invalid', `since is in the future: it was read as ${shown}.`);
  return { time, shown };
}

export async function pageChanges(call: Call, pageId: string, writtenSince: string | undefined) {
  const since = writtenSince?.trim() ? await parseSince(call, writtenSince) : undefined;
  // A page that is gone or locked fails here, so its history is never read.
  const page = await openPage(call, pageId);
  const whyNone = call.mirror.history.whyNone(page);
  const noRecord = {
    historySince: null,
    complete: false,
    changes: [],
    notes: [`${whyNone} The page may have changed.`],
  };
  const { about, diff } = whyNone ? { about: noRecord, diff: '' } : await compare(call, page, since?.time);
  const notes = about.notes.length > 0 ? about.notes : undefined;
  const data = { ...identify(call, page), ...page.freshness, since: since?.shown, ...about, notes };
  return { data, diff, version: digest(diff) };
}
