import { coverageOf } from '../../mirror/check/coverage.ts';
import { lastCheckedAt, treeCheckedAt } from '../../mirror/check/freshness.ts';
import { refresh, type Scope, uncheckedNotebooks } from '../../mirror/check/refresh.ts';
import { pathOf } from '../../mirror/check/tree.ts';
import type { Policy } from '../../mirror/selection.ts';
import type { Section } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import { Failure } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import { sectionPages } from '../read/listing.ts';
import { locateSection } from '../read/locate.ts';
import { notebookByName } from '../read/lookup.ts';
import { behind, checkFailed, current, frozen, type Source } from '../source.ts';

export interface Filters {
  sectionId?: string | undefined;
  notebookName?: string | undefined;
}

const SECTIONS_NAMED = 5;

async function scopeOf(view: View, { sectionId, notebookName }: Filters) {
  const named = notebookName ? await notebookByName(view, notebookName) : undefined;
  // A whole listing may be more than a refresh can afford, and a locked or missing section has to say so.
  if (sectionId && !view.catalog.sections.get(sectionId)?.summary?.listedAt)
    await sectionPages(view, await locateSection(view, sectionId));
  const notebookId = () => (sectionId ? view.catalog.sections.get(sectionId)?.notebookId : named?.notebook.id);
  if (named && (notebookId() ?? named.notebook.id) !== named.notebook.id) {
    throw new Failure('invalid', 'That section is not in that notebook. Pass only one of sectionId and notebookName.');
  }
  const key = sectionId ?? named?.notebook.id;
  const notebooks = () => [...view.catalog.notebooks.values()];
  const sections = () => [...view.catalog.sections.values()];
  // Unmirrored notebooks are too many to list for every question, so they have to be asked for.
  const isCovered = (policy: Policy) => view.offline || policy !== 'unmirrored';
  const scope: Scope = key
    ? {
        key,
        notebooks: () => notebooks().filter(({ id }) => id === notebookId()),
        sections: () => sections().filter((section) => (sectionId ? section.id : section.notebookId) === key),
      }
    : {
        key: '',
        notebooks: () => notebooks().filter((notebook) => isCovered(view.mirror.selection.ofNotebook(notebook))),
        sections: () => sections().filter((section) => isCovered(view.policy(section))),
      };
  return { scope, narrowed: key !== undefined, matchedBy: named?.matchedBy };
}

function unreadableGap(view: View, sections: Section[]): string {
  const named = sections
    .slice(0, SECTIONS_NAMED)
    .map((section) => `${pathOf(view.catalog, section)} (${section.summary?.problem?.kind})`);
  return `${counted(sections.length, 'section')} could not be read: ${named.join(', ')}${sections.length > SECTIONS_NAMED ? ', and more; see get_status' : ''}`;
}

/** Refreshes the part of the account that a question is about, and says how much of it the mirror can answer for. */
export async function survey(view: View, filters: Filters) {
  const { scope, narrowed, matchedBy } = await scopeOf(view, filters);
  const failure = await refresh(view, scope);
  const sections = scope.sections();
  const held = coverageOf(view, sections);
  if (failure && held.sectionsListed === 0) throw failure;
  if (filters.sectionId && sections.length === 0)
    throw new Failure('not-found', 'That section was not found: it has been deleted, or moved to another notebook.');

  const policies = sections.map((section) => view.policy(section));
  const skipped = narrowed ? 0 : view.catalog.notebooks.size - scope.notebooks().length;
  const hidden = uncheckedNotebooks(view, scope).length;
  const refused = scope.notebooks().filter(({ refusal }) => refusal).length;
  const gaps = [
    held.sectionsUnlisted > 0 &&
      `${counted(held.sectionsUnlisted, 'section')} skipped, not synced yet; narrow by notebookName or sectionId to reach them now`,
    !view.offline &&
      held.pagesMissing > 0 &&
      `${counted(held.pagesMissing, 'page')} still syncing, known by title only`,
    held.pagesFailed > 0 && `${counted(held.pagesFailed, 'page')} that OneNote failed to send`,
    held.unreadable.length > 0 && unreadableGap(view, held.unreadable),
    skipped > 0 && `${counted(skipped, 'notebook')} not mirrored; pass notebookName to look through one's titles`,
    hidden > 0 && `nested section groups in ${counted(hidden, 'notebook')} not checked yet`,
    refused > 0 && `any nested section groups in ${counted(refused, 'notebook')}, which OneNote refuses to show`,
  ].filter((gap) => gap !== false);

  const checkedAt = lastCheckedAt(view);
  const unsynced = held.sectionsUnlisted > 0 || (!view.offline && held.pagesMissing > 0) || hidden > 0;
  const shaky =
    held.unreadable.some(({ summary }) => summary?.listedAt || summary?.problem?.kind === 'unavailable') ||
    held.pagesFailed > 0;
  let source: Source = policies.includes('frozen')
    ? frozen(checkedAt)
    : current(view, view.offline ? Infinity : Math.min(checkedAt, view.openedAt - 1));
  if (held.sectionsUnconfirmed > 0) {
    source = behind(
      checkedAt,
      `The latest edits in ${counted(held.sectionsUnconfirmed, 'section')} may be missing, as not every page there has been rechecked. get_page_content checks a page.`,
    );
  } else if (unsynced || shaky) source = behind(checkedAt, 'The mirror is incomplete here; see coverage.');
  if (failure && (source.source === 'mirror' || treeCheckedAt(view) < view.floor))
    source = behind(checkedAt, checkFailed(failure));
  return {
    sections,
    source,
    gaps,
    /** Whether the mirror holds the content of any of it. */
    hasContent: !view.offline && (policies.length === 0 || policies.some((policy) => policy !== 'unmirrored')),
    matchedBy,
    listed: held.sectionsListed,
    total: narrowed ? sections.length : view.catalog.sections.size,
  };
}
