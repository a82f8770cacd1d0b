import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { FORMAT, parseStored, untilUncontended } from '../../platform/documents.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { getRecord, getText, putRecord } from './blobs.ts';
import { Draft, type Update } from './draft.ts';
import { Moments } from './moments.ts';
import {
  catalogSchema,
  emptyCatalog,
  emptySnapshot,
  headSchema,
  type Manifest,
  manifestSchema,
  type Section,
  type Snapshot,
} from './records.ts';

const CACHED_PAGES = 30_000;
const CACHED_CHARACTERS = 24_000_000;

const blobNames = ({ head, catalog }: Snapshot): string[] =>
  [head.catalog, ...[...catalog.sections.values()].map((section) => section.summary?.manifest)].filter(
    (name) => name !== undefined,
  );

/** Loads and commits snapshots. A commit uploads new blobs and then swaps the head, so it lands whole or not at all. */
export class Store {
  /** Invalidations kept in memory because committing them failed. Until that works, no view answers from the store. */
  unsavedUpdates: Update[] = [];
  readonly #runtime: Runtime;
  readonly #oneAtATime = pLimit(1);
  readonly #manifests = new LRUCache<string, Manifest>({
    maxSize: CACHED_PAGES,
    sizeCalculation: (manifest) => Math.min(manifest.pages.size + 1, CACHED_PAGES / 2),
  });
  readonly #contents = new LRUCache<string, string>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: (text) => text.length + 100,
  });
  readonly #moments: Moments;
  readonly #clockSkewMs: () => number;
  #latest: Snapshot | undefined;

  /** `clockSkewMs` is the source's clock minus this machine's. */
  constructor(runtime: Runtime, clockSkewMs = () => 0) {
    this.#clockSkewMs = clockSkewMs;
    this.#runtime = runtime;
    this.#moments = new Moments(runtime.clock);
  }

  moment(): number {
    return this.#moments.next();
  }

  /** The source's clock minus our moments, as of its last reply. */
  skewMs(): number {
    return this.#runtime.clock.now() + this.#clockSkewMs() - this.moment();
  }

  /** One document read, and one blob read if the catalog has changed. */
  async load(missingCatalog?: string): Promise<Snapshot> {
    const { documents, blobs, settings } = this.#runtime;
    const stored = await documents.get(settings.MIRROR_ROOT_DOC);
    if (!stored) return this.#remember(emptySnapshot());
    const { version } = stored;
    const head = parseStored(headSchema, stored.data);
    if (!head.catalog) return this.#remember({ head, version, catalog: emptyCatalog() });
    if (head.catalog === missingCatalog) return this.#remember({ ...emptySnapshot(), version });
    const catalog =
      head.catalog === this.#latest?.head.catalog
        ? this.#latest.catalog
        : await getRecord(blobs, head.catalog, catalogSchema);
    // Missing means that a commit has just replaced it, or, if the head still names it, that it is lost.
    return catalog ? this.#remember({ head, version, catalog }) : this.load(head.catalog);
  }

  /** Undefined when the section has none, or when it was replaced or lost. */
  async manifest(section: Section): Promise<Manifest | undefined> {
    const name = section.summary?.manifest;
    if (!name) return undefined;
    const manifest = this.#manifests.get(name) ?? (await getRecord(this.#runtime.blobs, name, manifestSchema));
    this.#manifests.set(name, manifest);
    return manifest;
  }

  async content(name: string): Promise<string | undefined> {
    const text = this.#contents.get(name) ?? (await getText(this.#runtime.blobs, name));
    this.#contents.set(name, text);
    return text;
  }

  /** The snapshot with the update applied in memory only, for answering while the store is down. */
  async preview(base: Snapshot, update: Update): Promise<Snapshot> {
    return (await this.#revise(base, update, (section) => this.manifest(section).catch(ignoring('store-unavailable'))))
      .snapshot;
  }

  commit(update: Update): Promise<Snapshot> {
    return this.#oneAtATime(() => {
      let base = this.#latest;
      return untilUncontended(async () => {
        const committed = await this.#tryCommit(base ?? (await this.load()), update);
        base = undefined;
        return committed && { value: committed };
      });
    });
  }

  async #tryCommit(base: Snapshot, update: Update): Promise<Snapshot | undefined> {
    const { documents, blobs, settings } = this.#runtime;
    const { snapshot, manifests } = await this.#revise(base, update, (section) => this.manifest(section));
    const { head, catalog } = snapshot;
    const changed = catalog !== base.catalog;
    const uploads: [string, object][] = [...manifests];
    if (changed && head.catalog) uploads.push([head.catalog, catalog]);
    await pLimit(16).map(uploads, ([name, record]) => putRecord(blobs, name, record));
    const version = await documents.put(
      settings.MIRROR_ROOT_DOC,
      { ...head, format: FORMAT },
      { ifVersion: base.version },
    );
    if (!version) return undefined;
    const committed = this.#remember({ ...snapshot, version });
    if (changed) await this.#deleteReplaced(base, committed);
    return committed;
  }

  async #revise(base: Snapshot, update: Update, load: (section: Section) => Promise<Manifest | undefined>) {
    const draft = new Draft(base, load, () => this.skewMs());
    await update(draft);
    draft.head.savedAt = this.moment();
    draft.head.savedAtClock = this.#runtime.clock.now();
    const revision = await draft.finish();
    for (const [name, manifest] of revision.manifests) this.#manifests.set(name, manifest);
    return revision;
  }

  /** What a failure here leaves behind, the sweep collects. */
  async #deleteReplaced(before: Snapshot, after: Snapshot): Promise<void> {
    const kept = new Set(blobNames(after));
    const replaced = blobNames(before).filter((name) => !kept.has(name));
    await pLimit(16)
      .map(replaced, (name) => this.#runtime.blobs.delete(name))
      .catch(ignoring('store-unavailable'));
  }

  #remember(snapshot: Snapshot): Snapshot {
    this.#moments.see(snapshot.head.savedAt, snapshot.head.savedAtClock);
    this.#latest = snapshot;
    return snapshot;
  }
}
