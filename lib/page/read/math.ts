// Equations, from MathML to LaTeX. A library converts them. What Graph writes oddly is tidied first, and the brackets,
// accents, symbols and text that the library gets wrong are written here.
import { createRequire } from 'node:module';
import { type ChildNode, type Element, isTag, isText, Text } from 'domhandler';
import { textContent } from 'domutils';
import { element, toXhtml } from '../model/xhtml.ts';
import { plainLetters, variantOfLetter } from './math-letters.ts';
import { commands, ownSymbol } from './math-symbols.ts';

/** Few pages have an equation, and the library takes longer to load than the rest of the reader. */
const loadLibrary = (): typeof import('mathml-to-latex') => createRequire(import.meta.url)('mathml-to-latex');

const ROWS = new Set(['math', 'mrow', 'msqrt', 'mtd', 'mstyle']);
const TOKENS = new Set(['mi', 'mn', 'mo', 'mtext']);
const SCRIPTS = new Set(['msub', 'msup', 'msubsup']);
/** Words that are one symbol, and need no braces before a script. */
const FUNCTION_NAME = /^((arc)?(sin|cos|tan|cot|sec|csc)h?|log|ln|lim|max|min)$/;
/** The library draws any other `menclose` as long division, or with a bracket that has no partner. */
const KNOWN_ENCLOSURE = /^(radical|box|roundedbox|top|bottom|(up|down)diagonalstrike)$/;
/** How many children an element must have. */
const PARTS = new Map([
  ...['mfrac', 'mroot', 'msub', 'msup', 'munder', 'mover'].map((name) => [name, 2] as const),
  ...['msubsup', 'munderover'].map((name) => [name, 3] as const),
]);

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
  '\\vec': '\u20d7\u20d1',
  '\\overrightarrow': '→',
  '\\overleftarrow': '←\u20d6\u20d0',
  '\\overleftrightarrow': '↔\u20e1',
  '\\dot': '˙\u0307',
  '\\ddot': '¨\u0308',
  '\\dddot': '\u20db',
  '\\hat': '^ˆ\u0302',
  '\\check': 'ˇ\u030c',
  '\\breve': '˘\u0306',
  '\\acute': '´\u0301',
  '\\grave': '`\u0300',
  '\\tilde': '~˜\u0303',
  '\\bar': '¯ˉ\u0304\u0305',
  '\\overline': '_‾―',
  '\\overbrace': '⏞\ufe37',
});
const UNDER_ACCENTS = commands({
  '\\underline': '_¯‾―▁\u0331\u0332',
  '\\underbrace': '⏟\ufe38',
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

function unwrapped(node: ChildNode): ChildNode {
  const [only, other] = isTag(node) && node.name === 'mrow' ? node.children : [];
  return only && !other ? unwrapped(only) : node;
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
  // The library sees whether a base needs brackets only if no row is around it.
  if (SCRIPTS.has(name) && children[0]) children[0] = unwrapped(children[0]);
  const attribs = Object.entries(source.attribs).filter(([key]) => /^(?!xmlns)[a-z]+$/.test(key));
  return element(name, Object.fromEntries(attribs), children);
}

function isTable(node: ChildNode | undefined): boolean {
  const inner = node && unwrapped(node);
  return !!inner && isTag(inner) && inner.name === 'mtable';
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

function accentLatex({ name, children: [base, sign] }: Element): string | undefined {
  if (!base || !sign) return undefined;
  const accent = (name === 'mover' ? ACCENTS : UNDER_ACCENTS).get(textContent(sign).trim());
  // \bar covers one letter.
  const isWide = accent === '\\bar' && textContent(base).length > 1;
  return accent && `${isWide ? '\\overline' : accent}{${toLatex([base])}}`;
}

/** In `ab^{2}`, only the b would be squared. */
function isBaseOfLetters(node: Element): boolean {
  const { parent } = node;
  const isBase = !!parent && isTag(parent) && SCRIPTS.has(parent.name) && parent.children[0] === node;
  const text = textContent(node);
  return isBase && node.name === 'mi' && /^[a-z]{2,}$/i.test(text) && !FUNCTION_NAME.test(text);
}

/** The LaTeX of an element that is not left to the library. */
function ownLatex(node: Element): string | undefined {
  if (node.name === 'mfenced') return fencedLatex(node);
  if (node.name === 'mover' || node.name === 'munder') return accentLatex(node);
  if (isBaseOfLetters(node)) return `{${toLatex([node.cloneNode(true)])}}`;
  if (node.name === 'mi' && /^[{}]$/.test(textContent(node))) return bracket(textContent(node));
  if (node.name === 'menclose') {
    const { notation = 'longdiv' } = node.attribs;
    return KNOWN_ENCLOSURE.test(notation) ? undefined : `\\enclose{${notation}}{${toLatex(node.children)}}`;
  }
  if (node.name === 'mtext') {
    const text = textContent(node);
    const escaped = text.replace(/[#$%&_{}]/g, '\\$&');
    return /^[a-z\d\s]*$/i.test(text) ? undefined : `\\text{${escaped}}`;
  }
  // \mathbf leaves Greek and italic letters thin.
  const { mathvariant } = node.attribs;
  const isBoldGreek = mathvariant === 'bold' && /[α-ω]/.test(textContent(node));
  if (node.name === 'mi' && (mathvariant === 'bold-italic' || isBoldGreek)) {
    return `\\boldsymbol{${toLatex([element('mi', {}, [new Text(textContent(node))])])}}`;
  }
  return undefined;
}

function toLatex(nodes: ChildNode[]): string {
  // Our own LaTeX passes through the library as a numbered identifier between two private-use characters.
  const written: string[] = [];
  const standIn = (latex: string) => [new Text(`\ue000${written.push(latex) - 1}\ue001`)];
  const withStandIns = (node: ChildNode): ChildNode => {
    if (!isTag(node)) return node;
    const latex = ownLatex(node);
    if (latex !== undefined) return element('mi', {}, standIn(latex));
    const symbol = /^m[ino]$/.test(node.name) && ownSymbol(textContent(node).trim());
    return element(node.name, node.attribs, symbol ? standIn(symbol) : node.children.map(withStandIns));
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
