// Equations, from MathML to LaTeX. A library converts them. What Graph writes oddly is tidied first, and the brackets,
// accents and text that the library gets wrong are written here.
import { createRequire } from 'node:module';
import { type ChildNode, type Element, isTag, isText, Text } from 'domhandler';
import { textContent } from 'domutils';
import { element, toXhtml } from '../model/xhtml.ts';
import { plainLetters, variantOfLetter } from './math-letters.ts';

/** Few pages have an equation, and the library takes longer to load than the rest of the reader. */
const loadLibrary = (): typeof import('mathml-to-latex') => createRequire(import.meta.url)('mathml-to-latex');

const ROWS = new Set(['math', 'mrow', 'msqrt', 'mtd', 'mstyle']);
const TOKENS = new Set(['mi', 'mn', 'mo', 'mtext']);
/** How many children an element must have. */
const PARTS = new Map([
  ...['mfrac', 'mroot', 'msub', 'msup', 'munder', 'mover'].map((name) => [name, 2] as const),
  ...['msubsup', 'munderover'].map((name) => [name, 3] as const),
]);

const commands = (groups: Record<string, string>): Map<string, string> =>
  new Map(Object.entries(groups).flatMap(([command, characters]) => [...characters].map((each) => [each, command])));

const BRACKETS = commands({
  '\\{': '{',
  '\\}': '}',
  '\\|': '‖∥',
  '\\langle ': '⟨\u2329\u3008',
  '\\rangle ': '⟩\u232a\u3009',
  '\\lfloor ': '⌊',
  '\\rfloor ': '⌋',
  '\\lceil ': '⌈',
  '\\rceil ': '⌉',
  '\\llbracket ': '⟦',
  '\\rrbracket ': '⟧',
});
const ACCENTS = commands({
  '\\vec': '\u20d7',
  '\\dot': '˙\u0307',
  '\\ddot': '¨\u0308',
  '\\hat': 'ˆ\u0302',
  '\\tilde': '˜\u0303',
  '\\bar': '\u0304\u0305',
});
/** What a table is called between each pair of brackets. */
const ENVIRONMENTS = new Map([
  ['()', 'pmatrix'],
  ['[]', 'bmatrix'],
  ['{}', 'Bmatrix'],
  ['||', 'vmatrix'],
  ['‖‖', 'Vmatrix'],
  ['{', 'cases'],
]);

export const localName = (node: Element): string => node.name.slice(node.name.indexOf(':') + 1);

const LONGEST_WORD = 40;

/** Graph writes one element a character, which would spell `sin` as three variables. */
function continuesWord(last: Element, next: Element): boolean {
  if (last.attribs.mathvariant !== next.attribs.mathvariant || last.children.length >= LONGEST_WORD) return false;
  if (last.name === 'mn') return next.name === 'mn' || (next.name === 'mo' && textContent(next) === '.');
  return last.name === 'mi' && next.name === 'mi' && /^[a-z]+$/i.test(textContent([last, next]));
}

function tidyToken(source: Element, inherited: string | undefined): Element {
  const text = textContent(source).replaceAll('\ufffc', '');
  const variant = variantOfLetter(text.trim()) ?? source.attribs.mathvariant ?? inherited ?? 'italic';
  const attribs: Record<string, string> = variant === 'italic' ? {} : { mathvariant: variant };
  // The library styles only identifiers.
  const isStyledNumber = localName(source) === 'mn' && !/^(italic|normal)$/.test(variant);
  return element(isStyledNumber ? 'mi' : localName(source), attribs, [new Text(plainLetters(text))]);
}

