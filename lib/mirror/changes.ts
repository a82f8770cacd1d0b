// How our own writes reach the mirror. A write is announced before it is sent, so that a crash leaves a miss and never
// a stale answer, and is then reported as one of the named changes.
import { randomUUID } from 'node:crypto';
import type { PageInfo } from '../page/model/source.ts';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Context } from './check/context.ts';
import type { Fetched, FetchOptions } from './check/fetch.ts';
import { fetchNow } from './check/page.ts';
import type { Draft, Update } from './store/draft.ts';
import { dropExpiredWrites, invalidate, titleAfterWrites } from './store/pending-writes.ts';
import type { LocatedPage, PendingWrite, Section } from './store/records.ts';
import { addPage as addPageRecord } from './store/updates.ts';

export { type Fetched, LOOK_AGAIN_AFTER_MS, visibleHash } from './check/fetch.ts';
export { LAGGING } from './check/page.ts';

/** What a write did. Only the functions below make one. */
export interface NamedChange {
  /** What tells a reply that shows the write from one that trails it. */
  readonly evidence: Pick<PendingWrite, 'pageId' | 'before' | 'marker' | 'title' | 'formerTitle' | 'movedTo'>;
  readonly update?: (at: number) => Update;
}

export const noChange = (): NamedChange => ({ evidence: {} });

export const addPage = (section: Section, page: PageInfo): NamedChange => ({
  evidence: { pageId: page.id, title: page.title },
  update: (at) => addPageRecord(section, page, at),
});

/** `before` is the page's visible hash before the write, and `marker` is in the HTML once the write shows. */
export const editPage = (before: string, marker?: string): NamedChange => ({ evidence: { before, marker } });

export const renamePage = (located: LocatedPage, formerTitle: string, title: string): NamedChange => ({
  evidence: { title, formerTitle },
  update: () => (draft) => draft.updatePage(located, (page) => ({ ...page, title })),
});

export const removePage = ({ section, page }: LocatedPage, movedTo: string): NamedChange => ({
  evidence: { movedTo },
  update: () => async (draft) => {
    (await draft.manifest(section.id))?.pages.delete(page.id);
  },
});

/** The tree request may not show what is added to a group, so the notebook's groups have to be read again. */
export const addToGroup = (notebookId: string): NamedChange => ({
  evidence: {},
  update: () => (draft) => draft.amendNotebook(notebookId, { explored: false }),
});

function dropWrite(draft: Draft, id: string): void {
  draft.head.writes = draft.head.writes.filter((write) => write.id !== id);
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

  /** The page's real title, given one that OneNote has just shown, which may trail our own rename. */
  actualTitle(pageId: string, shownTitle: string): string {
    const { view } = this.#context;
    return titleAfterWrites(view.head, pageId, view.moment(), shownTitle);
  }

  /** Runs a write between two commits. A `target` with no section means a new notebook, group or section. */
  async around<T>(
    target: Pick<PendingWrite, 'sectionId' | 'pageId'>,
    write: () => Promise<T>,
    changeOf: (result: T) => NamedChange,
  ): Promise<T> {
    const { view } = this.#context;
    const pending: PendingWrite = { id: randomUUID(), startedAt: view.moment(), ...target };
    const announce: Update = (draft) => {
      dropWrite(draft, pending.id);
      draft.head.writes.push(pending);
    };
    await view.commit(announce, { invalidates: true });
    try {
      const result = await write();
      await this.#finish(pending, changeOf(result));
      return result;
    } catch (error) {
      const wasNeverApplied = isFailure(error, 'invalid', 'unsupported', 'too-large');
      await this.#finish(pending, wasNeverApplied ? undefined : noChange());
      throw error;
    }
  }

  /** With no change, the write is withdrawn and voids nothing. */
  async #finish(pending: PendingWrite, change: NamedChange | undefined): Promise<void> {
    const { view, runtime } = this.#context;
    const finishedAt = view.moment();
    const finish: Update = async (draft) => {
      await dropExpiredWrites(draft, finishedAt);
      dropWrite(draft, pending.id);
      if (!change) return;
      const finished = { ...pending, ...change.evidence, finishedAt };
      draft.head.writes.push(finished);
      await change.update?.(finishedAt)(draft);
      await invalidate(draft, finished);
    };
    // Whatever goes wrong here, the write's own outcome is the answer. The announcement still guards the mirror.
    await view
      .commit(finish, { invalidates: true })
      .catch((error: unknown) => runtime.log('mirror-error', errorFields(error), 'ERROR'));
  }
}
