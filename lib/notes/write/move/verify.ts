// The third step of a move: see that the copy has all that the original has, down to the bytes of every file.
import { compute } from '../../../compute/compute.ts';
import { addPage, hidePage, type NamedChange, SETTLE_MS, type WriteReport } from '../../../mirror/changes.ts';
import { resourceId } from '../../../mirror/session.ts';
import type { Attachment } from '../../../page/model/attachments.ts';
import type { PageContent, PageInfo } from '../../../page/model/source.ts';
import { ignoring } from '../../../platform/errors.ts';
import { digest } from '../../../platform/hash.ts';
import { passOnFirstId } from '../page-state.ts';
import { elapsedSince } from '../time.ts';
import { recordMove } from '../undo/record.ts';
import { type Batch, LISTING_PAYS_FROM } from './batch.ts';
import { fingerprintOf, hashOfFile, NOT_READY, versionOf } from './compare.ts';
import { isVerified, type MoveJob, sectionAt } from './jobs.ts';

type Copy = NonNullable<MoveJob['copy']>;

interface Verified {
  progress: Pick<MoveJob, 'copy' | 'verifiedVersion'>;
  /** What the mirror is told of the copy. */
  arrival: NamedChange;
}

/** `differs-so-far` and `unreadable` can be OneNote's lag. */
type Verdict = Verified | 'unreadable' | 'files-not-ready' | 'differs-so-far' | 'differs' | 'original-gone';

const WAITS = {
  unreadable: 'OneNote has made the copy but cannot show it yet, which can take a minute.',
  'files-not-ready': 'OneNote has made the copy, but its pictures and files are not ready to be compared.',
  'differs-so-far': 'The copy differs from it so far, and will be compared again.',
};

const COPY_UNREADABLE =
  'cannot be read, and may have been deleted. The original stays. Look for the copy in OneNote before you move it again.';
const COPY_DIFFERS =
  'differs from the original, which may have changed meanwhile, so both stay. Compare them in OneNote, and remove one.';

async function hashOfOriginalFile({ call }: Batch, job: MoveJob, file: Attachment): Promise<string> {
  const located = await call.mirror.changes.storedPage(job.pageId);
  const stored = located && (await call.mirror.storedFile(located, file));
  return stored?.bytes.length ? digest(stored.bytes) : hashOfFile(call, job.source, file);
}

/** Takes up where an earlier batch stopped, unless the original has changed since. */
async function compareFiles(batch: Batch, job: MoveJob, version: string, pages: PageContent[], hasSettled: boolean) {
  const [originals = [], copies = []] = await Promise.all(
    pages.map(async ({ html }) => (await compute.readPage(html)).attachments),
  );
  const comparedBefore = job.filesCompared?.version === version ? job.filesCompared.count : 0;
  for (const [index, file] of originals.entries()) {
    const twin = copies[index];
    if (!twin) return 'differs';
    if (index < comparedBefore || resourceId(twin) === resourceId(file)) continue;
    const arrived = await hashOfFile(batch.call, job.destination, twin);
    if (NOT_READY.includes(arrived) && !hasSettled) return 'files-not-ready';
    const expected = await hashOfOriginalFile(batch, job, file);
    if (NOT_READY.includes(expected) && !hasSettled) return 'files-not-ready';
    if (expected !== arrived) return 'differs';
    await batch.save(job, { filesCompared: { version, count: index + 1 } });
    if (index + 1 < originals.length) batch.checkRoom();
  }
  return 'equal';
}

async function verify(batch: Batch, job: MoveJob, copy: Copy): Promise<Verdict> {
  const copied = await batch.at(job.destination, (at) => at.content(copy.id)).catch(ignoring('not-found'));
  if (!copied) return 'unreadable';
  const original = await batch.at(job.source, (at) => at.content(job.pageId)).catch(ignoring('not-found'));
  if (!original) return 'original-gone';
  if ((await fingerprintOf(copied)) !== (await fingerprintOf(original))) return 'differs-so-far';

  const version = await versionOf(original);
  const hasSettled = elapsedSince(batch.call, copy.found) >= SETTLE_MS;
  const files = await compareFiles(batch, job, version, [original, copied], hasSettled);
  if (files !== 'equal') return files;

  const described = copy.page ?? (await describeCopy(batch, job, copy));
  const page = { ...described, title: job.title };
  await recordMove(batch.call, job, page, copied);
  const arrival = await arrivalOf(batch, job, page, copied);
  return { progress: { copy: { ...copy, page }, verifiedVersion: version }, arrival };
}

