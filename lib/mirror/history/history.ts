// A page's history is its earlier versions and our own changes to it. docs/history.md explains what is kept.
//
// - A version is the page as we saw it for a while. A page gets its first ones when it is seen to change.
// - An own change is one of our writes, with all that undoing it takes. Its id begins with the key of the page.
// - A patch is what such a change sent, with the page that it was sent to.
//
// Each page's history is one document and the blobs that it names. They stand apart from the mirror's, since they
// cannot be fetched again. The sweep erases them (sync/erase-history.ts).
import type { PatchCommand } from '../../page/model/patch.ts';
import type { PageContent } from '../../page/model/source.ts';
import { digest } from '../../platform/hash.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { getRecord, putRecord } from '../store/blobs.ts';
import type { LocatedPage } from '../store/records.ts';
import type { View } from '../store/view.ts';
import { dividedAt, withOwnBlobs } from './failed-moves.ts';
import { keyOf, type OwnChange, type PageHistory, patchSchema, type Version, versionContentSchema } from './records.ts';
import { inkIdOf, type SeenPage, versionOf, withSeenPages } from './seen-pages.ts';
import { newBlobName, readHistory, reviseHistory } from './storage.ts';
import { inOrder } from './timeline.ts';
import { findMovedPage, formerPageOf } from './user-moves.ts';

export type { OwnChange, Version };

export interface KeptFile {
  url: string;
  type: string;
  bytes: Buffer;
}

export interface NewChange
  extends Pick<
    OwnChange,
    'id' | 'kind' | 'hasLanded' | 'undoes' | 'titles' | 'sectionIds' | 'wasSubpage' | 'sentHashes'
  > {
  patch?: { page: PageContent; commands: PatchCommand[] };
  files?: KeptFile[];
}

const CHANGE_ID = /^([0-9a-f]{16})-([0-9a-f]{8})$/;
/** A longer chain of moves than this would be a circle. */
const MAX_MOVES_FOLLOWED = 200;

/** `seed` is the same each time that one write is repeated. */
export const changeIdOf = (pageId: string, seed: string): string => `${keyOf(pageId)}-${digest(seed).slice(0, 8)}`;

/** A write that is repeated after its page has moved is the same change, though its id begins with another key. */
export const isSameChange = (a: string, b: string): boolean => a.split('-')[1] === b.split('-')[1];

function withLanded(changes: OwnChange[], changeId: string): OwnChange[] {
  const landed = changes.find(({ id }) => isSameChange(id, changeId));
  return changes.map((change) => {
    if (change === landed) return { ...change, hasLanded: true };
    return change.id === landed?.undoes ? { ...change, undoneBy: landed.id } : change;
  });
}

export class History {
  readonly #runtime: Runtime;
  readonly #view: View;

  constructor({ runtime, view }: { runtime: Runtime; view: View }) {
    this.#runtime = runtime;
    this.#view = view;
  }

  /** Later than every reading so far. */
  now(): number {
    return this.#view.moment();
  }

