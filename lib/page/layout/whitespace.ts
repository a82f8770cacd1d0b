/** Collapses white space as HTML does, but keeps tabs that were typed rather than added as indentation. */
export const collapsed = (text: string): string =>
  text.replace(/[ \t\r\n]{2,}|[\r\n]/g, (space) => (/[\r\n]/.test(space) ? ' ' : space.replace(/ +/g, ' ')));

/** Composes accents, and drops what OneNote shows as nothing. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text
    .normalize()
    .replace(/[\p{Default_Ignorable_Code_Point}\ufffc]|(?!\t)\p{Cc}/gu, '')
    .replace(/[^\S \t]/g, '\u00a0')
    .replace(/[\u2010\u2011]/g, '-');
}
