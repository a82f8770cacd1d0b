import { CALL_TIME_MS } from '../../mirror/check/check.ts';
import { pathOf } from '../../mirror/check/tree.ts';
import { indexSource, livePages } from '../../mirror/index-source.ts';
import { changedAt } from '../../mirror/store/change.ts';
import type { Section } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import { ignoring } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import type { Paging } from '../../search/hits.ts';
import type { Hit, SearchIndex } from '../../search/index.ts';
import { pageEntry } from '../read/listing.ts';
import { behind, weakest } from '../source.ts';
import { type Filters, survey } from './scope.ts';

const INDEX_TIME_MS = CALL_TIME_MS / 2;

/** Something asked of many sections at once. */
interface Question<T> {
  fromIndex(index: SearchIndex, sectionIds: string[] | undefined): T;
  /** The best that can be done with no stored content, given every listed page, newest first. */
  fromListings(pages: Hit[]): Promise<{ found: T; leftOut?: string | false }>;
  /** Whether handwriting without a transcript could hold an answer. */
  readsInk?: boolean;
}

async function listedPages(view: View, sections: Section[]): Promise<Hit[]> {
  const lists = sections.map(async ({ id: sectionId }) =>
    livePages(await view.manifest(sectionId)).map((page) => {
      const { id, title, stamp, webUrl } = page;
      return { id, title, sectionId, webUrl, lastModifiedDateTime: stamp, changedAt: changedAt(page) };
    }),
  );
  return (await Promise.all(lists)).flat().sort((a, b) => b.changedAt - a.changedAt);
}

/** Answers from the index, or from listings where there is none, and says what the answer could not cover. */
export async function answer<T>(view: View, filters: Filters, question: Question<T>) {
  const { sections, source, gaps, hasContent, matchedBy, listed, total } = await survey(view, filters);
  const { index } = view.mirror;
  const indexed = indexSource(view);
  const isEverything = sections.filter(({ summary }) => summary).length === indexed.sections.size;
  const sectionIds = isEverything ? undefined : sections.map(({ id }) => id);
  const ask = () => ({ found: question.fromIndex(index, sectionIds), held: index.coverage(sectionIds) });
  const deadline = view.startedAt + INDEX_TIME_MS;
  const asked = hasContent
    ? await index.ask(indexed, { deadline }, ask).catch(ignoring('store-unavailable', 'unavailable'))
    : undefined;
  const about = (pages: number, more: (string | false | undefined)[], from = source) => {
    const notCovered = [...gaps, ...more.filter((gap) => typeof gap === 'string')];
    const coverage = { pages, sections: `${listed} of ${total}`, ...(notCovered.length > 0 && { notCovered }) };
    return { ...from, matchedBy, coverage };
  };

  if (!asked) {
    const pages = await listedPages(view, sections);
    const { found, leftOut } = await question.fromListings(pages);
    const cause = view.offline || hasContent ? 'the mirror is off or out of reach' : 'this notebook is not mirrored';
    return { found, about: about(pages.length, [leftOut && `${leftOut}, as ${cause}`]) };
  }
  const { found, held } = asked.value;
  const lagging = asked.behindSections.filter((id) => !sectionIds || sectionIds.includes(id)).length;
  const untranscribed = `handwriting without a current transcript on ${counted(held.untranscribedInk, 'page')}`;
  const more = [
    lagging > 0 && `${counted(lagging, 'section')} still being indexed; ask again`,
    asked.transcriptsBehind && 'the newest transcripts',
    held.unreadable > 0 && `${counted(held.unreadable, 'page')} with unreadable content, known by title only`,
    question.readsInk && held.untranscribedInk > 0 && `${untranscribed}; see list_recent_pages with untranscribedInk`,
  ];
  const catchingUp = behind(view.head.savedAt, 'The search index is still catching up.');
  return { found, about: about(held.pages, more, lagging > 0 ? weakest(source, catchingUp) : source) };
}

export function pathOfHit({ catalog }: View, { sectionId }: Hit): string {
  const section = catalog.sections.get(sectionId);
  return section ? pathOf(catalog, section) : '';
}

export const entryOfHit = (view: View, hit: Hit) => ({
  ...pageEntry(hit.id, hit.title, hit.lastModifiedDateTime, hit.changedAt),
  path: pathOfHit(view, hit),
});

export const partOf = <T>(all: T[], { offset, limit }: Paging) => ({
  total: all.length,
  hits: all.slice(offset, offset + limit),
});
