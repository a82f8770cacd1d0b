import { type Element, isTag } from 'domhandler';
import { styleOf } from './style.ts';

const ROMAN_DIGITS = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
});
const LARGEST_ROMAN = 3999;

/** The first letters of other scripts' lists. A number past them is written in digits. */
const OTHER_LETTERS = new Map([
  ['lower-greek', [...'αβγδεζηθικλμνξοπρστυφχψω']],
  ['hebrew', 'א ב ג ד ה ו ז ח ט י יא יב יג יד טו טז יז יח יט כ כא כב כג כד כה כו כז כח כט ל'.split(' ')],
  ['hiragana', [...'あいうえおかきくけこさしすせそたちつてとなにぬねのはひふへほ']],
  ['katakana', [...'アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホ']],
  ['hiragana-iroha', [...'いろはにほへとちりぬるをわかよたれそつねならむ']],
  ['katakana-iroha', [...'イロハニホヘトチリヌルヲワカヨタレソツネナラム']],
]);
export const OTHER_SCRIPT_STYLES = [...OTHER_LETTERS.keys()];

/** What HTML's `type` attribute means in CSS. */
const STYLE_OF_TYPE = new Map([
  ['1', 'decimal'],
  ['a', 'lower-alpha'],
  ['A', 'upper-alpha'],
  ['i', 'lower-roman'],
  ['I', 'upper-roman'],
]);

function wholeNumber(text: string | undefined): number | undefined {
  return text !== undefined && /^\d{1,9}$/.test(text.trim()) ? Number(text) : undefined;
}

/** The number of each `li` in an `ol`. Any other element has none. */
export function itemNumbers(list: Element): Map<Element, number> {
  const numbers = new Map<Element, number>();
  if (list.name !== 'ol') return numbers;
  let next = wholeNumber(list.attribs.start) ?? 1;
  for (const item of list.children.filter(isTag)) {
    if (item.name !== 'li') continue;
    const number = wholeNumber(item.attribs.value) ?? next;
    numbers.set(item, number);
    next = number + 1;
  }
  return numbers;
}

function ownListStyle(element: Element): string | undefined {
  const style = styleOf(element);
  const declared = style.get('list-style-type') ?? style.get('list-style');
  return declared?.toLowerCase() ?? STYLE_OF_TYPE.get(element.attribs.type ?? '');
}

/** An item's `list-style-type`, which is its own or its list's. Empty where neither has one. */
export function listStyleOf(item: Element): string {
  const list = item.parent;
  const inherited = list && isTag(list) ? ownListStyle(list) : undefined;
  return ownListStyle(item) ?? inherited ?? '';
}

function roman(number: number): string {
  const [letters, value] = ROMAN_DIGITS.find(([, value]) => value <= number) ?? [];
  return value ? letters + roman(number - value) : '';
}

function alphabetic(number: number): string {
  if (number < 1) return '';
  const last = String.fromCharCode(97 + ((number - 1) % 26));
  return alphabetic(Math.floor((number - 1) / 26)) + last;
}

/** An item's number as its list style writes it: `2.`, `B.` or `ii.`. */
export function numberLabel(number: number, listStyle: string): string {
  let label = OTHER_LETTERS.get(listStyle)?.[number - 1] ?? String(number);
  if (number > 0 && /-(alpha|latin)\b/.test(listStyle)) label = alphabetic(number);
  if (number > 0 && number <= LARGEST_ROMAN && /-roman\b/.test(listStyle)) label = roman(number);
  return `${listStyle.includes('upper-') ? label.toUpperCase() : label}.`;
}

function romanValue(letters: string): number {
  const [digit, value] = ROMAN_DIGITS.find(([digit]) => letters.startsWith(digit)) ?? [];
  return digit && value ? value + romanValue(letters.slice(digit.length)) : 0;
}

function alphabeticValue(letters: string): number {
  return [...letters].reduce((value, letter) => 26 * value + letter.charCodeAt(0) - 96, 0);
}

/** Past "az", letters are words: "etc." */
const LARGEST_LETTERED = 52;

/** The reverse of `numberLabel` for letters without their full stop; undefined if the style would not write them. */
export function numberOfLabel(letters: string, listStyle: string): number | undefined {
  const otherLetters = OTHER_LETTERS.get(listStyle);
  if (otherLetters) return otherLetters.indexOf(letters) + 1 || undefined;
  const isRoman = listStyle.endsWith('roman');
  const number = isRoman ? romanValue(letters.toLowerCase()) : alphabeticValue(letters.toLowerCase());
  const isLikely = isRoman || number <= LARGEST_LETTERED;
  return isLikely && numberLabel(number, listStyle) === `${letters}.` ? number : undefined;
}

export const isLettered = (item: Element): boolean => numberLabel(1, listStyleOf(item)) !== '1.';
