/** Collapses white space as HTML does, but keeps tabs that were typed rather than added as indentation. */
export const collapsed = (text: string): string =>
  text.replace(/[ \t\r\n]{2,}|[\r\n]/g, (space) => (/[\r\n]/.test(space) ? ' ' : space.replace(/ +/g, ' ')));

/** Invisible characters, but for those that join letters, build emoji or set the direction. */
const WITHOUT_EFFECT =
  /(?![\t\p{Join_Control}\p{Bidi_Control}\u{e0020}-\u{e007f}]|\ufe0f)[\p{Default_Ignorable_Code_Point}\ufffc\p{Cc}]/gu;

/** Composes accents, and drops what OneNote shows as nothing. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .normalize()
    .replace(WITHOUT_EFFECT, '')
    .replace(/[^\S \t\u3000]/g, '\u00a0')
    .replace(/[\u2010\u2011]/g, '-');
}
