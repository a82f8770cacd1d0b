// What an answer could not cover, in words.
import type { MirrorSession, Section } from '../../mirror/session.ts';
import { counted } from '../../platform/text.ts';
import type { Coverage } from '../../search/index.ts';
import type { FilteredSurvey } from './filters.ts';

const MAX_NAMED = 5;

function unreadableGap(mirror: MirrorSession, sections: Section[]): string {
  const describe = (section: Section) => `${mirror.pathOf(section)} (${section.summary?.problem?.kind})`;
  const named = sections.slice(0, MAX_NAMED).map(describe).join(', ');
  const more = sections.length > MAX_NAMED ? ', and more; see get_status' : '';
  return `${counted(sections.length, 'section')} could not be read: ${named}${more}`;
}

function unreachableGap(names: string[]): string {
  const named = names.slice(0, MAX_NAMED).join(', ');
  return `${counted(names.length, 'shared notebook')} out of reach (${named}); get_status says what to do`;
}

/** What the mirror lacks. */
export function gapsOf(mirror: MirrorSession, survey: FilteredSurvey): string[] {
  const { sectionsUnlisted, pagesMissing, pagesFromFiles, pagesFailed, unreadable } = survey;
  const { notebooksUnmirrored, notebooksUnchecked, notebooksRefusing } = survey;
  const gaps: string[] = [];
  if (sectionsUnlisted > 0) {
    const advice = survey.isNarrowed ? 'ask again to reach more' : 'narrow by path to reach them now';
    gaps.push(`${counted(sectionsUnlisted, 'section')} skipped, not synced yet; ${advice}`);
  }
  const titlesOnly = pagesMissing - pagesFromFiles;
  if (titlesOnly > 0 && !mirror.offline) gaps.push(`${counted(titlesOnly, 'page')} still syncing, known by title only`);
  if (pagesFromFiles > 0)
    gaps.push(`the latest edits to ${counted(pagesFromFiles, 'page')} known only from section files`);
  if (pagesFailed > 0) gaps.push(`${counted(pagesFailed, 'page')} that OneNote failed to send`);
  if (unreadable.length > 0) gaps.push(unreadableGap(mirror, unreadable));
  if (notebooksUnmirrored > 0)
    gaps.push(`${counted(notebooksUnmirrored, 'notebook')} not mirrored; pass one as path to look through its titles`);
  if (notebooksUnchecked > 0)
    gaps.push(`nested section groups in ${counted(notebooksUnchecked, 'notebook')} not checked yet`);
  if (notebooksRefusing > 0)
    gaps.push(`any nested section groups in ${counted(notebooksRefusing, 'notebook')}, which OneNote refuses to show`);
  if (survey.unreachable.length > 0) gaps.push(unreachableGap(survey.unreachable));
  if (survey.looksEmptied)
    gaps.push('possibly every page: OneNote lists all sections as empty, which is a known fault');
  return gaps;
}

/** Handwriting that could hold the words of a search, and attached files that could. */
export function searchGaps({ unreadInk, unreadFiles }: Coverage): string[] {
  const gaps: string[] = [];
  const seeList = 'see list_recent_pages with untranscribedInk';
  if (unreadInk > 0) gaps.push(`handwriting without a current transcript on ${counted(unreadInk, 'page')}; ${seeList}`);
  if (unreadFiles > 0) gaps.push(`${counted(unreadFiles, 'attachment')} not indexed, known by name only`);
  return gaps;
}

/** OneNote's recognition gives no checkboxes, so only a transcript shows those drawn by hand. */
export function todoGaps({ unreadInk, recognisedInk }: Coverage): string[] {
  const pages = unreadInk + recognisedInk;
  return pages > 0 ? [`checkboxes in handwriting without a current transcript, on ${counted(pages, 'page')}`] : [];
}
