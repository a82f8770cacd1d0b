// Rich Text Format: text among control words such as \super, which hold until their group of braces ends.
import { isSymbolFont } from '../../page/model/symbol-fonts.ts';
import { type RunFormat, respell, riseOfMove } from '../respell.ts';
import { wordUnderReading } from './runs.ts';

/** A stretch of text with its escaped characters, a control word and its number, a control symbol, or a brace. */
const TOKEN = /((?:[^\\{}]+|\\'[\da-f]{2}|\\u-?\d+ ?)+)|\\([a-z]+)(-?\d+)? ?|\\.|[{}]/gis;
const FONT = /\\f(\d+)(?:\\[a-z]+-?\d* ?|\s|\{\\\*[^{}]*\})*([^\\{};]*)/g;
const EMPTY_RESULT = /\\fldrslt(?:\\[a-z]+-?\d*|[\s{}])*$/;
/** Captures the escapes that are text, so that the rest can be dropped. */
const MARKUP = /(\\\\|\\u-?\d+ ?)|\\[a-z]+-?\d* ?|[{}\r\n]/g;
/** A form field with this result is as its default. */
const UNSET = '25';
/** Groups whose text is not the document's. */
const NOT_TEXT =
  /^(fonttbl|colortbl|stylesheet|info|pict|objdata|fldinst|listtext|pntext|listtable|bkmkstart|bkmkend)$/;
const RISES: Record<string, number> = { super: 1, sub: -1, nosupersub: 0 };
const DEFAULT_MOVE = 6;

interface Group extends RunFormat {
  isText: boolean;
  /** Upwards, in half-points. */
  move: number;
  /** How many characters follow a \u character, for readers that know no Unicode. */
  fallbacks: number;
}

const escaped = (text: string) =>
  text.replace(/[^\0-\x7f]/g, (unit) => `{\\uc0\\u${(unit.charCodeAt(0) << 16) >> 16} }`);

function respeltText(source: string, group: Group): string {
  const isSymbols = isSymbolFont(group.font ?? '');
  const rise = group.rise || riseOfMove(group.move);
  if (!group.isText || !(isSymbols || rise)) return source;
  const character = new RegExp(`\\\\u(-?\\d+) ?(?:\\\\'..|[^\\\\]){0,${group.fallbacks}}|\\\\'(..)|[\\x80-\\xff]`, 'g');
  const text = source.replace(/[\r\n]/g, '').replace(character, (byte, unit?: string, hex?: string) => {
    if (unit) return String.fromCharCode(Number(unit));
    const code = hex ?? byte.charCodeAt(0).toString(16);
    // Other fonts' bytes are in a code page, which the converter knows.
    return isSymbols ? Buffer.from(code, 'hex').toString('latin1') : `\\'${code}`;
  });
  // In a group, so that it cannot run into a control word before it.
  return text ? `{${escaped(respell(text, { font: group.font, rise }))}}` : source;
}

function formEntry(field: string): string {
  const result = /\\ffres(\d+)/.exec(field)?.[1] ?? UNSET;
  const value = Number(result === UNSET ? (/\\ffdefres(\d+)/.exec(field)?.[1] ?? 0) : result);
  if (field.includes('FORMCHECKBOX')) return value ? '☒' : '☐';
  return [...field.matchAll(/\\ffl ([^{}]*)/g)][value]?.[1] ?? '';
}

/** What a field shows although its result is empty: an inserted symbol, a form's entry, or a word under its reading. */
function fieldText(field: string): string {
  if (field.includes('\\fldrslt') && !EMPTY_RESULT.test(field)) return '';
  if (/FORMCHECKBOX|FORMDROPDOWN/.test(field)) return formEntry(field);
  const instruction = field.replace(MARKUP, '$1');
  const [, code, font] = /SYMBOL (\d+) \\\\f "([^"]*)"/.exec(instruction) ?? [];
  return code ? respell(String.fromCharCode(Number(code)), { font }) : (wordUnderReading(instruction) ?? '');
}

/** Brings in symbols, exponents, form entries, and words under their readings. */
export function amendRtf(bytes: Buffer): Buffer {
  const rtf = bytes.toString('latin1');
  const fonts = new Map<string | undefined, string | undefined>();
  // The table of fonts comes first, so a number's first use is its definition.
  for (const [, number, name] of rtf.matchAll(FONT)) if (!fonts.has(number)) fonts.set(number, name?.trim());

  const outer: Group[] = [];
  let group: Group = { isText: true, move: 0, fallbacks: 1 };
  const parts: string[] = [];
  let copied = 0;
  function replace(start: number, end: number, text: string): void {
    parts.push(rtf.slice(copied, start), text);
    copied = end;
  }

  let field: { start: number; depth: number } | undefined;
  const tokens = new RegExp(TOKEN);
  for (let match = tokens.exec(rtf); match; match = tokens.exec(rtf)) {
    const [token, text, word = '', number] = match;
    const respelt = text ? respeltText(text, group) : token;
    if (respelt !== token) replace(match.index, tokens.lastIndex, respelt);
    if (token === '{') outer.push({ ...group });
    if (token === '}') group = outer.pop() ?? group;
    if (word === 'field') field = { start: match.index, depth: outer.length };
    if (field && outer.length < field.depth) {
      const shown = fieldText(rtf.slice(field.start, match.index));
      replace(tokens.lastIndex, tokens.lastIndex, `{${escaped(shown)}}`);
      field = undefined;
    }
    if (NOT_TEXT.test(word)) group.isText = false;
    if (Object.hasOwn(RISES, word)) group.rise = RISES[word];
    if (word === 'up') group.move = Number(number ?? DEFAULT_MOVE);
    if (word === 'dn') group.move = -Number(number ?? DEFAULT_MOVE);
    if (word === 'f') group.font = fonts.get(number);
    if (word === 'uc') group.fallbacks = Math.abs(Number(number ?? 1));
    if (word === 'plain' || word === 'footnote') group = { ...group, font: undefined, rise: 0, move: 0 };
    if (word === 'bin') tokens.lastIndex += Math.abs(Number(number ?? 0));
  }
  return Buffer.from(parts.join('') + rtf.slice(copied), 'latin1');
}
