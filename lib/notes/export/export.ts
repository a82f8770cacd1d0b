// Writes the mirror into a folder, as Markdown.
//
// - The destination is that folder. A document is one Markdown file there with its assets: a page, a section's index,
//   or the list of gaps.
// - The journal, kept in the destination, says which files are ours and what each document was made from.
// - A gap is something that the export lacks or cannot vouch for. Every one is reported.
//
// A run fills the mirror as far as the quota allows, removes the documents that have lost their page, gives the rest
// their paths, and writes those that have changed. It holds a few pages' content at a time.
import pLimit from 'p-limit';
import type { Mirror } from '../../mirror/mirror.ts';
import type { FillOptions, Freshness, StoredSection } from '../../mirror/session.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { type Call, openCall } from '../call.ts';
import { openPage } from '../read/locate.ts';
import { areaByPath } from '../read/lookup.ts';
import { Downloads } from './assets.ts';
import { Destination } from './destination.ts';
import { diskFailure } from './disk.ts';
import {
  GAP_LIST_TITLE,
  type Gap,
  gapFrom,
  gapListId,
  gapListMarkdown,
  gapsOfNotebooks,
  gapsOfSection,
  isGapList,
  placeOf,
} from './gaps.ts';
import type { DocumentEntry, FolderEntry } from './journal.ts';
import { DocumentPaths, layOutFolders } from './layout.ts';
import { movesWithoutCopy } from './moves.ts';
import { indexMarkdown, type OutlinedPage, outlineOf } from './outline.ts';
import { type Exporting, exportPage } from './page.ts';
import { type Area, ancestry, isWithin, refuseOtherOrigin, removalsOf } from './removal.ts';

export { groupGaps } from './gaps.ts';

/** Enough to hide a bucket's latency. */
const AT_ONCE = 8;
/** GitHub shows a file of this name under the folder's listing. */
const INDEX_TITLE = 'README';
const COPY_IS_GONE = {
  kind: 'conflict',
  message: 'It was being moved, and its copy is gone. Run sync, which brings the original back.',
};

export interface ExportOptions extends FillOptions {
  /** Of a notebook, a group or a section. */
  path?: string | undefined;
  onPage?(done: number, total: number): void;
}

export interface ExportReport {
  pages: { written: number; unchanged: number; removed: number };
  gaps: Gap[];
  /** Where in the destination all the gaps are listed. */
  gapList: string | undefined;
  editedFiles: string[];
  /** What ended the requests to OneNote early. */
  stoppedBy: Failure | undefined;
  freshness: Freshness;
}

interface PlacedSection {
  name: string;
  index: DocumentEntry;
  pages: OutlinedPage[];
}

const editedGap = ({ path }: DocumentEntry): Gap => ({ kind: 'edited', place: path, isPassing: false });

