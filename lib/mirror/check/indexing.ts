// The search index is a function of the mirror. This hands it the mirror's state, and says when it trails that.

import { ignoring } from '../../platform/errors.ts';
import type { SearchIndex } from '../../search/index.ts';
import type { IndexedPage, IndexSource } from '../../search/source.ts';
import { getText } from '../store/blobs.ts';
import { changedAt } from '../store/change.ts';
import type { PageRecord, Section } from '../store/records.ts';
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
  attachmentTexts: Object.values(page.downloads ?? {}).flatMap((download) => download.text ?? []),
});

export function indexSource({ view, runtime }: Context): IndexSource {
  const { head, catalog } = view;
  const sections = new Map<string, string>();
  for (const { id, summary } of catalog.sections.values()) if (summary) sections.set(id, summary.manifest);
  return {
    revision: head.catalog ?? 'empty',
    sequence: head.savedAt || view.moment(),
    sections,
    async pagesOf(sectionId) {
      const manifest = await view.manifest(sectionId).catch(ignoring('store-unavailable'));
      return manifest && visiblePages(manifest).map(indexedPage);
    },
    readText: (name) => getText(runtime.blobs, name),
  };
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
}

export async function queryIndex<T>(
  context: Context,
  { sections, withinMs, run }: IndexQuery<T>,
  transcriptCursor: IndexSource['transcriptCursor'],
): Promise<IndexAnswer<T>> {
  const { index, view, budget } = context;
  const source = { ...indexSource(context), transcriptCursor };
  const isEverything = !sections || sections.filter(({ summary }) => summary).length === source.sections.size;
  const sectionIds = isEverything ? undefined : sections.map(({ id }) => id);
  const deadline = budget.startedAt + withinMs;
  const { value, behindSections, transcriptsBehind } = await index.ask(source, { deadline }, () =>
    run(index, sectionIds),
  );
  const sectionsBehind = behindSections.filter((id) => !sectionIds || sectionIds.includes(id)).length;
  const freshness =
    sectionsBehind > 0 ? behind(view.head.savedAt, 'The search index is still catching up.') : undefined;
  return { value, freshness, sectionsBehind, transcriptsBehind };
}
