// Excel's number formats, which .xlsx and .xls share.

const DATE = 14;
const TIME = 21;
const COLOR = /\[(red|black|blue|cyan|green|magenta|white|yellow|color ?\d+)\]/i;
const SECTION = /(?:"[^"]*"|\\.|[^;])+/g;

/** What shows that a number is negative. */
export const NEGATIVE_SIGN = /[-−–(△▲]/;

/** The converter lacks the built-in dates and times of East Asian and Thai Excel. This gives one that it has. */
export function knownFormatId(id: number): number {
  const isBetween = (first: number, last: number) => id >= first && id <= last;
  if (isBetween(32, 35) || isBetween(75, 76)) return TIME;
  return isBetween(27, 36) || isBetween(50, 58) || isBetween(71, 74) || id === 77 || id === 81 ? DATE : id;
}

/** Where only a colour tells a negative number from a positive one, a minus sign takes its place. */
export function withMinusSign(code: string): string {
  let count = 0;
  const hasConditions = /\[[<>=]/.test(code);
  return code.replace(SECTION, (section) => {
    const isForNegatives = ++count === 2 && !hasConditions;
    const shown = section.replace(/\[[^[\]]*\]|_./g, '');
    const lacksSign = /[0#?]|general/i.test(shown) && !NEGATIVE_SIGN.test(shown);
    return isForNegatives && lacksSign ? section.replace(COLOR, '-') : section;
  });
}

/** The converter rounds these to whole seconds. */
export const hasSplitSeconds = (code: string): boolean => /s\]?\.0/i.test(code);