/** A copy with plain letters, whole words, and each letter's style as its `mathvariant`. */
function tidy(source: Element, inherited?: string): Element {
  const name = localName(source);
  if (TOKENS.has(name)) return tidyToken(source, inherited);
  const children: ChildNode[] = [];
  for (const child of source.children) {
    if (isText(child) && child.data.trim()) children.push(new Text(plainLetters(child.data)));
    if (!isTag(child)) continue;
    const next = tidy(child, source.attribs.mathvariant ?? inherited);
    const last = children.at(-1);
    if (ROWS.has(name) && last && isTag(last) && continuesWord(last, next)) last.children.push(...next.children);
    else children.push(next);
  }
  // The library rejects a fraction or script with a part missing, whose symbols are still worth showing.
  if (children.length !== (PARTS.get(name) ?? children.length)) return element('mrow', {}, children);
  const attribs = Object.entries(source.attribs).filter(([key]) => /^(?!xmlns)[a-z]+$/.test(key));
  return element(name, Object.fromEntries(attribs), children);
}

function isTable(node: ChildNode | undefined): boolean {
  if (!node || !isTag(node)) return false;
  return node.name === 'mtable' || (node.name === 'mrow' && node.children.length === 1 && isTable(node.children[0]));
}

/** LaTeX writes a missing bracket as a full stop. */
const bracket = (character: string): string => BRACKETS.get(character) ?? (character || '.');

function fencedLatex({ attribs, children }: Element): string {
  const open = attribs.open?.trim() ?? '(';
  const holdsTable = children.length === 1 && isTable(children[0]);
  const close = attribs.close?.trim() ?? (open === '{' && holdsTable ? '' : ')');
  const separators = [...(attribs.separators ?? ',').replace(/\s/g, '')];
  const separatorBefore = (index: number) => (index === 0 ? '' : (separators[index - 1] ?? separators.at(-1) ?? ' '));
  const inner = children.map((child, index) => `${separatorBefore(index)}${toLatex([child])}`).join('');
  const environment = open && holdsTable && ENVIRONMENTS.get(open + close);
  if (!environment) return `\\left${bracket(open)}${inner}\\right${bracket(close)}`;
  const rows = inner.slice('\\begin{matrix}'.length, -'\\end{matrix}'.length);
  return `\\begin{${environment}} ${rows} \\end{${environment}}`;
}

/** The LaTeX of an element that is not left to the library. */
function ownLatex(node: Element): string | undefined {
  if (node.name === 'mfenced') return fencedLatex(node);
  if (node.name === 'mtext') {
    const text = textContent(node);
    const escaped = text.replace(/[#$%&_{}]/g, '\\$&');
    return escaped === text ? undefined : `\\text{${escaped}}`;
  }
  // \mathbf leaves Greek and italic letters thin.
  const { mathvariant } = node.attribs;
  const isBoldGreek = mathvariant === 'bold' && /[α-ω]/.test(textContent(node));
  if (node.name === 'mi' && (mathvariant === 'bold-italic' || isBoldGreek)) {
    return `\\boldsymbol{${toLatex([element('mi', {}, [new Text(textContent(node))])])}}`;
  }
  const [base, above] = node.name === 'mover' ? node.children : [];
  const accent = above && ACCENTS.get(textContent(above).trim());
  return base && accent ? `${accent}{${toLatex([base])}}` : undefined;
}

function toLatex(nodes: ChildNode[]): string {
  // Our own LaTeX passes through the library as a numbered identifier between two private-use characters.
  const written: string[] = [];
  const withStandIns = (node: ChildNode): ChildNode => {
    if (!isTag(node)) return node;
    const latex = ownLatex(node);
    if (latex === undefined) return element(node.name, node.attribs, node.children.map(withStandIns));
    return element('mi', {}, [new Text(`\ue000${written.push(latex) - 1}\ue001`)]);
  };
  const { MathMLToLaTeX } = loadLibrary();
  const converted = MathMLToLaTeX.convert(toXhtml([element('math', {}, nodes.map(withStandIns))]));
  return converted.replace(/\ue000(\d+)\ue001/g, (_, index) => written[Number(index)] ?? '');
}

export function readMath(math: Element): { latex: string; text: string } {
  const { children } = tidy(math);
  const text = textContent(children).replace(/\s+/g, ' ').trim();
  try {
    return { latex: toLatex(children).replace(/\s+/g, ' ').trim() || text, text };
  } catch {
    // An equation that the library rejects still has symbols worth showing.
    return { latex: text, text };
  }
}
