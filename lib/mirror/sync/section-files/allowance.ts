// Whether section files are read, and how much may be downloaded. The day's count is one document, which only sync writes.
import { z } from 'zod';
import { hasFilesScope } from '../../../msal/account.ts';
import { DAY } from '../../../platform/clock.ts';
import { FORMAT, readDocument } from '../../../platform/documents.ts';
import { documentPath } from '../../../platform/paths.ts';
import type { Runtime } from '../../../platform/runtime.ts';
import type { Settings } from '../../../platform/settings.ts';

export const MB = 2 ** 20;

const spendingSchema = z.object({
  /** Days since the epoch. */
  day: z.number(),
  bytes: z.number(),
  /** The daily budget that the next file did not fit into. */
  exhausted: z.number().optional(),
  /** What OneDrive's last `Retry-After` asked for. */
  pausedUntil: z.number(),
});

export type Spending = z.infer<typeof spendingSchema>;

export async function usesSectionFiles(runtime: Runtime): Promise<boolean> {
  const { ONENOTE_FOLDER, MIRROR_SECTION_FILES } = runtime.settings;
  return !ONENOTE_FOLDER && (MIRROR_SECTION_FILES ?? (await hasFilesScope(runtime)));
}

export const dailyBytes = (settings: Settings): number => settings.MIRROR_SECTION_FILES_MB_PER_DAY * MB;

/** A file that no day's budget could hold is too large as well. */
export const largestFile = (settings: Settings): number =>
  Math.min(settings.MIRROR_SECTION_FILE_MAX_MB * MB, dailyBytes(settings));

export const isExhausted = (settings: Settings, { bytes, exhausted = 0 }: Spending): boolean =>
  Math.max(bytes, exhausted) >= dailyBytes(settings);

const pathOf = (settings: Settings) => documentPath(settings, 'status', 'drive');

export async function readSpending({ documents, settings, clock }: Runtime): Promise<Spending> {
  const stored = await readDocument(documents, pathOf(settings), spendingSchema);
  const day = Math.floor(clock.now() / DAY);
  return stored?.day === day ? stored : { day, bytes: 0, pausedUntil: stored?.pausedUntil ?? 0 };
}

export async function saveSpending({ documents, settings }: Runtime, spending: Spending): Promise<void> {
  await documents.put(pathOf(settings), { ...spending, format: FORMAT });
}
