// Tells the page's history of each write, so that it can be listed and undone. A write goes ahead even if this fails.
import type { Fetched } from '../../../mirror/changes.ts';
import { changeIdOf, type LocatedPage, type NewChange, seenAt } from '../../../mirror/session.ts';
import type { Part, PatchCommand } from '../../../page/model/patch.ts';
import type { PageContent, PageInfo } from '../../../page/model/source.ts';
import { ignoring } from '../../../platform/errors.ts';
import { digest } from '../../../platform/hash.ts';
import type { Call } from '../../call.ts';
import { type MoveJob, sectionAt } from '../move/jobs.ts';

/** What undoing a PATCH takes, besides its commands. */
export interface Reversal extends Pick<NewChange, 'kind' | 'undoes' | 'titles' | 'files'> {
  /** The page that the commands were made for. */
  page?: Fetched;
}

const DATA_ADDRESS = /(?<= (?:src|data)="data:)[^"]*/g;

async function unlessDown({ mirror, runtime }: Call, record: () => Promise<void>): Promise<void> {
  const storeIsDown = mirror.offline && runtime.settings.MIRROR_READ_ENABLED;
  if (!storeIsDown) await record().catch(ignoring('store-unavailable', 'too-large'));
}

/** Only a picture's place matters here. Its bytes are fetched if it is ever removed. */
const withoutBytes = (command: PatchCommand): PatchCommand => ({
  ...command,
  content: command.content.replace(DATA_ADDRESS, ''),
});

interface SentPatch {
  commands: PatchCommand[];
  parts?: Part[];
  reversal: Reversal;
}

/** Pictures that have no part travel inside the commands. */
function hashesOfFiles({ commands, parts = [] }: SentPatch): string[] {
  const addresses = commands.flatMap(({ content }) => content.match(DATA_ADDRESS) ?? []);
  const inline = addresses.map((address) => Buffer.from(address.slice(address.indexOf(',') + 1), 'base64'));
  return [...parts.map(({ bytes }) => bytes), ...inline].map(digest);
}

export function recordPatch(call: Call, located: LocatedPage, id: string, sent: SentPatch) {
  const { page, ...about } = sent.reversal;
  return unlessDown(call, async () => {
    if (call.mirror.history.whyNone(located)) return;
    const seenPages = page ? await call.mirror.seenCopies(located) : [];
    if (page && !page.lagging) seenPages.push(seenAt(page, page.fetchedAt));
    const patch = page && { page, commands: sent.commands.map(withoutBytes) };
    const sentHashes = hashesOfFiles(sent);
    await call.mirror.history.add(located, seenPages, { ...about, id, patch, sentHashes, hasLanded: false });
  });
}

export const recordLanding = (call: Call, located: LocatedPage, changeId: string) =>
  unlessDown(call, () => call.mirror.history.noteLanded(located, changeId));

export function recordCreation(call: Call, located: LocatedPage, id: string, document: string) {
  const patch = { page: { html: document.replace(DATA_ADDRESS, ''), ink: undefined }, commands: [] };
  return unlessDown(call, () => call.mirror.history.add(located, [], { id, kind: 'create', patch, hasLanded: true }));
}

/** A copy that keeps its original is a change to the copy. */
export function changeIdOfJob({ kind, pageId, copy, destination, queuedAt }: MoveJob): string {
  return changeIdOf(kind === 'copy' && copy ? copy.id : pageId, `${pageId} ${destination.id} ${queuedAt}`);
}

/** Call it once the copy is verified, and while the mirror still has the original. */
export function recordMove(call: Call, job: MoveJob, page: PageInfo, content: PageContent) {
  const { history, changes } = call.mirror;
  return unlessDown(call, async () => {
    const source = sectionAt(call, job.source);
    const destination = sectionAt(call, job.destination);
    // The tree may not show a bin that was just made.
    const notebookId = destination.notebookId ?? (job.kind === 'delete' ? source.notebookId : undefined);
    const arrived = { section: { ...destination, notebookId }, page: { ...page, addedAt: 0 } };
    const change = { id: changeIdOfJob(job), kind: job.kind, undoes: job.undoes, hasLanded: true };
    const seen = seenAt(content, history.now());
    if (job.kind === 'copy') return history.add(arrived, [seen], { ...change, patch: { page: content, commands: [] } });

    const original = (await changes.storedPage(job.pageId)) ?? {
      section: source,
      page: { ...arrived.page, id: job.pageId },
    };
    const sectionIds = { before: job.source.id, after: job.destination.id };
    const seenPages = [...(await call.mirror.seenCopies(original)), seen];
    await history.follow(original, arrived);
    await history.add(arrived, seenPages, { ...change, sectionIds, wasSubpage: (original.page.level ?? 0) > 0 });
  });
}

/** The original stays, so the history that `recordMove` handed to the copy goes back, and the move cannot be undone. */
export async function recordFailedMove(call: Call, job: MoveJob): Promise<void> {
  if (job.kind === 'copy' || !job.copy) return;
  const page = { id: job.pageId, title: job.title, created: job.created, stamp: '', addedAt: 0 };
  const original = { section: sectionAt(call, job.source), page };
  await unlessDown(call, () => call.mirror.history.handBack(original, changeIdOfJob(job)));
}
