// A move is a stored job, since Graph can only copy and delete, and the delete may have to wait for minutes. Its steps
// are copy, find the copy, verify it, wait, compare the original again, and delete. One document holds the queue.
import { z } from 'zod';
import { type Section, unplacedSection } from '../../../mirror/session.ts';
import { DAY } from '../../../platform/clock.ts';
import { readDocument, updateDocument } from '../../../platform/documents.ts';
import { Failure } from '../../../platform/errors.ts';
import { documentPath } from '../../../platform/paths.ts';
import type { Runtime } from '../../../platform/runtime.ts';
import type { Call } from '../../call.ts';
import { instantSchema } from '../time.ts';

const MAX_OPEN_JOBS = 300;
/** Failed jobs stay in the queue, to be reported. */
const MAX_ENDED_JOBS = 100;
const ENDED_JOBS_KEPT_MS = 7 * DAY;

const placeSchema = z.object({ id: z.string(), location: z.string() });

const pageSchema = z.object({
  id: z.string(),
  title: z.string(),
  stamp: z.string(),
  created: z.string().optional(),
  webUrl: z.string().optional(),
  linkId: z.string().optional(),
});

export const moveJobSchema = z.object({
  /** A `copy` keeps the original. A `delete` is a move to the bin. */
  kind: z.enum(['move', 'copy', 'delete']),
  pageId: z.string(),
  title: z.string(),
  created: z.string().optional(),
  source: placeSchema,
  destination: placeSchema,
  queuedAt: z.number(),
  /** The id of the change that this move reverses. */
  undoes: z.string().optional(),
  /** The source's stamp before the copy, if the section had been quiet for long. */
  quietStamp: z.string().optional(),
  /** Stored before the copy is asked for. */
  request: z
    .object({
      sent: instantSchema,
      /** Pages in the destination that look like the copy and are not. */
      lookalikes: z.array(z.string()),
      /** The address to poll. Absent if the reply was lost. */
      operation: z.string().optional(),
      /** A guess at the copy has proved wrong. */
      mustPoll: z.boolean().optional(),
    })
    .optional(),
  copy: z
    .object({
      id: z.string(),
      found: instantSchema,
      page: pageSchema.optional(),
      /** It was picked from a listing by its title. */
      isGuess: z.boolean().optional(),
    })
    .optional(),
  /** How many pictures and files have proved equal, for which version of the original. */
  filesCompared: z.object({ version: z.string(), count: z.number() }).optional(),
  /** The version of the original that the copy has been seen to equal. */
  verifiedVersion: z.string().optional(),
  /** How many runs have met a passing error. */
  setbacks: z.number().optional(),
  /** The job has ended, and the original stays. */
  failure: z.object({ message: z.string(), isReported: z.boolean().optional() }).optional(),
});

export type MoveJob = z.infer<typeof moveJobSchema>;
export type Place = z.infer<typeof placeSchema>;

const queueSchema = z.object({ jobs: z.array(moveJobSchema) });

const queuePath = ({ settings }: Runtime) => documentPath(settings, 'moves', 'queue');

export const isVerified = (job: MoveJob): boolean => job.verifiedVersion !== undefined;

/** Whether there is work left. A finished `copy` stays in the queue only until its caller has heard of it. */
export const isOpen = (job: MoveJob): boolean => !job.failure && !(job.kind === 'copy' && isVerified(job));

/** Whether all that is left of a move is to delete its original. */
export const awaitsRemoval = (job: MoveJob): boolean => isOpen(job) && isVerified(job);

export const sectionAt = (call: Call, { id, location }: Place): Section =>
  call.mirror.catalog.sections.get(id) ?? unplacedSection(id, location);

function withoutOldJobs(jobs: MoveJob[], now: number): MoveJob[] {
  const ended = jobs.filter((job) => !isOpen(job) && job.queuedAt + ENDED_JOBS_KEPT_MS > now);
  const kept = new Set(ended.slice(-MAX_ENDED_JOBS));
  return jobs.filter((job) => isOpen(job) || kept.has(job));
}

/** Oldest first. */
export async function readJobs(runtime: Runtime): Promise<MoveJob[]> {
  const queue = await readDocument(runtime.documents, queuePath(runtime), queueSchema);
  return withoutOldJobs(queue?.jobs ?? [], runtime.clock.now());
}

async function changeJobs(runtime: Runtime, change: (jobs: MoveJob[]) => MoveJob[]): Promise<void> {
  await updateDocument(runtime.documents, queuePath(runtime), queueSchema, (queue) => ({
    jobs: withoutOldJobs(change(queue?.jobs ?? []), runtime.clock.now()),
  }));
}

/** Only the holder of the page's claim may save or drop its job. */
export function saveJob(runtime: Runtime, job: MoveJob): Promise<void> {
  return changeJobs(runtime, (jobs) => {
    const index = jobs.findIndex((other) => other.pageId === job.pageId);
    if (index >= 0) return jobs.with(index, job);
    if (jobs.filter(isOpen).length < MAX_OPEN_JOBS) return [...jobs, job];
    throw new Failure('invalid', `${MAX_OPEN_JOBS} moves are queued already. get_status says when they should end.`);
  });
}

export const dropJob = (runtime: Runtime, pageId: string): Promise<void> =>
  changeJobs(runtime, (jobs) => jobs.filter((job) => job.pageId !== pageId));
