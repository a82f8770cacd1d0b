// How our own writes reach the mirror. A write is announced before it is sent, so that a crash leaves a miss and never
// a stale answer, and is then reported as one of the named changes.
import { randomUUID } from 'node:crypto';
import type { EditEvidence } from '../page/edit/evidence-schema.ts';
import type { PageContent, PageInfo } from '../page/model/source.ts';
import { ignoring, isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import { withSource } from './check/check.ts';
import type { Context } from './check/context.ts';
import { listPages, uploadCopy } from './check/fetch.ts';
import { noticingLock } from './check/locks.ts';
import { explainNotFound, type Fetched, type FetchOptions } from './check/own-writes.ts';
import { fetchNow } from './check/page.ts';
import type { Draft, Update } from './store/draft.ts';
import {
  dropExpiredWrites,
  invalidate,
  isNewPage,
  movedTo,
  titleAfterWrites,
  writeStateOf,
} from './store/pending-writes.ts';
import type { LocatedPage, PendingWrite, Section } from './store/records.ts';
import { addPage as addPageRecord } from './store/updates.ts';

export { movedFailure } from './check/locate.ts';
export { type Fetched, visibleHash } from './check/own-writes.ts';
export { LAGGING } from './check/page.ts';
export { SETTLE_MS } from './store/settling.ts';

/** What a write did. Only the functions below make one. */
export interface NamedChange {
  /** What tells a reply that shows the write from one that trails it. */
  readonly evidence: Omit<PendingWrite, 'id' | 'startedAt' | 'finishedAt' | 'skewMs' | 'sectionId'>;
  readonly update?: (at: number) => Update;
  /** What is known of the page once the write has voided its record. */
  readonly refill?: Update;
}

/** With no section, the write adds a notebook, group or section. A later report with the same `id` replaces an earlier. */
export type WriteTarget = Partial<Pick<PendingWrite, 'id' | 'sectionId' | 'pageId'>>;

export type WriteReport = WriteTarget & { change: NamedChange };

export const noChange = (): NamedChange => ({ evidence: {} });

export const addPage = (section: Section, page: PageInfo): NamedChange => ({
  evidence: { pageId: page.id, title: page.title },
  update: (at) => addPageRecord(section, page, at),
});

/** A page that was just made, which OneNote may not be able to show yet. */
export function addNewPage(section: Section, page: PageInfo): NamedChange {
  const { evidence, update } = addPage(section, page);
  return { evidence: { ...evidence, isNew: true }, update };
}

/** The same, of a page that is known only by its id. */
export const expectNewPage = (pageId: string): NamedChange => ({ evidence: { pageId, isNew: true } });

/** Every call reads the pending writes, so each keeps only this many of the lines and spots that it changed. */
const SAMPLE_SIZE = 3;

/**
 * `before` is the page's visible hash before the write. `lines` tells the write from another change that shows first,
 * and `marker` is in the HTML once the write shows.
 */
export function editPage(before: string, lines?: EditEvidence, marker?: string): NamedChange {
  const sample = lines && {
    page: lines.page,
    counts: lines.counts.slice(0, SAMPLE_SIZE),
    spots: lines.spots.slice(0, SAMPLE_SIZE),
  };
  return { evidence: { before, lines: sample, marker } };
}

export const renamePage = (located: LocatedPage, formerTitle: string, title: string): NamedChange => ({
  evidence: { title, formerTitle },
  update: () => (draft) => draft.updatePage(located, (page) => ({ ...page, title })),
});

/** A change that a reply has shown already. No page has an empty hash, so no later reply is judged by this one. */
export function alreadyShown({ evidence, update }: NamedChange): NamedChange {
  if (evidence.before === undefined) return { evidence, update };
  return { evidence: { ...evidence, before: '', marker: undefined }, update };
}

function stopHiding(draft: Draft, pageId: string): void {
  draft.head.writes = draft.head.writes.filter((write) => !(write.pageId === pageId && write.isHidden));
}

export const removePage = (sectionId: string, pageId: string, copyId: string): NamedChange => ({
  evidence: { pageId, movedTo: copyId },
  update: () => async (draft) => {
    stopHiding(draft, pageId);
    (await draft.manifest(sectionId))?.pages.delete(pageId);
  },
});

/** The original of a move, which OneNote still has. It stays out of every read until it is removed or shown again. */
export function hidePage(sectionId: string, pageId: string, copyId: string): NamedChange {
  const { evidence, update } = removePage(sectionId, pageId, copyId);
  return { evidence: { ...evidence, isHidden: true }, update };
}

/** The section's next listing brings the page back. */
export const showPageAgain = (pageId: string): NamedChange => ({
  evidence: {},
  update: () => (draft) => stopHiding(draft, pageId),
});

/** The tree request may not show what is added to a group, so the notebook's groups have to be read again. */
export const addToGroup = (notebookId: string): NamedChange => ({
  evidence: {},
  update: () => (draft) => draft.amendNotebook(notebookId, { explored: false }),
});

function dropWrite(draft: Draft, id: string): void {
  draft.head.writes = draft.head.writes.filter((write) => write.id !== id);
}

/** What a failed write may have done. Undefined if it certainly changed nothing. */
function changeAfter(error: unknown): NamedChange | undefined {
  if (isFailure(error, 'invalid', 'unsupported', 'too-large')) return undefined;
  const wasTurnedAway = isFailure(error) && error.kind !== 'outcome-unknown';
  return wasTurnedAway ? noChange() : { evidence: { isUnconfirmed: true } };
}

/** With no change, the write is withdrawn and voids nothing. */
async function finish(draft: Draft, pending: PendingWrite, change: NamedChange | undefined, at: number) {
  dropWrite(draft, pending.id);
  if (!change) return;
  const finished = { ...pending, ...change.evidence, finishedAt: at };
  // The update comes first, since it may end an earlier write's hiding of the same page.
  await change.update?.(at)(draft);
  draft.head.writes.push(finished);
  await invalidate(draft, finished);
  await change.refill?.(draft);
}

/** The part of a mirror session that writes use. */
export class Changes {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Takes in what other calls have committed, after waiting for one of them. */
  reload(): Promise<void> {
    return this.#context.view.reload();
  }

  /** The page as OneNote shows it now. It is not stored, since the write is about to replace it. */
  fetchPage(located: LocatedPage, options?: FetchOptions): Promise<Fetched> {
    return fetchNow(this.#context, located, options);
  }

  /** The section's pages as OneNote lists them now, hidden ones included. The listing is not stored. */
  listPages(section: Section, { newest }: { newest?: number } = {}): Promise<PageInfo[]> {
    const list = () => withSource(this.#context, (session) => listPages(this.#context, session, section, newest));
    return this.inSection(section.id, list);
  }

  /** Runs requests that concern one section, so that the mirror learns if it is locked. */
  inSection<T>(sectionId: string, work: () => Promise<T>): Promise<T> {
    return noticingLock(this.#context, sectionId, work);
  }

  /** As `addPage`, with content that this call has read and that no write is about to change. Sync need not fetch it. */
  async addReadPage(section: Section, page: PageInfo, content: PageContent): Promise<NamedChange> {
    const located = { section, page: { ...page, addedAt: 0 } };
    const fetched = { ...content, fetchedAt: this.#context.openedAt, lagging: false };
    const uploaded = await uploadCopy(this.#context, located, fetched).catch(ignoring('store-unavailable'));
    if (!uploaded) return addPage(section, page);
    const refill: Update = async (draft) => {
      await uploaded.update(draft);
      await draft.updatePage(located, (stored) => ({ ...stored, change: undefined, announced: undefined }));
    };
    return { ...addPage(section, page), refill };
  }

  /** The page's record, with no request for a page that has none. */
  storedPage(pageId: string): Promise<LocatedPage | undefined> {
    return this.#context.view.findPage(pageId);
  }

  /** The page's real title, given one that OneNote has just shown, which may trail our own rename. */
  actualTitle(pageId: string, shownTitle: string): string {
    const { view } = this.#context;
    return titleAfterWrites(view, pageId, view.moment(), shownTitle);
  }

  /** Whether we made the page so lately that OneNote may still deny having it. */
  isNew(pageId: string): boolean {
    const { view } = this.#context;
    return isNewPage(view, pageId, view.moment());
  }

  explainNotFound(pageId: string, error: unknown): unknown {
    return explainNotFound(this.#context, pageId, error);
  }

  writesTo(pageId: string) {
    const { view } = this.#context;
    return writeStateOf(view, pageId, view.moment());
  }

  /** The new id of a page that we moved lately. */
  movedTo(pageId: string): string | undefined {
    return movedTo(this.#context.view.head, pageId);
  }

  /** Runs a write between two commits. */
  async around<T>(target: WriteTarget, write: () => Promise<T>, changeOf: (result: T) => NamedChange): Promise<T> {
    const pending = this.#pending(target);
    const announce: Update = (draft) => {
      dropWrite(draft, pending.id);
      draft.head.writes.push(pending);
    };
    await this.#context.view.commit(announce, { invalidates: true });
    try {
      const result = await write();
      await this.#finishAll([[pending, changeOf(result)]]);
      return result;
    } catch (error) {
      await this.#finishAll([[pending, changeAfter(error)]]);
      throw error;
    }
  }

  /** Records, in one commit, what has been learnt of writes that were sent earlier. */
  async report(reports: WriteReport[]): Promise<void> {
    if (reports.length === 0) return;
    await this.#finishAll(reports.map(({ change, ...target }) => [this.#pending(target), change]));
  }

  #pending({ id = randomUUID(), sectionId, pageId }: WriteTarget): PendingWrite {
    const { view } = this.#context;
    return { id, startedAt: view.moment(), skewMs: view.skewMs(), sectionId, pageId };
  }

  async #finishAll(writes: [PendingWrite, NamedChange | undefined][]): Promise<void> {
    const { view, runtime } = this.#context;
    const finishedAt = view.moment();
    const skewMs = view.skewMs();
    const update: Update = async (draft) => {
      await dropExpiredWrites(draft, finishedAt);
      for (const [pending, change] of writes) await finish(draft, { ...pending, skewMs }, change, finishedAt);
    };
    // Whatever goes wrong here, the write's own outcome is the answer. The announcement still guards the mirror.
    await view
      .commit(update, { invalidates: true })
      .catch((error: unknown) => runtime.log('mirror-error', errorFields(error), 'ERROR'));
  }
}
