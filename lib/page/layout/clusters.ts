// A cluster is the least text that can be drawn by itself: a letter with its accents, an emoji with its modifiers, or a
// word in a script whose letters join. Shaping picks a cluster's glyphs and places them.
import type { Font, GlyphRun, Path } from 'fontkit';
import { LRUCache } from 'lru-cache';
import {
  CARLITO,
  CHINESE,
  EMOJI,
  type Face,
  type Family,
  findFont,
  INDIC_SCRIPTS,
  JAPANESE,
  KOREAN,
  lists,
  SCRIPT_NAMES,
  SCRIPTS,
  SYMBOLS,
} from './fonts.ts';

export const UNITS_PER_EM = 2048;
/** The size of subscripts and superscripts, and how far above the baseline they stand, in ems. */
export const SCRIPT_SCALE = 0.65;
export const SCRIPT_RISE = { sub: -0.14, sup: 0.33 };

export interface ShapedCluster {
  /** In ems. */
  width: number;
  /** Whether it is as wide in any typeface, as it is where OneNote too falls back on another font. */
  keepsWidth?: boolean;
  /** Whether no font has it, so that it is drawn as an empty box. */
  missing?: boolean;
  /** SVG path data in `UNITS_PER_EM`, with y going up from the baseline. */
  outline(): string;
}

export interface Shaping extends Face {
  rightToLeft: boolean;
  /** Japanese draws many Chinese characters in its own way. */
  japanese: boolean;
}

const inScript = (name: string) => String.raw`\p{sc=${name}}`;
/** In Khmer and Myanmar, a sign puts the next consonant under the last. */
const STACKED = String.raw`[\u17d2\u1039]\p{L}`;
const ATTACHED = String.raw`(?:${STACKED}|[\p{M}\p{Emoji_Modifier}\u0e33\u0eb3\u{e0020}-\u{e007f}]){0,16}`;
const CLUSTER = new RegExp(
  [
    String.raw`[\p{sc=Arabic}\u0640][\p{sc=Arabic}\u0640\p{M}\u200c\u200d]{0,40}`,
    ...INDIC_SCRIPTS.map(inScript).map((letter) => String.raw`${letter}[${letter}\p{M}\u200c\u200d]{0,40}`),
    String.raw`\p{Regional_Indicator}{2}`,
    String.raw`.${ATTACHED}(?:\u200d\p{Extended_Pictographic}${ATTACHED}){0,8}`,
  ].join('|'),
  'suy',
);
/** Nothing before this joins or attaches to its neighbours. */
const FIRST_COMBINING = 0x300;
/** Chinese, Japanese and Korean letters and punctuation, which are an em wide. */
const FULL_WIDTH = /^[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff01-\uff60\u{20000}-\u{3ffff}]/u;
const OTHER_SCRIPT = new RegExp(String.raw`^[${SCRIPT_NAMES.map(inScript).join('')}\uff61-\uffdc]`, 'u');
const SHOWN_AS_EMOJI = /\p{Emoji_Presentation}|\ufe0f/u;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;

const NOTHING: ShapedCluster = { width: 0, keepsWidth: true, outline: () => '' };
const PLACEHOLDER: ShapedCluster = {
  width: 0.507,
  missing: true,
  outline: () => 'M120 0h800v1300h-800zM220 100v1100h600v-1100z',
};

/** The cluster that starts at `start`. */
export function clusterAt(text: string, start: number): string {
  if (text.charCodeAt(start) < FIRST_COMBINING && !(text.charCodeAt(start + 1) >= FIRST_COMBINING)) {
    return text.charAt(start);
  }
  CLUSTER.lastIndex = start;
  return CLUSTER.exec(text)?.[0] ?? text.charAt(start);
}

function lazy<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

/** How glyphs are scaled, and how far they are raised in ems. */
const SETTINGS = {
  plain: { scale: 1, rise: 0 },
  superscript: { scale: SCRIPT_SCALE, rise: SCRIPT_RISE.sup },
  subscript: { scale: SCRIPT_SCALE, rise: SCRIPT_RISE.sub },
};
type Setting = typeof SETTINGS.plain;

function settingOf(character: string): Setting {
  if (/[\u2070-\u207f]/.test(character)) return SETTINGS.superscript;
  return /[\u2080-\u209c]/.test(character) ? SETTINGS.subscript : SETTINGS.plain;
}