/** After an error it starts no more, and waits for those under way: nothing may be writing when the journal closes. */
async function forEachAtOnce<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const waiting = items.values();
  const errors: unknown[] = [];
  async function takeTurns(): Promise<void> {
    for (const item of waiting) {
      if (errors.length > 0) return;
      await work(item).catch((error: unknown) => errors.push(error));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
  if (errors.length > 0) throw errors[0];
}

class Export implements Exporting {
  readonly call: Call;
  readonly destination: Destination;
  readonly downloads: Downloads;
  readonly gaps: Gap[];
  readonly #mirror: Mirror;
  readonly #area: Area;
  readonly #counts = { written: 0, unchanged: 0, removed: 0 };
  /** The pages that this run has a copy of, by id. */
  readonly #placed = new Map<string, DocumentEntry>();
  #byLinkId = new Map<string | undefined, DocumentEntry[]>();

  constructor(mirror: Mirror, call: Call, destination: Destination, area: Area) {
    this.#mirror = mirror;
    this.call = call;
    this.destination = destination;
    this.#area = area;
    this.downloads = new Downloads(call, area.survey.failure?.kind === 'unavailable' ? undefined : area.survey.failure);
    const ofSections = area.sections.flatMap((section) => gapsOfSection(call, section));
    this.gaps = [...gapsOfNotebooks(call, area.survey, area.id === undefined), ...ofSections];
  }

  async run(onPage: ExportOptions['onPage']): Promise<ExportReport> {
    const { journal } = this.destination;
    const listed = this.#area.sections.filter(({ state }) => state !== 'missing');
    await this.#removeGone(listed);
    const earlierFolders = [...journal.folders.values()];
    const folders = layOutFolders(this.destination, this.call.mirror.catalog);
    journal.folders = this.#withFoldersInUse(folders);

    const paths = new DocumentPaths(this.destination);
    const sections = listed.flatMap((section) => this.#place(section, paths));
    const documents = new Map([...journal.documents, ...this.#placed]);
    this.#byLinkId = Map.groupBy(documents.values(), ({ linkId }) => linkId);

    await this.#writePages(
      sections.flatMap(({ pages }) => pages),
      onPage,
    );
    for (const section of sections) await this.#writeIndex(section);
    const gapList = await this.#writeGapList(paths);
    this.#tidyFolders(earlierFolders, folders);

    const { survey } = this.#area;
    const editedFiles = [...this.destination.editedFiles].sort();
    const stoppedBy = this.downloads.stoppedBy ?? survey.failure;
    return { pages: this.#counts, gaps: this.gaps, gapList, editedFiles, stoppedBy, freshness: survey.freshness };
  }

  /** Copies of a page share its GUID, and the one in the link's own section is the likeliest to be meant. */
  linkTarget(linkId: string, sectionId: string): string | undefined {
    const copies = this.#byLinkId.get(linkId) ?? [];
    const near = copies.filter(({ parentId }) => parentId === sectionId);
    return (near.length > 0 ? near : copies).map(({ path }) => path).sort()[0];
  }

  async fetchAgain({ page }: OutlinedPage) {
    return openPage(await openCall(this.#mirror, 'background'), page.id);
  }

  async #removeGone(listed: StoredSection[]): Promise<void> {
    const { journal, disk } = this.destination;
    // A section's index goes by the section's id.
    const wanted = new Set(listed.flatMap(({ section, pages }) => [section.id, ...pages.map(({ page }) => page.id)]));
    for (const id of await this.#reportHiddenOriginals(listed)) wanted.add(id);
    const { due, postponed, movedAway } = await removalsOf(this.call, journal, this.#area, wanted);
    for (const document of movedAway) {
      // The user may have removed the file, which settles the doubt.
      if (disk.stat(document.path) === undefined) due.push(document);
      else this.gaps.push({ kind: 'movedAway', place: document.path, isPassing: false });
    }
    for (const { id, parentId } of due) if (this.destination.remove(id) && id !== parentId) this.#counts.removed++;
    for (const { path } of postponed) this.gaps.push(gapFrom('postponed', path));
  }

  /** Returns their ids and their copies', so that whichever has files keeps them. */
  async #reportHiddenOriginals(listed: StoredSection[]): Promise<string[]> {
    const pageIds: string[] = [];
    for (const { pageId, title, source, copy } of await movesWithoutCopy(this.call)) {
      const stored = listed.find(({ section }) => section.id === source.id);
      if (!stored || stored.section.summary?.problem?.kind === 'locked') continue;
      const place = `${this.call.mirror.pathOf(stored.section)}/${title}`;
      this.gaps.push(gapFrom(this.#pathOf(pageId) ? 'outdated' : 'page', place, COPY_IS_GONE));
      pageIds.push(pageId, copy?.id ?? '');
    }
    return pageIds;
  }

  /** The journal also keeps the folders that OneNote no longer has, while they hold documents. */
  #withFoldersInUse(folders: Map<string, FolderEntry>): Map<string, FolderEntry> {
    const { journal } = this.destination;
    const parentIds = new Set([...journal.documents.values()].map(({ parentId }) => parentId));
    const inUse = [...parentIds].flatMap((id) => ancestry(journal, id));
    const former = inUse.filter(({ id }) => !folders.has(id));
    return new Map([...folders.values(), ...former].map((entry) => [entry.id, entry]));
  }

  #place({ section, pages: unordered }: StoredSection, paths: DocumentPaths): PlacedSection[] {
    const folder = this.destination.journal.folders.get(section.id);
    const pages = outlineOf(unordered);
    const copies = pages.filter(({ state }) => state !== 'missing').map(({ page }) => page);
    const [index, ...documents] = paths.place([{ id: section.id, title: INDEX_TITLE }, ...copies], folder);
    for (const [at, document] of documents.entries())
      this.#placed.set(document.id, { ...document, linkId: copies[at]?.linkId, created: copies[at]?.created });
    return index ? [{ name: section.name, index, pages }] : [];
  }

  async #writePages(pages: OutlinedPage[], onPage: ExportOptions['onPage']): Promise<void> {
    let done = 0;
    await forEachAtOnce(pages, async (page) => {
      const gap = await this.#writePage(page);
      if (gap) this.gaps.push(gap);
      onPage?.(++done, pages.length);
    });
  }

  /** Returns the gap that the page as a whole leaves, if any. */
  async #writePage(stored: OutlinedPage): Promise<Gap | undefined> {
    const { id, problem } = stored.page;
    const document = this.#placed.get(id);
    const place = placeOf(this.call, stored);
    const lackingKind = this.#pathOf(id) ? 'outdated' : 'page';
    if (!document) return gapFrom(lackingKind, place, problem);
    try {
      const outcome = await exportPage(this, stored, document);
      if (outcome === 'edited') return editedGap(document);
      this.#counts[outcome]++;
      return stored.state === 'unconfirmed' ? gapFrom('unconfirmedPage', place, problem) : undefined;
    } catch (error) {
      const failure = diskFailure(error);
      if (!isFailure(failure) || failure.kind === 'store-unavailable') throw failure;
      return gapFrom(lackingKind, place, failure);
    }
  }

  /** Where the page's Markdown file is, if it has one. */
  #pathOf(pageId: string): string | undefined {
    const { documents, files } = this.destination.journal;
    return files.get(documents.get(pageId)?.path ?? '')?.path;
  }

  async #writeIndex({ name, index, pages }: PlacedSection): Promise<void> {
    const markdown = indexMarkdown({ name, path: index.path }, pages, (id) => this.#pathOf(id));
    const outcome = await this.destination.writeText(index, markdown);
    if (outcome === 'edited') this.gaps.push(editedGap(index));
  }

  /** In the area's own folder, so that a narrower export never speaks for the rest. */
  async #writeGapList(paths: DocumentPaths): Promise<string | undefined> {
    const { journal } = this.destination;
    const ownId = this.gaps.length > 0 ? gapListId(this.#area.id) : undefined;
    for (const { id, parentId } of [...journal.documents.values()]) {
      if (isGapList(id) && id !== ownId && isWithin(journal, parentId, this.#area.id)) this.destination.remove(id);
    }
    if (!ownId) return undefined;
    const [list] = paths.place([{ id: ownId, title: GAP_LIST_TITLE }], journal.folders.get(this.#area.id ?? ''));
    const outcome = list && (await this.destination.writeText(list, gapListMarkdown(this.gaps)));
    return outcome === 'edited' ? undefined : list?.path;
  }

  /** A notebook or group with nothing in it still gets its folder. */
  #tidyFolders(earlier: FolderEntry[], folders: Map<string, FolderEntry>): void {
    const { journal, disk } = this.destination;
    const left = earlier.filter(({ id, path }) => folders.get(id)?.path !== path);
    for (const { path } of left) disk.prune(path);
    const parentIds = new Set([...folders.values()].map(({ parentId }) => parentId));
    for (const { id, path } of folders.values()) {
      const isEmpty = !parentIds.has(id) && !this.call.mirror.catalog.sections.has(id);
      if (isEmpty && isWithin(journal, id, this.#area.id)) disk.makeFolder(path);
    }
  }
}

async function fillArea(call: Call, id: string | undefined, options: FillOptions): Promise<Area> {
  const survey = await call.mirror.fill(id, options);
  const sections = await pLimit(AT_ONCE).map(survey.sections, (section) => call.mirror.storedSection(section));
  return { id, survey, sections };
}

async function areaIdOf(call: Call, path: string | undefined): Promise<string | undefined> {
  await call.mirror.tree();
  if (!path?.trim()) return undefined;
  const { id } = (await areaByPath(call, path)).area;
  const { sections, groups } = call.mirror.catalog;
  const notebookId = (sections.get(id) ?? groups.get(id))?.notebookId ?? id;
  const isLeftOut = [...sections.values()].some(
    (each) => each.notebookId === notebookId && !call.mirror.isMirrored(each),
  );
  if (isLeftOut)
    throw new Failure('invalid', 'That notebook is not mirrored. Add it to MIRROR_NOTEBOOKS to export it.');
  return id;
}

/** Its requests have background priority, so it leaves conversations and writes their share of the quota. */
export async function exportNotes(mirror: Mirror, root: string, options: ExportOptions = {}): Promise<ExportReport> {
  const call = await openCall(mirror, 'background', { untilDone: true });
  const areaId = await areaIdOf(call, options.path);
  try {
    const destination = await Destination.open(root);
    try {
      refuseOtherOrigin(call, destination.journal, root);
      const area = await fillArea(call, areaId, options);
      return await new Export(mirror, call, destination, area).run(options.onPage);
    } finally {
      destination.close();
    }
  } catch (error) {
    throw diskFailure(error);
  }
}
