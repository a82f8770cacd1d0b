import { CALL_TIME_MS } from '../../graph/budget.ts';
import { changedAt, leastCurrent, type Section } from '../../mirror/session.ts';
import { ignoring } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import type { Paging } from '../../search/hits.ts';
import type { Hit, SearchIndex } from '../../search/index.ts';
import type { Call } from '../call.ts';
import { pageEntry } from '../read/entries.ts';
import { gapsOf } from './coverage.ts';
import { type Filters, surveyFiltered } from './filters.ts';

const INDEX_TIME_MS = CALL_TIME_MS / 2;

/** Something asked of many sections at once. */
interface Query<T> {
  fromIndex(index: SearchIndex, sectionIds: string[] | undefined): T;
  /** The best that can be done with no stored content, given every listed page, newest first. */
  fromListings(pages: Hit[]): Promise<{ found: T; leftOut?: string | false }>;
  /** Whether handwriting without a transcript could hold an answer. */
  readsInk?: boolean;
}

async function listedPages({ mirror }: Call, sections: Section[]): Promise<Hit[]> {
  const lists = sections.map(async ({ id: sectionId }) => {
    const pages = await mirror.storedPages(sectionId);
    return pages.map((page) => {
      const { id, title, stamp, webUrl } = page;
      return { id, title, sectionId, webUrl, lastModifiedDateTime: stamp, changedAt: changedAt(page) };
    });
  });
  return (await Promise.all(lists)).flat().sort((a, b) => b.changedAt - a.changedAt);
}

/** Answers from the index, or from listings where there is none, and says what the answer could not cover. */
export async function answer<T>(call: Call, filters: Filters, query: Query<T>) {
  const { mirror } = call;
  const survey = await surveyFiltered(call, filters);
  const { sections, hasContent, matchedBy } = survey;
  const gaps = gapsOf(mirror, survey);
  const total = survey.isNarrowed ? sections.length : mirror.catalog.sections.size;

  function about(pages: number, freshness = survey.freshness) {
    const notCovered = gaps.length > 0 ? gaps : undefined;
    return {
      ...freshness,
      matchedBy,
      coverage: { pages, sections: `${survey.sectionsListed} of ${total}`, notCovered },
    };
  }

  const run = (index: SearchIndex, sectionIds: string[] | undefined) => ({
    found: query.fromIndex(index, sectionIds),
    held: index.coverage(sectionIds),
  });
  const indexed = hasContent
    ? await mirror
        .queryIndex({ sections, withinMs: INDEX_TIME_MS, run })
        .catch(ignoring('store-unavailable', 'unavailable'))
    : undefined;

  if (!indexed) {
    const pages = await listedPages(call, sections);
    const { found, leftOut } = await query.fromListings(pages);
    const cause = mirror.offline || hasContent ? 'the mirror is off or out of reach' : 'this notebook is not mirrored';
    if (leftOut) gaps.push(`${leftOut}, as ${cause}`);
    return { found, about: about(pages.length) };
  }

  const { found, held } = indexed.value;
  if (indexed.sectionsBehind > 0)
    gaps.push(`${counted(indexed.sectionsBehind, 'section')} still being indexed; ask again`);
  if (indexed.transcriptsBehind) gaps.push('the newest transcripts');
  if (held.unreadable > 0)
    gaps.push(`${counted(held.unreadable, 'page')} with unreadable content, known by title only`);
  if (query.readsInk && held.untranscribedInk > 0) {
    gaps.push(
      `handwriting without a current transcript on ${counted(held.untranscribedInk, 'page')}; see list_recent_pages with untranscribedInk`,
    );
  }
  return { found, about: about(held.pages, leastCurrent(survey.freshness, indexed.freshness)) };
}

export function pathOfHit({ mirror }: Call, { sectionId }: Hit): string {
  const section = mirror.catalog.sections.get(sectionId);
  return section ? mirror.pathOf(section) : '';
}

export const entryOfHit = (call: Call, hit: Hit) => ({
  ...pageEntry(hit.id, hit.title, hit.lastModifiedDateTime, hit.changedAt),
  path: pathOfHit(call, hit),
});

export const partOf = <T>(all: T[], { offset, limit }: Paging) => ({
  total: all.length,
  hits: all.slice(offset, offset + limit),
});