function pathData(path: Path, font: Font, { scale, rise }: Setting): string {
  const scaled = path.scale((scale * UNITS_PER_EM) / font.unitsPerEm);
  return scaled.translate(0, rise * UNITS_PER_EM).toSVG();
}

function outlineOf({ glyphs, positions }: GlyphRun, font: Font): string {
  let outline = '';
  let x = 0;
  for (const [index, { xAdvance, xOffset, yOffset }] of positions.entries()) {
    const placed = glyphs[index]?.path.translate(x + xOffset, yOffset);
    if (placed) outline += pathData(placed, font, SETTINGS.plain);
    x += xAdvance;
  }
  return outline;
}

/** The nearest thing to a cluster that no font has. */
function substitute(families: Family[], cluster: string, shaping: Shaping): ShapedCluster {
  const [first = ''] = cluster;
  // Such as the 2 of a subscript, or the 1⁄3 of a fraction.
  const plain = cluster.normalize('NFKC');
  if (plain !== cluster) return shapeIn(families, plain, shaping, settingOf(first));
  // A letter without its rare accent says more than a box.
  return cluster === first ? PLACEHOLDER : { ...shapeIn(families, first, shaping), missing: true };
}

function shapeIn(families: Family[], cluster: string, shaping: Shaping, setting = SETTINGS.plain): ShapedCluster {
  const visible = cluster.replace(INVISIBLE, '');
  const [first] = visible;
  if (!first) return NOTHING;
  const font = findFont(visible, families, shaping);
  if (!font) return substitute(families, visible, shaping);
  const keepsWidth = OTHER_SCRIPT.test(cluster) || SHOWN_AS_EMOJI.test(cluster);
  if (visible === first) {
    // Reading a font's shaping rules takes far longer than looking up one glyph.
    const glyph = font.glyphForCodePoint(first.codePointAt(0) ?? 0);
    const width = (setting.scale * glyph.advanceWidth) / font.unitsPerEm;
    return { width, keepsWidth, outline: lazy(() => pathData(glyph.path, font, setting)) };
  }
  const { rightToLeft } = shaping;
  const laidOut = font.layout(cluster, [], null, null, rightToLeft ? 'rtl' : 'ltr');
  return { width: laidOut.advanceWidth / font.unitsPerEm, keepsWidth, outline: lazy(() => outlineOf(laidOut, font)) };
}

function shapeAnew(cluster: string, shaping: Shaping): ShapedCluster {
  const han = shaping.japanese ? [JAPANESE, CHINESE] : [CHINESE, JAPANESE];
  const eastAsian = /^\p{sc=Hangul}/u.test(cluster) ? [KOREAN] : [...han, KOREAN];
  if (SHOWN_AS_EMOJI.test(cluster)) return shapeIn([EMOJI, ...SYMBOLS, CARLITO, ...eastAsian], cluster, shaping);
  if (!FULL_WIDTH.test(cluster))
    return shapeIn([CARLITO, ...SCRIPTS, ...SYMBOLS, EMOJI, ...eastAsian], cluster, shaping);
  // The width is known, so these large fonts are read only for text that is drawn.
  const missing = !eastAsian.some((family) => lists(family, cluster));
  return { width: 1, keepsWidth: true, missing, outline: lazy(() => shapeIn(eastAsian, cluster, shaping).outline()) };
}

type Shaper = (cluster: string) => ShapedCluster;

const MOST_REMEMBERED = 5000;
const ASCII = 128;

function newShaper(shaping: Shaping): Shaper {
  const remembered = new LRUCache<string, ShapedCluster>({
    max: MOST_REMEMBERED,
    memoMethod: (cluster) => shapeAnew(cluster, shaping),
  });
  // Most text is these, and an array is several times faster than the cache.
  const ascii = new Array<ShapedCluster | undefined>(ASCII);
  return (cluster) => {
    const code = cluster.charCodeAt(0);
    if (cluster.length > 1 || code >= ASCII) return remembered.get(cluster) ?? remembered.memo(cluster);
    ascii[code] ??= shapeAnew(cluster, shaping);
    return ascii[code];
  };
}

const shapers = new Map<number, Shaper>();

/** A function that shapes clusters, and remembers them. */
export function shaperFor(shaping: Shaping): Shaper {
  const { bold, italic, rightToLeft, japanese } = shaping;
  const key = Number(bold) + 2 * Number(italic) + 4 * Number(rightToLeft) + 8 * Number(japanese);
  const shaper = shapers.get(key) ?? newShaper(shaping);
  shapers.set(key, shaper);
  return shaper;
}
