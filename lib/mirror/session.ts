import type { TextAttachment } from '../attachments/open.ts';
import type { RequestBudget } from '../graph/budget.ts';
import type { Tile } from '../ink/tiling/tiles.ts';
import type { Attachment } from '../page/model/attachments.ts';
import type { Container } from '../page/model/source.ts';
import { Changes } from './changes.ts';
import type { AreaId } from './check/area.ts';
import { type Context, freshContext, type MirrorParts, openContext } from './check/context.ts';
import { downloadFile, saveFileText, storedFile, storedFileText } from './check/files.ts';
import { type FillOptions, fillArea } from './check/fill.ts';
import { datedBy } from './check/freshness.ts';
import { type IndexQuery, queryIndex } from './check/indexing.ts';
import { readListing } from './check/listing.ts';
import { locatePage, locateSection } from './check/locate.ts';
import { type OpenPage, readPage } from './check/page.ts';
import { readVersions } from './check/read-history.ts';
import { recognisedWordsOf } from './check/recognition.ts';
import { storedCopy, storedSection } from './check/stored.ts';
import { confirmGroups, confirmTree, readChildren, readNotebooks } from './check/structure.ts';
import { survey } from './check/survey.ts';
import { seenCopies } from './check/versions.ts';
import { History } from './history/history.ts';
import { mirrorStatus } from './status.ts';
import { pathOf } from './store/catalog.ts';
import type { Catalog, LocatedPage, PageRecord, Section } from './store/records.ts';
import { visiblePages } from './store/summary.ts';
import { type NamedInk, tileImages } from './store/tiles.ts';

export { CHECK_TIME_MS } from './check/check.ts';
export { resourceId, urlOf } from './check/files.ts';
export type { Filled, FillOptions } from './check/fill.ts';
export { type Freshness, leastCurrent } from './check/freshness.ts';
export { indexedPage } from './check/indexing.ts';
export type { OpenPage } from './check/page.ts';
export type { StoredPage, StoredSection } from './check/stored.ts';
export type { Survey } from './check/survey.ts';
export {
  changeIdOf,
  isSameChange,
  type KeptFile,
  type NewChange,
  type OwnChange,
  type Version,
} from './history/history.ts';
export { seenAt } from './history/seen-pages.ts';
export { notebookOf, unplacedSection } from './store/catalog.ts';
export type { Group, LocatedPage, Notebook, PageRecord, Section } from './store/records.ts';
export { newestFirst, stampTime } from './store/settling.ts';

export interface ReadOptions {
  /** Rely on nothing that was read before this call began. */
  fresh?: boolean;
}

/** The mirror as one call uses it. Each read checks OneNote where it has to, and returns its freshness. */
export class MirrorSession {
  readonly changes: Changes;
  readonly history: History;
  readonly #context: Context;
  readonly #transcriptCursor: Promise<string | undefined> | undefined;

  /** With `usesIndex`, the index is readied while the mirror's records load. */
  static async open(mirror: MirrorParts, budget: RequestBudget, { usesIndex = false } = {}) {
    const readsIndex = usesIndex && mirror.runtime.settings.MIRROR_READ_ENABLED;
    const transcriptCursor = readsIndex ? mirror.index.load().then((index) => index.headStart()) : undefined;
    const context = await openContext(mirror, budget);
    // One look at a folder confirms every page whose file has not changed.
    if (mirror.source.isFolder) await confirmTree(context);
    return new MirrorSession(context, transcriptCursor);
  }

  private constructor(context: Context, transcriptCursor: Promise<string | undefined> | undefined) {
    this.#context = context;
    this.#transcriptCursor = transcriptCursor;
    this.changes = new Changes(context);
    this.history = new History(context);
  }

  /** Notebooks, groups and sections, as current as the last `tree`, `groups` or `survey` said. */
  get catalog(): Readonly<Catalog> {
    return this.#context.view.catalog;
  }

  /** The store is out of reach, or the settings keep reads away from it. */
  get offline(): boolean {
    return this.#context.view.offline;
  }

  /** Whether the content of the section's pages is kept. */
  isMirrored(section: Section): boolean {
    return this.#context.view.policy(section) !== 'unmirrored';
  }

  pathOf(child: Pick<Section, 'name' | 'parentId'>): string {
    return pathOf(this.catalog, child);
  }

  locateSection(id: string) {
    return locateSection(this.#context, id);
  }

  locatePage(id: string) {
    return locatePage(this.#context, id);
  }

  tree(options?: ReadOptions) {
    return confirmTree(this.#contextFor(options));
  }

  groups(notebookId: string, options?: ReadOptions) {
    return confirmGroups(this.#contextFor(options), notebookId);
  }

  notebooks(options?: ReadOptions) {
    return readNotebooks(this.#contextFor(options));
  }

  children(container: Container, options?: ReadOptions) {
    return readChildren(this.#contextFor(options), container);
  }

  async pages(section: Section, options?: ReadOptions) {
    return datedBy(this.#context, [section], await readListing(this.#contextFor(options), section));
  }

  async page(located: LocatedPage, options?: ReadOptions) {
    return datedBy(this.#context, [located.section], await readPage(this.#contextFor(options), located));
  }

  async survey(areaId: AreaId) {
    const surveyed = await survey(this.#context, areaId);
    return datedBy(this.#context, surveyed.sections, surveyed);
  }

  /** The section's pages with no check, so as current as the last `survey` said. */
  async storedPages(sectionId: string): Promise<PageRecord[]> {
    return visiblePages(await this.#context.view.manifest(sectionId));
  }

  /** A survey that goes on until the area is whole and confirmed, or the quota is spent. For a call with no time limit. */
  async fill(areaId: AreaId, options: FillOptions) {
    const filled = await fillArea(this.#context, areaId, options);
    return datedBy(this.#context, filled.sections, filled);
  }

  storedSection(section: Section) {
    return storedSection(this.#context, section);
  }

  storedCopy(located: LocatedPage) {
    return storedCopy(this.#context, located);
  }

  queryIndex<T>(query: IndexQuery<T>) {
    return queryIndex(this.#context, query, this.#transcriptCursor);
  }

  /** The page's versions up to this reading of it, and our own changes to it. */
  versions(page: OpenPage) {
    return readVersions(this.#context, page);
  }

  /** The mirror's copy of the page, if it has one, in the form that the history takes. */
  seenCopies(located: LocatedPage) {
    return seenCopies(this.#context, located);
  }

  recognisedWords(page: OpenPage) {
    return recognisedWordsOf(this.#context, page);
  }

  storedFile(located: LocatedPage, attachment: Attachment) {
    return storedFile(this.#context, located, attachment);
  }

  downloadFile(located: LocatedPage, attachment: Attachment) {
    return downloadFile(this.#context, located, attachment);
  }

  storedFileText(located: LocatedPage, attachment: Attachment) {
    return storedFileText(this.#context, located, attachment);
  }

  saveFileText(located: LocatedPage, attachment: Attachment, extracted: TextAttachment, size: number) {
    return saveFileText(this.#context, located, attachment, extracted, size);
  }

  tileImages(ink: NamedInk, tiles: Tile[], first: number) {
    return tileImages(this.#context.runtime.blobs, ink, tiles, first);
  }

  status({ isSignedOut = false } = {}) {
    return mirrorStatus(this.#context, isSignedOut);
  }

  #contextFor({ fresh = false }: ReadOptions = {}): Context {
    return fresh ? freshContext(this.#context) : this.#context;
  }
}
