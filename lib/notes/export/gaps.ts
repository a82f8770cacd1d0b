// A gap is something that the export lacks, or cannot vouch for.
import type { Filled, StoredPage, StoredSection } from '../../mirror/session.ts';
import { escapeLineStart } from '../../page/read/escape.ts';
import { portableText } from '../../page/read/portable-text.ts';
import type { Call } from '../call.ts';
import { titleOf } from './outline.ts';

/** Each kind's heading, in the order of a report. */
const HEADINGS = {
  notebook: 'Notebooks left out, in whole or in part',
  section: 'Sections not exported',
  locked: 'Sections left out because they have a password',
  page: 'Pages not exported',
  outdated: 'Pages whose files are from an earlier export',
  file: 'Pictures and attachments not exported',
  ink: 'Pages with handwriting that could not all be drawn',
  unconfirmedSection: 'Sections whose list of pages could not be checked',
  unconfirmedPage: 'Pages exported from a copy that could not be checked',
  frozen: 'Frozen notebooks, which are not checked for changes',
  edited: 'Pages not updated because you changed their files (move a file away to get the new version)',
  postponed: 'Files of deleted or moved pages, kept until the rest is exported',
  movedAway: 'Files kept because their pages may have moved outside this path or into a frozen notebook',
};

export interface Gap {
  kind: keyof typeof HEADINGS;
  /** What it concerns, as a path. */
  place: string;
  cause?: string | undefined;
  /** Another run, with nothing else done, may close it. */
  isPassing: boolean;
}

interface Cause {
  kind: string;
  message: string;
}

const LASTING_CAUSES = ['locked', 'too-large', 'unsupported', 'invalid', 'forbidden'];

/** With no cause, the work has just not been reached. */
export function gapFrom(kind: Gap['kind'], place: string, cause?: Cause): Gap {
  // A throttle's message holds a time, which the report gives once.
  const message = cause?.kind === 'throttled' ? undefined : cause?.message;
  return { kind, place, cause: message, isPassing: !LASTING_CAUSES.includes(cause?.kind ?? '') };
}

export const placeOf = ({ mirror }: Call, stored: StoredPage): string =>
  `${mirror.pathOf(stored.section)}/${titleOf(stored)}`;

export function gapsOfNotebooks({ mirror }: Call, survey: Filled, isWhole: boolean): Gap[] {
  const gaps: Gap[] = [];
  const lasting = (kind: Gap['kind'], place: string, cause?: string) =>
    gaps.push({ kind, place, cause, isPassing: false });
  const exported = new Set(survey.sections.map(({ notebookId }) => notebookId));
  const withSections = new Set([...mirror.catalog.sections.values()].map(({ notebookId }) => notebookId));
  for (const { id, name, refusal } of mirror.catalog.notebooks.values()) {
    if (exported.has(id) && refusal) lasting('notebook', name, `Nested section groups may be missing. ${refusal}`);
    if (isWhole && withSections.has(id) && !exported.has(id))
      lasting('notebook', name, 'It is not in MIRROR_NOTEBOOKS.');
  }
  for (const name of survey.unreachable)
    lasting('notebook', name, 'ONENOTE_LOCATIONS does not reach it. get_status says what to do.');

  const doubt = (cause: string) => gaps.push({ kind: 'notebook', place: 'Any notebook', cause, isPassing: true });
  if (survey.notebooksUnchecked > 0) doubt('Not all nested section groups could be checked.');
  if (survey.looksEmptied) doubt('OneNote lists every section as empty, which is a known fault of its own.');
  return gaps;
}

export function gapsOfSection({ mirror }: Call, { section, state }: StoredSection): Gap[] {
  const problem = section.summary?.problem;
  const place = mirror.pathOf(section);
  if (problem?.kind === 'locked') return [{ kind: 'locked', place, isPassing: false }];
  if (state === 'missing') return [gapFrom('section', place, problem)];
  if (state === 'unconfirmed') return [gapFrom('unconfirmedSection', place, problem)];
  if (state === 'confirmed') return [];
  const notebook = mirror.catalog.notebooks.get(section.notebookId ?? '');
  return [{ kind: 'frozen', place: notebook?.name ?? place, isPassing: false }];
}

/** A heading with a count for each kind, and its gaps as lines, in an order that stays from run to run. */
export function groupGaps(gaps: Gap[]): { heading: string; lines: string[] }[] {
  const byKind = Map.groupBy<string, Gap>(gaps, ({ kind }) => kind);
  return Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const described = (byKind.get(kind) ?? []).map(({ place, cause }) => (cause ? `${place}: ${cause}` : place));
    const lines = (kind === 'frozen' ? [...new Set(described)] : described).sort();
    return lines.length > 0 ? [{ heading: `${heading}: ${lines.length}`, lines }] : [];
  });
}

export const GAP_LIST_TITLE = 'Missing from this export';
const GAP_LIST_PREFIX = 'gaps of ';

export const gapListId = (areaId: string | undefined): string => GAP_LIST_PREFIX + (areaId ?? 'all');
export const isGapList = (documentId: string): boolean => documentId.startsWith(GAP_LIST_PREFIX);

export function gapListMarkdown(gaps: Gap[]): string {
  const item = (line: string) => `- ${escapeLineStart(portableText(line))}`;
  const groups = groupGaps(gaps).map(({ heading, lines }) => `## ${heading}\n\n${lines.map(item).join('\n')}`);
  return `${[`# ${GAP_LIST_TITLE}`, ...groups].join('\n\n')}\n`;
}
