// Once the pages are mirrored, spare quota goes on the text of their attached files, so that search finds it.
import { EXTRACTION_VERSION } from '../../attachments/limits.ts';
import { compute } from '../../compute/compute.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { foldName } from '../../page/model/names.ts';
import type { Session } from '../../page/model/source.ts';
import { ignoring, isFailure } from '../../platform/errors.ts';
import type { Context } from '../check/context.ts';
import { mirroredSections } from '../check/coverage.ts';
import { downloadOf, resourceId, storedFile, uploadFileText, urlOf } from '../check/files.ts';
import type { TaskRunner } from '../check/task-runner.ts';
import { allOf, type Update } from '../store/draft.ts';
import type { Download, LocatedPage } from '../store/records.ts';
import { newestFirst } from '../store/settling.ts';
import { hasFilesDue } from '../store/summary.ts';
import { noteDownload } from '../store/updates.ts';

/** A larger file is indexed when somebody opens it. */
const MAX_INDEXED_BYTES = 10 * 2 ** 20;
/** The rest of each hour stays free for calls and for changes. */
const SPARE_SHARE = 0.5;
/** Some resources fail for good with an error that looks as if it would pass. */
const MAX_FAILURES = 3;
const PAGES_PER_COMMIT = 30;

const mayHoldText = ({ kind, type = '' }: Attachment): boolean =>
  kind === 'file' && !/^(audio|video|image)\//i.test(type);

const isDone = (download: Download | undefined): boolean =>
  download?.extraction?.version === EXTRACTION_VERSION || (download?.indexFailures ?? 0) >= MAX_FAILURES;

async function pagesDue({ view }: Context): Promise<LocatedPage[]> {
  const due: LocatedPage[] = [];
  for (const section of mirroredSections(view).filter(({ summary }) => summary && summary.filesDue !== 0)) {
    const pages = [...((await view.manifest(section.id))?.pages.values() ?? [])].filter(hasFilesDue);
    due.push(...pages.map((page) => ({ section, page })));
  }
  return due.sort((a, b) => newestFirst(a.page, b.page));
}

const noteIndexed =
  (located: LocatedPage): Update =>
  (draft) =>
    draft.updatePage(located, (page) => {
      const isSameCopy = page.copy && page.copy.html === located.page.copy?.html;
      return page.copy && isSameCopy ? { ...page, copy: { ...page.copy, filesDue: false } } : page;
    });

class AttachmentIndexer {
  readonly #context: Context;
  readonly #session: Session;
  readonly #runner: TaskRunner;
  readonly #updates: Update[] = [];
  /** What stopped the work, if anything did. */
  #stoppedBy: 'budget' | 'quota' | undefined;

  constructor(context: Context, session: Session, runner: TaskRunner) {
    this.#context = context;
    this.#session = session;
    this.#runner = runner;
  }

  async run(): Promise<boolean> {
    for (const [at, located] of (await pagesDue(this.#context)).entries()) {
      if (await this.#indexPage(located)) this.#updates.push(noteIndexed(located));
      if (this.#stoppedBy) break;
      if ((at + 1) % PAGES_PER_COMMIT === 0) await this.#commit();
    }
    await this.#commit();
    return this.#stoppedBy !== 'budget';
  }

  async #commit(): Promise<void> {
    if (this.#updates.length > 0) await this.#context.view.commit(allOf(this.#updates.splice(0)));
  }

  /** Whether nothing is left to do for the page. */
  async #indexPage(located: LocatedPage): Promise<boolean> {
    const html = await this.#context.store.content(located.page.copy?.html ?? '');
    const read = html?.includes('<object') ? await compute.readPage(html).catch(ignoring('too-large')) : undefined;
    const files = read?.attachments.filter((file) => mayHoldText(file) && !isDone(downloadOf(located, file))) ?? [];
    const extracted = located.page.extract?.attachments ?? [];
    // What the section file gave counts once it is paired with this copy. Until then it is waited for.
    const unpaired = extracted.filter((each) => !each.resourceId).map(({ name }) => foldName(name));
    let isComplete = unpaired.length === 0;
    for (const file of files) {
      const isExtracted = extracted.some((each) => each.resourceId === resourceId(file));
      if (isExtracted || unpaired.includes(foldName(file.name ?? ''))) continue;
      const learnt = await this.#indexFile(located, file);
      if (!learnt) return false;
      this.#updates.push(noteDownload(located, resourceId(file), learnt));
      isComplete &&= isDone(learnt);
    }
    return isComplete;
  }

  /** Undefined when the work has to stop. */
  async #indexFile(located: LocatedPage, attachment: Attachment): Promise<Download | undefined> {
    const earlier = downloadOf(located, attachment);
    const type = attachment.type ?? earlier?.type ?? 'application/octet-stream';
    try {
      const file =
        (await storedFile(this.#context, located, attachment)) ?? (await this.#download(located, attachment));
      if (!file) return undefined;
      const found = await compute.attachmentText(file.bytes, { name: attachment.name, type });
      this.#runner.tally.attachments++;
      if (!found) return { type, indexFailures: MAX_FAILURES };
      return { type, ...(await uploadFileText(this.#context, found, file.bytes.length)) };
    } catch (error) {
      if (!isFailure(error) || error.kind === 'store-unavailable') throw error;
      if (['throttled', 'out-of-budget', 'signed-out'].includes(error.kind)) {
        this.#stoppedBy = error.kind === 'out-of-budget' ? 'budget' : 'quota';
        return undefined;
      }
      return { type, indexFailures: error.kind === 'unavailable' ? (earlier?.indexFailures ?? 0) + 1 : MAX_FAILURES };
    }
  }

  async #download({ section }: LocatedPage, attachment: Attachment) {
    const { leftThisHour, perHour } = await this.#context.source.quota();
    if (leftThisHour < perHour * SPARE_SHARE) this.#stoppedBy = 'quota';
    else if (!(await this.#runner.mayGoOn())) this.#stoppedBy = 'budget';
    if (this.#stoppedBy) return undefined;
    return this.#session.at(section.location).resource(urlOf(attachment), { maxBytes: MAX_INDEXED_BYTES });
  }
}

/** Indexes attached files, those of the newest pages first. False if the job's own budget ended that early. */
export const indexAttachments = (context: Context, session: Session, runner: TaskRunner): Promise<boolean> =>
  new AttachmentIndexer(context, session, runner).run();
