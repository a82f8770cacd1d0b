// A symbol font draws other things in the places of Latin letters: an "m" in Symbol is μ, and a "J" in Wingdings is ☺.
import { codePoint as dingbat } from 'dingbat-to-unicode';
import { type Element, hasChildren, isTag, isText, type ParentNode } from 'domhandler';
import { firstFamily, styleOf, styleText } from './style.ts';

/** What a font draws for a byte, where Unicode has it. */
type SymbolFont = (byte: number) => string | undefined;

export const MAY_NAME_SYMBOL_FONT = /symbol|dings|dingbats|sorts/i;

/** Windows also reaches a symbol font's bytes through this private block. */
const PRIVATE_BLOCK = 0xf000;
/** The characters that Windows-1252 keeps in the bytes from 0x80. */
const FROM_0X80 = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Unicode's Dingbats block is Zapf Dingbats in order, but for the shapes that it already had elsewhere. */
const ZAPF_EXCEPTIONS = {
  bytes: '%*+Hlnstuw¨©ª«¬\xad®¯°±²³´µÕÖ×',
  shapes: '☎☛☞★●■▲▼◆◗♣♦♥♠①②③④⑤⑥⑦⑧⑨⑩→↔↕',
};

function zapfDingbat(byte: number): string | undefined {
  const exception = ZAPF_EXCEPTIONS.shapes[ZAPF_EXCEPTIONS.bytes.indexOf(String.fromCharCode(byte))];
  if (exception) return exception;
  if (byte > 0x20 && byte < 0x7f) return String.fromCharCode(0x26e0 + byte);
  return byte > 0xa0 ? String.fromCharCode(0x26c0 + byte) : undefined;
}

function symbolFontNamed(families: string): SymbolFont | undefined {
  const name = firstFamily(families).replace(/[ -]/g, '');
  if (/^((itc)?zapfdingbats|monotypesorts)$/.test(name)) return zapfDingbat;
  const [, typeface, number] = name.match(/^(symbol|webdings|wingdings)([23])?(mt|regular)?$/) ?? [];
  if (!typeface) return undefined;
  const fullName = typeface === 'wingdings' && number ? `${typeface} ${number}` : typeface;
  return (byte) => dingbat(fullName, byte)?.string;
}

function byteOf(character: string): number | undefined {
  const code = character.charCodeAt(0);
  if (code <= 0xff) return code;
  if ((code & 0xff00) === PRIVATE_BLOCK) return code - PRIVATE_BLOCK;
  const index = FROM_0X80.indexOf(character);
  return index < 0 ? undefined : 0x80 + index;
}

function decode(text: string, font: SymbolFont): string {
  return text.replace(/\S/g, (character) => {
    const byte = byteOf(character);
    return byte === undefined ? character : (font(byte) ?? character);
  });
}

export const isSymbolFont = (family: string): boolean => symbolFontNamed(family) !== undefined;

/** The characters that `text` shows in a font, which are its own unless that is a symbol font. */
export function inUnicode(text: string, family: string): string {
  const font = symbolFontNamed(family);
  return font ? decode(text, font) : text;
}

/** The symbol font in force inside an element. The element stops naming it. */
function takeSymbolFont(element: Element, around: SymbolFont | undefined): SymbolFont | undefined {
  if (!element.attribs.face && !/font-family/i.test(element.attribs.style ?? '')) return around;
  const style = styleOf(element);
  const families = style.get('font-family') ?? element.attribs.face;
  if (families === undefined || families === 'inherit') return around;
  const font = symbolFontNamed(families);
  if (!font) return undefined;
  style.delete('font-family');
  delete element.attribs.face;
  if (style.size > 0) element.attribs.style = styleText(style);
  else delete element.attribs.style;
  return font;
}

function decodeInside(parent: ParentNode, around: SymbolFont | undefined): void {
  const font = isTag(parent) ? takeSymbolFont(parent, around) : around;
  for (const child of parent.children) {
    if (isText(child) && font) child.data = decode(child.data, font);
    if (hasChildren(child)) decodeInside(child, font);
  }
}

/**
 * Turns text in symbol fonts into the Unicode characters that it shows. The font goes too, so that letters which an
 * edit puts in the same place stay letters.
 */
export function decodeSymbolFonts(root: ParentNode): void {
  decodeInside(root, undefined);
}
