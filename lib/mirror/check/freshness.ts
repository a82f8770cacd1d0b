import { timestamp } from '../../platform/clock.ts';
import type { Section } from '../store/records.ts';
import { stampTime } from '../store/settling.ts';
import type { Context } from './context.ts';

/** Where an answer came from, and how far it can be trusted to be current. Results carry these fields as they are. */
export interface Freshness {
  source: 'onenote' | 'mirror' | 'best-available' | 'files';
  mirroredAt?: string;
  /** When the newest of the section files behind the answer was saved. */
  filesSavedAt?: string;
  reason?: string;
}

const asOf = (readAt: number) => (readAt > 0 ? { mirroredAt: timestamp(readAt) } : {});

function savedAt(sections: Iterable<Section>): string | undefined {
  let newest = 0;
  for (const { stamp } of sections) newest = Math.max(newest, stampTime(stamp));
  return newest > 0 ? timestamp(newest) : undefined;
}

/** For an answer from a folder, says how old the files of these very sections are. */
export function datedBy<T extends { freshness: Freshness }>(context: Context, sections: Section[], answer: T): T {
  if (!context.source.isFolder) return answer;
  return { ...answer, freshness: { ...answer.freshness, filesSavedAt: savedAt(sections) } };
}

/** Read during this call, or read earlier and confirmed since. */
export function current(context: Context, readAt: number): Freshness {
  if (context.source.isFolder) {
    const filesSavedAt = savedAt(context.view.catalog.sections.values());
    return {
      source: 'files',
      filesSavedAt,
      reason: 'Read from section files on disk. OneNote may have later changes.',
    };
  }
  if (readAt >= context.openedAt) return { source: 'onenote' };
  return { source: 'onenote', ...asOf(readAt) };
}

export function frozen(readAt: number): Freshness {
  return { source: 'best-available', ...asOf(readAt), reason: 'A frozen notebook is not checked for changes.' };
}

export function behind(readAt: number, reason: string): Freshness {
  return { source: 'mirror', ...asOf(readAt), reason };
}

export function unchecked(readAt: number, cause: { message: string }): Freshness {
  return behind(readAt, `This may be out of date, as OneNote could not be checked. ${cause.message}`);
}

const LEAST_CURRENT_FIRST = ['mirror', 'best-available', 'files', 'onenote'];

/** An answer is only as current as the least current thing that it rests on. Of equals, the first is reported. */
export function leastCurrent(first: Freshness, second: Freshness | undefined): Freshness {
  const rank = ({ source }: Freshness) => LEAST_CURRENT_FIRST.indexOf(source);
  return second && rank(second) < rank(first) ? second : first;
}
