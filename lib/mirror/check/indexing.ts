// The search index is a function of the mirror. This hands it the mirror's state, and says when it trails that.

import { CALL_TIME_MS } from '../../graph/budget.ts';
import { ignoring } from '../../platform/errors.ts';
import type { SearchIndex } from '../../search/index.ts';
import type { IndexedPage, IndexSource } from '../../search/source.ts';
import { getText } from '../store/blobs.ts';
import { inForce } from '../store/extracts.ts';
import { forgetBlobs } from '../store/page-blobs.ts';
import type { PageRecord, Section } from '../store/records.ts';
import { changedAt } from '../store/settling.ts';
import { visiblePages } from '../store/summary.ts';
import type { Context } from './context.ts';
import { behind, type Freshness } from './freshness.ts';

export const indexedPage = (page: PageRecord): IndexedPage => ({
  id: page.id,
  title: page.title,
  createdDateTime: page.created,
  lastModifiedDateTime: page.stamp,
  changedAt: changedAt(page),
  linkId: page.linkId,
  html: page.copy?.html,
  inkId: page.copy?.inkId,
  recognised: page.copy?.recognised,
  attachmentTexts: Object.values(page.downloads ?? {}).flatMap((download) => download.text ?? []),
});

/** The page, with what its section file adds to its copy or gives in place of one. */
function withExtract(page: PageRecord, listedUnder: string | undefined): IndexedPage {
  const indexed = indexedPage(page);
  if (!page.extract) return indexed;
  const { html, recognised, attachmentTexts } = inForce(page, listedUnder);
  const texts = new Set([...indexed.attachmentTexts, ...attachmentTexts]);
  const enriched = { ...indexed, recognised, attachmentTexts: [...texts] };
  return html ? { ...enriched, html, fromSectionFile: true, hasInk: page.extract.inkHash !== undefined } : enriched;
}

/** `lost` collects the blobs that the index asks for and the store does not have. */
function indexSource({ view, runtime }: Context, lost: Set<string>): IndexSource {
  const { head, catalog } = view;
  const sections = new Map<string, string>();
  for (const { id, summary } of catalog.sections.values()) if (summary) sections.set(id, summary.manifest);
  return {
    revision: head.catalog ?? 'empty',
    sequence: head.savedAt || view.moment(),
    sections,
    async pagesOf(sectionId) {
      const manifest = await view.manifest(sectionId).catch(ignoring('store-unavailable'));
      return manifest && visiblePages(manifest).map((page) => withExtract(page, manifest.listedUnder));
    },
    async readText(name) {
      const text = await getText(runtime.blobs, name);
      if (text === undefined) lost.add(name);
      return text;
    },
  };
}

/** Lets the index catch up, and runs `read` on it. Content that proves lost is forgotten, so that it is fetched again. */
async function askIndex<T>(
  context: Context,
  deadline: number,
  read: () => T,
  transcriptCursor?: IndexSource['transcriptCursor'],
) {
  const lost = new Set<string>();
  const index = await context.index.load();
  const ask = () => index.ask({ ...indexSource(context, lost), transcriptCursor }, { deadline }, read);
  const answer = await ask();
  if (lost.size === 0) return { ...answer, lostContent: false };
  await context.view.commit(forgetBlobs(answer.behindSections, new Set(lost)));
  return { ...(await ask()), lostContent: true };
}

/** After a background job: takes its changes into the index, and erases or publishes what that calls for. */
export async function updateIndex(context: Context, deadline: number): Promise<void> {
  await askIndex(context, deadline, () => undefined);
  const index = await context.index.load();
  await index.publishSnapshot();
}

export interface IndexQuery<T> {
  /** Left out, every section. */
  sections?: Section[];
  /** How long after the call's start the index may go on catching up. */
  withinMs: number;
  /** `sectionIds` is undefined where the sections are all that the index has. */
  run(index: SearchIndex, sectionIds: string[] | undefined): T;
}

export interface IndexAnswer<T> {
  value: T;
  /** Set when the index trails the mirror. */
  freshness: Freshness | undefined;
  sectionsBehind: number;
  transcriptsBehind: boolean;
  /** Stored content proved to be lost during this query. */
  lostContent: boolean;
}

export async function queryIndex<T>(
  context: Context,
  { sections, withinMs, run }: IndexQuery<T>,
  transcriptCursor: IndexSource['transcriptCursor'],
): Promise<IndexAnswer<T>> {
  const { view, budget } = context;
  const index = await context.index.load();
  const countListed = (among: Iterable<Section>) => [...among].filter(({ summary }) => summary).length;
  const isEverything = !sections || countListed(sections) === countListed(view.catalog.sections.values());
  const sectionIds = isEverything ? undefined : sections.map(({ id }) => id);
  // Reading a folder may have taken all the usual time.
  const deadline = budget.startedAt + (context.source.isFolder ? CALL_TIME_MS : withinMs);
  const read = () => run(index, sectionIds);
  const { behindSections, ...answer } = await askIndex(context, deadline, read, transcriptCursor);
  const sectionsBehind = behindSections.filter((id) => !sectionIds || sectionIds.includes(id)).length;
  let freshness: Freshness | undefined;
  if (sectionsBehind > 0) freshness = behind(view.head.savedAt, 'The search index is still catching up.');
  if (answer.lostContent)
    freshness = behind(view.head.savedAt, 'Some stored content was lost, and will be fetched again.');
  return { ...answer, freshness, sectionsBehind };
}
