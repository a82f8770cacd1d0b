const MOST_SHOWN = 10;

/** A title from the notes could hold a terminal's escape codes. */
export const printable = (text: string): string => text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');

/** A heading, with the first few lines indented under it. */
export function listed(heading: string, lines: string[]): string {
  const shown = lines.slice(0, MOST_SHOWN).map(printable);
  if (lines.length > MOST_SHOWN) shown.push(`and ${lines.length - MOST_SHOWN} more`);
  return [heading, ...shown].join('\n  ');
}