/** Sync fetches a lone copy again, in case it is edited at once. For many, that would be a third of the filing's cost. */
async function arrivalOf({ call, jobs }: Batch, job: MoveJob, page: PageInfo, content: PageContent) {
  const section = sectionAt(call, job.destination);
  if (jobs.length < LISTING_PAYS_FROM) return addPage(section, page);
  return call.mirror.changes.addReadPage(section, page, content);
}

/** Several copies in one section share a listing. */
async function describeCopy(batch: Batch, job: MoveJob, copy: Copy) {
  const neighbours = batch.jobs.filter((other) => other.destination.id === job.destination.id);
  const listing = neighbours.length > 1 ? await batch.list(job.destination) : [];
  for (const { copy: other } of neighbours) if (other) other.page ??= listing.find(({ id }) => id === other.id);
  if (copy.page) return copy.page;
  const { sectionId: _, ...page } = await batch.at(job.destination, (at) => at.page(copy.id));
  return page;
}

async function noteVerdict(batch: Batch, job: MoveJob, copy: Copy, verdict: Exclude<Verdict, Verified>) {
  if (verdict === 'original-gone') {
    return batch.fail(job, `The original was deleted or moved in OneNote meanwhile. Its copy (id ${copy.id}) stays.`);
  }
  if (copy.isGuess && job.request && verdict.startsWith('differs')) {
    return batch.save(job, { copy: undefined, filesCompared: undefined, request: { ...job.request, mustPoll: true } });
  }
  const hasSettled = elapsedSince(batch.call, copy.found) >= SETTLE_MS;
  if (verdict !== 'differs' && !hasSettled) return void batch.waits.set(job, WAITS[verdict]);
  return batch.fail(job, `The copy (id ${copy.id}) ${verdict === 'unreadable' ? COPY_UNREADABLE : COPY_DIFFERS}`);
}

/** From now on our reads show the copy, and not the original. */
function reportsOf(job: MoveJob, { progress: { copy }, arrival: change }: Verified): WriteReport[] {
  if (!copy) return [];
  const arrival = { sectionId: job.destination.id, change };
  const departure = { sectionId: job.source.id, change: hidePage(job.source.id, job.pageId, copy.id) };
  return job.kind === 'copy' ? [arrival] : [arrival, departure];
}

async function handOver(batch: Batch, job: MoveJob, { progress }: Verified): Promise<void> {
  const { call } = batch;
  const copyId = progress.copy?.id ?? '';
  await call.transcripts.follow({ fromPageId: job.pageId, toPageId: copyId }).catch(ignoring('store-unavailable'));
  await passOnFirstId(call, job, copyId);
  await batch.save(job, progress);
  batch.justVerified.add(job);
  batch.waits.delete(job);
}

export async function verifyCopies(batch: Batch): Promise<void> {
  const verified = new Map<MoveJob, Verified>();
  for (const job of batch.active()) {
    const { copy } = job;
    if (!copy || isVerified(job)) continue;
    const verdict = await batch.step([job], async () => {
      const seen = await verify(batch, job, copy);
      if (typeof seen === 'string') await noteVerdict(batch, job, copy, seen);
      else verified.set(job, seen);
      return seen;
    });
    // The copies after it are younger still, and asking for each would only spend requests.
    if (verdict === 'unreadable' && !job.failure) break;
  }
  await batch.call.mirror.changes.report([...verified].flatMap(([job, seen]) => reportsOf(job, seen)));
  for (const [job, seen] of verified) await batch.record([job], () => handOver(batch, job, seen));
}
