// An equation is text in which three characters open a structure, part its arguments and close it. The run that opens a
// structure says what kind it is.
import { escapeXml } from '../../page/model/xhtml.ts';
import { Property } from '../schema.ts';
import type { Properties } from '../store/properties.ts';
import { attributes } from './markup.ts';

const [OPEN, NEXT_ARGUMENT, CLOSE] = ['\ufdd0', '\ufdee', '\ufdef'];
const TOKEN = /\d+(?:\.\d+)?|\S/gu;
/** Deeper structures are written as their symbols, since a page may only nest so far. */
const MAX_DEPTH = 12;

const Kind = {
  accent: 10,
  brackets: 13,
  separatedBrackets: 14,
  equations: 15,
  fraction: 16,
  lowerLimit: 19,
  matrix: 20,
  nary: 21,
  overbar: 23,
  root: 25,
  slashedFraction: 26,
  stack: 27,
  subscript: 29,
  bothScripts: 30,
  superscript: 31,
  underbar: 32,
  upperLimit: 33,
};

/** Structures whose arguments are already in MathML's order. */
const ELEMENTS = new Map([
  [Kind.fraction, 'mfrac'],
  [Kind.slashedFraction, 'mfrac'],
  [Kind.lowerLimit, 'munder'],
  [Kind.upperLimit, 'mover'],
  [Kind.subscript, 'msub'],
  [Kind.bothScripts, 'msubsup'],
  [Kind.superscript, 'msup'],
]);

const element = (name: string, ...children: string[]) => `<${name}>${children.join('')}</${name}>`;
const row = (content = '') => element('mrow', content);
const operator = (symbol: string) => element('mo', escapeXml(symbol));

function table(cells: string[], columns: number): string {
  const rows: string[] = [];
  for (let at = 0; at < cells.length; at += columns) {
    rows.push(element('mtr', ...cells.slice(at, at + columns).map((cell) => element('mtd', cell))));
  }
  return element('mtable', ...rows);
}

function structure(data: Properties | undefined, parts: string[]): string {
  const symbol = (property: number, usual: string) => {
    const code = data?.integer(property);
    return code ? String.fromCharCode(code) : usual;
  };
  const kind = data?.integer(Property.mathKind) ?? 0;
  const name = ELEMENTS.get(kind);
  if (name) return element(name, ...parts.map(row));
  const [first, second, third] = parts;
  switch (kind) {
    case Kind.brackets:
    case Kind.separatedBrackets: {
      const open = symbol(Property.mathSymbol, data?.has(Property.mathSecondSymbol) ? '' : '(');
      const close = symbol(Property.mathSecondSymbol, data?.has(Property.mathSymbol) ? '' : ')');
      const separator = operator(symbol(Property.mathThirdSymbol, '|'));
      return row((open && operator(open)) + parts.join(separator) + (close && operator(close)));
    }
    case Kind.root:
      return first && second ? element('mroot', row(second), row(first)) : element('msqrt', parts.join(''));
    case Kind.nary: {
      const sign = operator(symbol(Property.mathSymbol, '∫'));
      return (first || second ? element('msubsup', sign, row(first), row(second)) : sign) + row(third);
    }
    case Kind.accent:
      return element('mover', row(first), operator(symbol(Property.mathSymbol, '^')));
    case Kind.overbar:
      return element('mover', row(first), operator('¯'));
    case Kind.underbar:
      return element('munder', row(first), operator('_'));
    case Kind.matrix:
      return table(parts, data?.integer(Property.mathColumns) || 1);
    case Kind.equations:
    case Kind.stack:
      return table(parts, 1);
    default:
      return row(parts.join(''));
  }
}

function symbolElement(token: string): string {
  if (/^\d/.test(token)) return element('mn', token);
  return /\p{L}/u.test(token) ? element('mi', token) : operator(token);
}

/** Consecutive maths runs as one MathML element. */
export function mathHtml(runs: { text: string; data: Properties | undefined }[]): string {
  const open: { data: Properties | undefined; parts: string[]; before: string }[] = [];
  let content = '';
  const close = () => {
    const innermost = open.pop();
    if (!innermost) return;
    const parts = [...innermost.parts, content];
    content = innermost.before + (open.length < MAX_DEPTH ? structure(innermost.data, parts) : parts.join(''));
  };
  for (const { text, data } of runs) {
    for (const token of text.match(TOKEN) ?? []) {
      if (token === OPEN) {
        open.push({ data, parts: [], before: content });
        content = '';
      } else if (token === NEXT_ARGUMENT && open.length > 0) {
        open.at(-1)?.parts.push(content);
        content = '';
      } else if (token === CLOSE) close();
      else content += symbolElement(token);
    }
  }
  while (open.length > 0) close();
  return `<math${attributes({ xmlns: 'http://www.w3.org/1998/Math/MathML' })}>${content}</math>`;
}
