// The steps that every query shares: read the filters, refresh the area, ask the index, and say what was left out.
import { CALL_TIME_MS } from '../../graph/budget.ts';
import { type Freshness, indexedPage, leastCurrent, type Section } from '../../mirror/session.ts';
import { ignoring } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import {
  askOnce,
  type Coverage,
  type Hit,
  type IndexedPage,
  type PageFilter,
  type Queries,
} from '../../search/index.ts';
import type { Call } from '../call.ts';
import { isBin } from '../read/bin.ts';
import { pageEntry } from '../read/entries.ts';
import { gapsOf } from './coverage.ts';
import { type FilteredSurvey, type Filters, periodOf, surveyFiltered } from './filters.ts';

const INDEX_TIME_MS = CALL_TIME_MS / 2;

/** Something asked of many sections at once. */
interface Query<T> {
  ask(index: Queries, filter: PageFilter): T;
  pageId?: string | undefined;
  /** Leaves out deleted pages, unless their section is the one asked about. */
  skipsBin?: boolean;
  /** The caller goes on to read each page, so content that the mirror lacks is no gap. */
  fetchesContent?: boolean;
  /** What the index lacks that could hold an answer. */
  gaps?(coverage: Coverage): string[];
  /**
   * Where the mirror has no content, the query is asked of listings. This is given the pages in question, newest first,
   * and says what such an answer leaves out. It may fetch some pages' `html`, by id.
   */
  withoutContent(pages: IndexedPage[]): Promise<{ leftOut?: string | undefined; html?: Map<string, string> }>;
}

interface Outcome<T> {
  found: T;
  pages: number;
  gaps: string[];
  freshness?: Freshness | undefined;
}

async function fromIndex<T>({ mirror }: Call, sections: Section[], filter: PageFilter, query: Query<T>) {
  function run(index: Queries, sectionIds: string[] | undefined) {
    const inSections = { ...filter, sectionIds };
    return { found: query.ask(index, inSections), coverage: index.coverage(inSections) };
  }
  const indexed = await mirror.queryIndex({ sections, withinMs: INDEX_TIME_MS, run });
  const { found, coverage } = indexed.value;
  const gaps: string[] = [];
  if (indexed.sectionsBehind > 0)
    gaps.push(`${counted(indexed.sectionsBehind, 'section')} still being indexed; ask again`);
  if (indexed.lostContent) gaps.push('stored content that was lost, until it has been fetched again');
  if (indexed.transcriptsBehind) gaps.push('the newest transcripts');
  if (coverage.unreadable > 0)
    gaps.push(`${counted(coverage.unreadable, 'page')} with unreadable content, known by title only`);
  gaps.push(...(query.gaps?.(coverage) ?? []));
  return { found, pages: coverage.pages, gaps, freshness: indexed.freshness } satisfies Outcome<T>;
}

function passes(page: IndexedPage, filter: PageFilter): boolean {
  const isWithin = (time: number, after = -Infinity, before = Infinity) => time >= after && time < before;
  const createdAt = Date.parse(page.createdDateTime ?? '') || page.changedAt;
  return (
    page.id === (filter.pageId ?? page.id) &&
    isWithin(createdAt, filter.createdAfter, filter.createdBefore) &&
    isWithin(page.changedAt, filter.modifiedAfter, filter.modifiedBefore)
  );
}

async function fromListings<T>(
  call: Call,
  survey: FilteredSurvey,
  filter: PageFilter,
  query: Query<T>,
): Promise<Outcome<T>> {
  const { mirror, runtime } = call;
  const listings = survey.sections.map(async ({ id }) => {
    const listed = (await mirror.storedPages(id)).map(indexedPage).filter((page) => passes(page, filter));
    const titlesOnly = listed.map(
      (page): IndexedPage => ({
        ...page,
        html: undefined,
        recognised: undefined,
        inkId: undefined,
        attachmentTexts: [],
      }),
    );
    return [id, titlesOnly] as const;
  });
  const sections = new Map(await Promise.all(listings));
  const pages = [...sections.values()].flat().sort((a, b) => b.changedAt - a.changedAt);
  const { leftOut, html = new Map<string, string>() } = await query.withoutContent(pages);
  for (const page of pages) if (html.has(page.id)) page.html = page.id;
  const found = await askOnce(runtime, { sections, texts: html }, (index) => query.ask(index, filter));
  const isUnmirrored = !mirror.offline && !survey.hasContent;
  const cause = isUnmirrored ? 'this notebook is not mirrored' : 'the mirror is off or out of reach';
  return { found, pages: pages.length, gaps: leftOut ? [`${leftOut}, as ${cause}`] : [] };
}

/** Answers from the index, or from listings where there is none. `about` is what every such result starts with. */
export async function answer<T>(call: Call, filters: Filters, query: Query<T>) {
  const { mirror } = call;
  const { period, dates } = await periodOf(call, filters);
  const survey = await surveyFiltered(call, filters);
  const filter = { ...period, pageId: query.pageId };
  const skipsBin = query.skipsBin && !survey.isOneSection;
  const sections = skipsBin ? survey.sections.filter(({ name }) => !isBin(name)) : survey.sections;

  const indexed = survey.hasContent
    ? await fromIndex(call, sections, filter, query).catch(ignoring('store-unavailable', 'unavailable'))
    : undefined;
  const outcome = indexed ?? (await fromListings(call, { ...survey, sections }, filter, query));

  const lacking = query.fetchesContent ? { ...survey, pagesMissing: 0, pagesFromFiles: 0, pagesFailed: 0 } : survey;
  const gaps = [...gapsOf(mirror, lacking), ...outcome.gaps];
  const sectionCount = survey.isNarrowed ? survey.sections.length : mirror.catalog.sections.size;
  const coverage = {
    pages: outcome.pages,
    sections: `${survey.sectionsListed} of ${sectionCount}`,
    fromSectionFiles: survey.pagesFromFiles || undefined,
    notCovered: gaps.length > 0 ? gaps : undefined,
  };
  const freshness = leastCurrent(survey.freshness, outcome.freshness);
  return { found: outcome.found, about: { ...freshness, matchedBy: survey.matchedBy, dates, coverage } };
}

export function pathOfHit({ mirror }: Call, { sectionId }: Hit): string {
  const section = mirror.catalog.sections.get(sectionId);
  return section ? mirror.pathOf(section) : '';
}

export const entryOfHit = (call: Call, hit: Hit) => ({
  ...pageEntry(hit),
  path: pathOfHit(call, hit),
  fromSectionFile: hit.fromSectionFile,
});

/** A result names corrections only when there are some. */
export const ifAny = (corrected: Record<string, string> = {}) =>
  Object.keys(corrected).length > 0 ? corrected : undefined;
