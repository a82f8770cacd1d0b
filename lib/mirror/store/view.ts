import { isFailure } from '../../platform/errors.ts';
import { allOf, type Update } from './draft.ts';
import {
  type Catalog,
  emptySnapshot,
  type Head,
  type LocatedPage,
  type Manifest,
  type Section,
  type Snapshot,
} from './records.ts';
import type { Policy, Selection } from './selection.ts';
import type { Store } from './store.ts';
import { locatorOf } from './summary.ts';

const MAX_UNSAVED_UPDATES = 200;

export interface ViewOptions {
  /** Show a store outage as an empty mirror whose updates last as long as the view, rather than fail. */
  survivesOutage: boolean;
  /** Show an empty mirror even while the store is up. */
  bypassesStore: boolean;
}

/** The mirror's records as one tool call or one background job sees them. It moves on with each commit and reload. */
export class View {
  readonly selection: Selection;
  readonly #store: Store;
  readonly #options: ViewOptions;
  #snapshot: Snapshot = emptySnapshot();
  #offline = false;
  #storeIsDown = false;

  constructor(store: Store, selection: Selection, options: ViewOptions) {
    this.#store = store;
    this.selection = selection;
    this.#options = options;
  }

  /** The stored records are out of reach or bypassed, so the view holds only what it has learnt itself. */
  get offline(): boolean {
    return this.#offline;
  }

  get head(): Head {
    return this.#snapshot.head;
  }

  get catalog(): Catalog {
    return this.#snapshot.catalog;
  }

  moment(): number {
    return this.#store.moment();
  }

  skewMs(): number {
    return this.#store.skewMs();
  }

  policy(section: Section): Policy {
    return this.selection.ofSection(this.catalog, section);
  }

  /** The section as the catalog now has it. */
  latest(section: Section): Section {
    return this.catalog.sections.get(section.id) ?? section;
  }

  async reload(): Promise<void> {
    const store = this.#store;
    const unsaved = [...store.unsavedUpdates];
    const loaded = await this.#unlessDown(unsaved.length > 0 ? store.commit(allOf(unsaved)) : store.load());
    if (loaded) store.unsavedUpdates = store.unsavedUpdates.filter((update) => !unsaved.includes(update));
    this.#snapshot = loaded ?? (await store.preview(emptySnapshot(), allOf(unsaved)));
    if (this.#options.bypassesStore) this.#snapshot = { ...emptySnapshot(), head: { ...this.head, checkedAt: {} } };
    this.#offline = !loaded || this.#options.bypassesStore;
  }

  /** An update that `invalidates` must not be lost: if the store is down, it is kept and committed later. */
  async commit(update: Update, { invalidates = false } = {}): Promise<void> {
    const store = this.#store;
    const worthTrying = !this.#offline || (invalidates && !this.#storeIsDown);
    const committed = worthTrying ? await this.#unlessDown(store.commit(update)) : undefined;
    if (!committed && invalidates) store.unsavedUpdates = [...store.unsavedUpdates.slice(-MAX_UNSAVED_UPDATES), update];
    this.#snapshot = committed && !this.#offline ? committed : await store.preview(this.#snapshot, update);
  }

  async manifest(sectionId: string): Promise<Manifest | undefined> {
    const section = this.catalog.sections.get(sectionId);
    if (!section?.summary) return undefined;
    const manifest = await this.#unlessDown(this.#store.manifest(section));
    if (manifest || this.#offline) return manifest;

    // Replaced since this view was loaded, or lost. If it is lost, the section goes back to being unsynced.
    await this.reload();
    const name = section.summary.manifest;
    if (this.catalog.sections.get(sectionId)?.summary?.manifest !== name) return this.manifest(sectionId);
    await this.commit((draft) => {
      const current = draft.catalog.sections.get(sectionId);
      if (current?.summary?.manifest === name) draft.setSection({ ...current, summary: undefined });
    });
    return undefined;
  }

  async findPage(pageId: string): Promise<LocatedPage | undefined> {
    const locator = locatorOf(pageId);
    for (const { id, summary } of this.catalog.sections.values()) {
      if (!summary?.locator.includes(locator)) continue;
      const page = (await this.manifest(id))?.pages.get(pageId);
      const section = this.catalog.sections.get(id);
      if (page && section) return { section, page };
    }
    return undefined;
  }

  /** The result, or undefined if the store is down and this view survives that. */
  async #unlessDown<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!this.#options.survivesOutage || !isFailure(error, 'store-unavailable')) throw error;
      this.#offline = true;
      this.#storeIsDown = true;
      return undefined;
    }
  }
}
