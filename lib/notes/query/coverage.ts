// What an answer could not cover, in words.
import type { MirrorSession, Section } from '../../mirror/session.ts';
import { counted } from '../../platform/text.ts';
import type { FilteredSurvey } from './filters.ts';

const SECTIONS_NAMED = 5;

function unreadableGap(mirror: MirrorSession, sections: Section[]): string {
  const describe = (section: Section) => `${mirror.pathOf(section)} (${section.summary?.problem?.kind})`;
  const named = sections.slice(0, SECTIONS_NAMED).map(describe).join(', ');
  const more = sections.length > SECTIONS_NAMED ? ', and more; see get_status' : '';
  return `${counted(sections.length, 'section')} could not be read: ${named}${more}`;
}

/** What the mirror lacks. */
export function gapsOf(mirror: MirrorSession, survey: FilteredSurvey): string[] {
  const { sectionsUnlisted, pagesMissing, pagesFailed, unreadable } = survey;
  const { notebooksUnmirrored, notebooksUnchecked, notebooksRefusing } = survey;
  const gaps: string[] = [];
  if (sectionsUnlisted > 0) {
    gaps.push(
      `${counted(sectionsUnlisted, 'section')} skipped, not synced yet; narrow by notebookName or sectionId to reach them now`,
    );
  }
  if (pagesMissing > 0 && !mirror.offline)
    gaps.push(`${counted(pagesMissing, 'page')} still syncing, known by title only`);
  if (pagesFailed > 0) gaps.push(`${counted(pagesFailed, 'page')} that OneNote failed to send`);
  if (unreadable.length > 0) gaps.push(unreadableGap(mirror, unreadable));
  if (notebooksUnmirrored > 0)
    gaps.push(
      `${counted(notebooksUnmirrored, 'notebook')} not mirrored; pass notebookName to look through one's titles`,
    );
  if (notebooksUnchecked > 0)
    gaps.push(`nested section groups in ${counted(notebooksUnchecked, 'notebook')} not checked yet`);
  if (notebooksRefusing > 0)
    gaps.push(`any nested section groups in ${counted(notebooksRefusing, 'notebook')}, which OneNote refuses to show`);
  return gaps;
}
