// Each background job leaves a report of how it last went.
import { z } from 'zod';
import { FORMAT, readDocument } from '../../platform/documents.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';

export type JobName = 'sync' | 'sweep' | 'keepalive';

const reportSchema = z.object({ at: z.number(), ok: z.boolean(), stoppedBy: z.string().optional() });

export const lastReport = ({ documents, settings }: Runtime, job: JobName) =>
  readDocument(documents, documentPath(settings, 'status', job), reportSchema);

export async function saveReport({ documents, settings, clock }: Runtime, job: JobName, ok: boolean, report: object) {
  await documents.put(documentPath(settings, 'status', job), { format: FORMAT, at: clock.now(), ok, ...report });
}
