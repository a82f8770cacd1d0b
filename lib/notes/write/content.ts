// What a caller gives us to write.
import type { composeFragment } from '../../page/write/compose.ts';

export type Content = Parameters<typeof composeFragment>[0];

export const isBlank = (content: Content): boolean => !Object.values(content).join('').trim();

const LINE_BREAK = /[\p{Cc}\u2028\u2029]/u;

/** A title is one line. */
export function cleanTitle(title: string): string {
  const lines = title.toWellFormed().split(LINE_BREAK);
  const trimmed = lines.map((line) => line.trim());
  return trimmed.filter(Boolean).join(' ');
}
