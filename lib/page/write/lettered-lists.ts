// Lettered and Roman lists read as "B. text" and "iv. text". Markdown knows only digits, so they get digits before parsing.
import { numberOfLabel, OTHER_SCRIPT_STYLES } from '../model/lists.ts';

const LABELLED = /^( *)([a-z]{1,9}|[A-Z]{1,9}|[α-ωא-תぁ-ン]{1,2})\.(?= |$)/;
const LATIN_STYLES = ['lower-roman', 'upper-roman', 'lower-alpha', 'upper-alpha'];
const ITEM = /^ *([-+*]|\d{1,9}[.)]) /;
const FENCE = /^ *(```|~~~)/;

/** Lines in a row that start with letters and a full stop, at one indent. */
interface Candidate {
  indent: number;
  isNested: boolean;
  labels: { line: number; label: string }[];
}

function candidatesIn(lines: string[]): Candidate[] {
  const candidates: Candidate[] = [];
  /** The lists around the line, outermost first. One with bullets or digits has no labels. */
  const open: Candidate[] = [];
  let fence: string | undefined;
  for (const [line, text] of lines.entries()) {
    const indent = text.search(/\S/);
    const ticks = text.match(FENCE)?.[1];
    const isCode = fence !== undefined;
    if (ticks && (fence ?? ticks) === ticks) fence = isCode ? undefined : ticks;
    if (isCode || indent < 0) continue;

    const label = text.match(LABELLED)?.[2];
    while (indent < (open.at(-1)?.indent ?? -1)) open.pop();
    const sibling = open.at(-1)?.indent === indent ? open.pop() : undefined;
    if (!label && !ITEM.test(text)) continue;
    const list = label && sibling?.labels.length ? sibling : { indent, isNested: open.length > 0, labels: [] };
    if (label && list.labels.push({ line, label }) === 1) candidates.push(list);
    open.push(list);
  }
  return candidates;
}

/** Whether the numbers are a list's: "A. Smith" by itself is a name. */
function countsUp(numbers: (number | undefined)[], isNested: boolean): boolean {
  const [first] = numbers;
  if (first === undefined) return false;
  if (numbers.length === 1) return isNested && first === 1;
  return numbers.every((number, index) => number === first + index);
}

/**
 * Gives lettered and Roman items digits, and says which `list-style-type` each changed line had. `amongItems` is for text
 * that is edited in such a list, where any label starts an item.
 */
export function withLettersAsNumbers(
  markdown: string,
  { amongItems = false } = {},
): { markdown: string; listStyles: Map<number, string> } {
  const lines = markdown.split('\n');
  const listStyles = new Map<number, string>();
  // Graph is not known to take other scripts' styles, so their labels start no new list: they could be lost.
  const styles = amongItems ? [...LATIN_STYLES, ...OTHER_SCRIPT_STYLES] : LATIN_STYLES;
  for (const { labels, isNested } of candidatesIn(lines)) {
    const readings = styles.map((style) => ({
      style,
      numbers: labels.map(({ label }) => numberOfLabel(label, style)),
    }));
    const counting = readings.find(({ numbers }) => countsUp(numbers, isNested));
    const reading = counting ?? readings.find(({ numbers }) => amongItems && numbers.every(Boolean));
    if (!reading) continue;
    for (const [index, { line, label }] of labels.entries()) {
      lines[line] = lines[line]?.replace(label, String(reading.numbers[index])) ?? '';
      listStyles.set(line, reading.style);
    }
  }
  return { markdown: lines.join('\n'), listStyles };
}
