import { randomUUID } from 'node:crypto';
import { MIRROR_PREFIX } from './blobs.ts';
import {
  type Catalog,
  emptyManifest,
  type Head,
  type LocatedPage,
  type Manifest,
  type Notebook,
  type PageRecord,
  type Section,
  type Snapshot,
} from './records.ts';
import { summarize } from './summary.ts';

/** A change to the mirror. It is applied again if another writer commits first, so it does no I/O of its own. */
export type Update = (draft: Draft) => void | Promise<void>;

export function allOf(updates: Update[]): Update {
  return async (draft) => {
    for (const update of updates) await update(draft);
  };
}

export interface Revision {
  snapshot: Snapshot;
  /** New manifests by blob name. */
  manifests: Map<string, Manifest>;
}

/** A private, changeable copy of a snapshot. Only what an update touches is copied. */
export class Draft {
  readonly head: Head;
  catalog: Catalog;
  readonly skewMs: () => number;
  readonly #base: Snapshot;
  readonly #load: (section: Section) => Promise<Manifest | undefined>;
  readonly #opened = new Map<string, Promise<Manifest>>();

  constructor(base: Snapshot, load: (section: Section) => Promise<Manifest | undefined>, skewMs: () => number) {
    this.skewMs = skewMs;
    this.head = structuredClone(base.head);
    this.catalog = base.catalog;
    this.#base = base;
    this.#load = load;
  }

  setSection(section: Section): void {
    if (this.catalog === this.#base.catalog)
      this.catalog = { ...this.catalog, sections: new Map(this.catalog.sections) };
    this.catalog.sections.set(section.id, section);
  }

  amendNotebook(id: string, amendment: Partial<Notebook>): void {
    const notebook = this.catalog.notebooks.get(id);
    if (!notebook) return;
    const { notebooks, groups, sections } = this.catalog;
    this.catalog = {
      notebooks: new Map(notebooks).set(id, { ...notebook, ...amendment }),
      groups,
      sections: new Map(sections),
    };
  }

  /** Voids the section's listing as of `at`. */
  voidListing(sectionId: string, at: number): void {
    const section = this.catalog.sections.get(sectionId);
    if (section) this.setSection({ ...section, dirtyAt: Math.max(at, section.dirtyAt ?? 0) });
  }

  /** The section's manifest, to change in place. Page records are shared with readers: replace them, never change them. */
  async manifest(sectionId: string): Promise<Manifest | undefined> {
    const section = this.catalog.sections.get(sectionId);
    if (!section) return undefined;
    const opened =
      this.#opened.get(sectionId) ??
      this.#load(section).then((stored) => (stored ? { ...stored, pages: new Map(stored.pages) } : emptyManifest()));
    this.#opened.set(sectionId, opened);
    return opened;
  }

  /** Replaces a page's record, if the page is still there. */
  async updatePage({ section, page: { id } }: LocatedPage, change: (page: PageRecord) => PageRecord): Promise<void> {
    const pages = (await this.manifest(section.id))?.pages;
    const page = pages?.get(id);
    if (page) pages?.set(id, change(page));
  }

  async finish(): Promise<Revision> {
    const manifests = new Map<string, Manifest>();
    for (const [sectionId, opened] of this.#opened) {
      const section = this.catalog.sections.get(sectionId);
      if (!section) continue;
      const name = `${MIRROR_PREFIX}sections/${randomUUID()}`;
      const manifest = await opened;
      manifests.set(name, manifest);
      this.setSection({ ...section, summary: summarize(name, manifest) });
    }
    if (this.catalog !== this.#base.catalog) this.head.catalog = `${MIRROR_PREFIX}catalogs/${randomUUID()}`;
    return {
      snapshot: { head: this.head, version: this.#base.version, catalog: this.catalog },
      manifests,
    };
  }
}