  /** Why the section's pages have no history. Undefined if they have. */
  whyNone({ section }: Pick<LocatedPage, 'section'>): string | undefined {
    if (this.#runtime.settings.MIRROR_HISTORY_DAYS === 0) return 'No history is kept, since MIRROR_HISTORY_DAYS is 0.';
    if (this.#view.policy(section) === 'unmirrored') return 'No history is kept of a notebook that is not mirrored.';
    return undefined;
  }

  /** The page's versions, with `current` in its place among them, and the changes that have landed. */
  async read(located: LocatedPage, current: SeenPage): Promise<{ versions: Version[]; changes: OwnChange[] }> {
    const history = await readHistory(this.#runtime, keyOf(located.page.id));
    const versions = inOrder([...(history?.versions ?? []), await versionOf(current)]);
    return { versions, changes: history?.changes.filter(({ hasLanded }) => hasLanded) ?? [] };
  }

  /** The change and all of its page's, wherever we have moved the page since. */
  async findChange(changeId: string) {
    let key = CHANGE_ID.exec(changeId)?.[1];
    for (let moves = 0; key && moves < MAX_MOVES_FOLLOWED; moves++) {
      const history = await readHistory(this.#runtime, key);
      const change = history?.changes.find(({ id }) => isSameChange(id, changeId));
      if (history && change) return { ...history, change };
      key = history?.movedTo && keyOf(history.movedTo);
    }
    return undefined;
  }

  /** Each of these three is undefined if its blob is lost. */
  contentOf({ blob }: Version) {
    return getRecord(this.#runtime.blobs, blob, versionContentSchema);
  }

  async patchOf({ patch }: OwnChange) {
    return patch ? getRecord(this.#runtime.blobs, patch, patchSchema) : undefined;
  }

  async fileOf({ files }: OwnChange, url: string): Promise<KeptFile | undefined> {
    const file = files.find((each) => each.url === url);
    const bytes = file && (await this.#runtime.blobs.get(file.blob));
    return bytes && { url, type: file.type, bytes };
  }

  /** Adds to the page's history. A change replaces an earlier try with the same id. */
  async add(located: LocatedPage, seenPages: SeenPage[], added?: NewChange): Promise<void> {
    if (this.whyNone(located)) return;
    const change = added && (await this.#stored(added));
    await reviseHistory(this.#runtime, located.page.id, async (history) => {
      const versions = await withSeenPages(this.#runtime, history?.versions ?? [], seenPages);
      let changes = history?.changes ?? [];
      const isRecorded = changes.some(({ id, hasLanded }) => hasLanded && isSameChange(id, change?.id ?? ''));
      if (change && !isRecorded) changes = [...changes.filter(({ id }) => !isSameChange(id, change.id)), change];
      if (change?.hasLanded) changes = withLanded(changes, change.id);
      return { ...history, ...this.#whereabouts(located), versions, changes };
    });
  }

  /** Starts the history of a page that has left its section, where it still was at `presentAt`. */
  async keepLastVersion(located: LocatedPage, seenPages: SeenPage[], presentAt: number): Promise<void> {
    await reviseHistory(this.#runtime, located.page.id, async (history) => {
      if (history?.movedTo || history?.versions.length) return undefined;
      const versions = await withSeenPages(this.#runtime, [], seenPages);
      return { ...this.#whereabouts(located), savedAt: presentAt, changes: [], ...history, versions };
    });
  }

  async noteLanded(located: LocatedPage, changeId: string): Promise<void> {
    if (this.whyNone(located)) return;
    const revise = (history?: PageHistory) => history && { ...history, changes: withLanded(history.changes, changeId) };
    await reviseHistory(this.#runtime, located.page.id, revise);
  }

  /** Hands a moved page's history to its new id. Doing so again changes nothing. */
  async follow(former: LocatedPage, moved: LocatedPage): Promise<void> {
    if (this.whyNone(moved)) return;
    const runtime = this.#runtime;
    const handed = await readHistory(runtime, keyOf(former.page.id));
    await reviseHistory(runtime, moved.page.id, (own) => {
      if (!handed) return undefined;
      const isNew = ({ id }: OwnChange) => !own?.changes.some((change) => change.id === id);
      const changes = [...handed.changes.filter(isNew), ...(own?.changes ?? [])];
      const versions = inOrder([...handed.versions, ...(own?.versions ?? [])]);
      return { ...own, ...this.#whereabouts(moved), versions, changes };
    });
    const signpost = { ...this.#whereabouts(former), title: '', versions: [], changes: [], movedTo: moved.page.id };
    await reviseHistory(runtime, former.page.id, () => signpost, { keepsBlobs: true });
  }

  /** Gives the original of a failed move its history back. Doing so again changes nothing. */
  async handBack(original: LocatedPage, moveId: string): Promise<void> {
    const runtime = this.#runtime;
    const found = await this.findChange(moveId);
    if (!found || found.pageId === original.page.id) return;
    const handed = await withOwnBlobs(runtime, dividedAt(found, found.change).original);
    await reviseHistory(runtime, original.page.id, () => ({ ...this.#whereabouts(original), ...handed }));
    await reviseHistory(runtime, found.pageId, (history) => {
      if (!history?.changes.some(({ id }) => id === found.change.id)) return undefined;
      // With no creation time, the original cannot be taken for the place that the user has moved the copy to.
      return { ...history, ...dividedAt(history, found.change).copy, created: undefined };
    });
  }

  /** For a page that OneNote no longer has. If the user moved it, its history follows, and this is where it went. */
  async followUserMove(pageId: string): Promise<LocatedPage | undefined> {
    const history = await readHistory(this.#runtime, keyOf(pageId));
    const moved = history && (await findMovedPage(this.#runtime, this.#view, history));
    if (moved) await this.follow(formerPageOf(history), moved);
    return moved;
  }

  #whereabouts({ section: { id, location, notebookId }, page }: LocatedPage) {
    const { title, created } = page;
    return { pageId: page.id, section: { id, location, notebookId }, title, created, savedAt: this.#view.moment() };
  }

  async #stored({ patch, files = [], ...about }: NewChange): Promise<OwnChange> {
    const { blobs } = this.#runtime;
    const change: OwnChange = { ...about, at: this.#view.moment(), files: [], size: 0 };
    if (patch) {
      const record = { html: patch.page.html, inkId: await inkIdOf(patch.page), commands: patch.commands };
      change.patch = newBlobName();
      change.size += JSON.stringify(record).length;
      await putRecord(blobs, change.patch, record);
    }
    for (const { url, type, bytes } of files) {
      const blob = newBlobName();
      await blobs.put(blob, bytes);
      change.files.push({ url, type, blob });
      change.size += bytes.length;
    }
    return change;
  }
}
