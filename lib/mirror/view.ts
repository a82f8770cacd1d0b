import { MINUTE, SECOND } from '../platform/clock.ts';
import { isFailure } from '../platform/errors.ts';
import type { Mirror } from './mirror.ts';
import type { Policy } from './selection.ts';
import type { Draft, Edit } from './store/draft.ts';
import {
  type Catalog,
  emptySnapshot,
  type Head,
  type Manifest,
  type PageRecord,
  type Section,
  type Snapshot,
} from './store/records.ts';
import { locatorOf } from './store/summary.ts';

export interface Located {
  section: Section;
  page: PageRecord;
}

const MAX_OWED = 200;

export const inOrder =
  (edits: Edit[]): Edit =>
  async (draft: Draft) => {
    for (const edit of edits) await edit(draft);
  };

/**
 * The mirror as one tool call or one run sees it. For a tool call, a store outage shows as an empty mirror whose
 * edits last for the call, so that the same code answers from Graph. A background run fails instead.
 */
export class View {
  readonly mirror: Mirror;
  readonly priority: 'tool' | 'background';
  readonly startedAt: number;
  /** Whatever was read after this moment was read live. */
  openedAt = Infinity;
  /** Set to rely on nothing read before this call, not even of a frozen notebook. */
  live = false;
  /** The mirror is out of reach, or the settings keep reads away from it. */
  offline = false;
  /** Graph requests made for this call so far. */
  requests = 0;
  /** Asked for as the call began, if it needs the index. */
  transcriptCursor: Promise<string | undefined> | undefined;
  #maxAgeMs = 0;
  #storeIsDown = false;
  #snapshot: Snapshot = emptySnapshot();

  private constructor(mirror: Mirror, priority: 'tool' | 'background') {
    this.mirror = mirror;
    this.priority = priority;
    this.startedAt = mirror.runtime.clock.now();
  }

  static async open(mirror: Mirror, priority: 'tool' | 'background'): Promise<View> {
    const view = new View(mirror, priority);
    await view.reload();
    const { settings, clock } = mirror.runtime;
    view.openedAt = view.moment();
    // Once the clock has gone back, stored times say nothing about age.
    const agesAreKnown = view.openedAt - clock.now() < MINUTE;
    view.#maxAgeMs = agesAreKnown ? settings.MIRROR_MAX_AGE_SECONDS * SECOND : 0;
    return view;
  }

  /** A check against OneNote from before this moment no longer holds. */
  get floor(): number {
    return this.openedAt - (this.live ? 0 : this.#maxAgeMs);
  }

  get head(): Head {
    return this.#snapshot.head;
  }

  get catalog(): Catalog {
    return this.#snapshot.catalog;
  }

  moment(): number {
    return this.mirror.store.moment();
  }

  policy(section: Section): Policy {
    return this.mirror.selection.ofSection(this.catalog, section);
  }

  async reload(): Promise<void> {
    const { store, owed } = this.mirror;
    const paying = [...owed];
    const loaded = await this.#tolerating(paying.length > 0 ? store.commit(inOrder(paying)) : store.load());
    if (loaded) this.mirror.owed = this.mirror.owed.filter((edit) => !paying.includes(edit));
    this.#snapshot = loaded ?? (await store.preview(emptySnapshot(), inOrder(paying)));
    const bypassed = this.priority === 'tool' && !this.mirror.runtime.settings.MIRROR_READ_ENABLED;
    if (bypassed) this.#snapshot = { ...emptySnapshot(), head: { ...this.head, checkedAt: {} } };
    this.offline = !loaded || bypassed;
  }

  /** Commits the edit. One that `invalidates` is kept and committed later if the store is down. */
  async record(edit: Edit, { invalidates = false } = {}): Promise<void> {
    const { store } = this.mirror;
    const worthTrying = !this.offline || (invalidates && !this.#storeIsDown);
    const committed = worthTrying ? await this.#tolerating(store.commit(edit)) : undefined;
    if (!committed && invalidates) this.mirror.owed = [...this.mirror.owed.slice(-MAX_OWED), edit];
    this.#snapshot = committed && !this.offline ? committed : await store.preview(this.#snapshot, edit);
  }

  async manifest(sectionId: string): Promise<Manifest | undefined> {
    const section = this.catalog.sections.get(sectionId);
    if (!section?.summary) return undefined;
    const manifest = await this.#tolerating(this.mirror.store.manifest(section));
    if (manifest || this.offline) return manifest;
    // Replaced since this view was loaded, or lost. If it is lost, the section goes back to being unsynced.
    await this.reload();
    const name = section.summary.manifest;
    if (this.catalog.sections.get(sectionId)?.summary?.manifest !== name) return this.manifest(sectionId);
    await this.record((draft) => {
      const current = draft.catalog.sections.get(sectionId);
      if (current?.summary?.manifest === name) draft.setSection({ ...current, summary: undefined });
    });
    return undefined;
  }

  async findPage(pageId: string): Promise<Located | undefined> {
    const locator = locatorOf(pageId);
    for (const { id, summary } of this.catalog.sections.values()) {
      const page = summary?.locator.includes(locator) ? (await this.manifest(id))?.pages.get(pageId) : undefined;
      const section = page && this.catalog.sections.get(id);
      if (page && section) return { section, page };
    }
    return undefined;
  }

  /** The result, or undefined if the store is down and this is a tool call. */
  async #tolerating<T>(work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (this.priority === 'background' || !isFailure(error, 'store-unavailable')) throw error;
      this.offline = true;
      this.#storeIsDown = true;
      return undefined;
    }
  }
}
