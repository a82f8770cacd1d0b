// resvg sets an SVG's text, with all its CSS, but cannot read the bundled fonts. So it is given a font made for the one
// SVG: each cluster of the text, as the layout shapes it, is a glyph, and the text is respelt with those glyphs' codes.
import opentype from 'opentype.js';
import { Failure } from '../../platform/errors.ts';
import { clusterAt, type Shaping, shaperFor, UNITS_PER_EM } from '../layout/clusters.ts';
import { mirrored } from '../layout/direction.ts';
import type { Face } from '../layout/fonts.ts';
import { type Fragment, wrap } from '../layout/lines.ts';
import { BODY_TEXT } from '../layout/text-style.ts';

export const FONT_FAMILY = 'Bundled';
/** Unicode's private use area. */
const FIRST_CODE = 0xe000;
const MAX_GLYPHS = 2000;
/** Carlito's. */
const METRICS = { unitsPerEm: UNITS_PER_EM, ascender: 1536, descender: -512 };

interface Cluster {
  text: string;
  shaping: Shaping;
  code: number;
}

function pathOf(outline: string): opentype.Path {
  const path = new opentype.Path();
  for (const [, command, numbers = ''] of outline.matchAll(/([MLQCZ])([^MLQCZ]*)/g)) {
    const [a = 0, b = 0, c = 0, d = 0, e = 0, f = 0] = numbers.split(' ').map(Number);
    if (command === 'M') path.moveTo(a, b);
    else if (command === 'L') path.lineTo(a, b);
    else if (command === 'Q') path.quadraticCurveTo(a, b, c, d);
    else if (command === 'C') path.curveTo(a, b, c, d, e, f);
    else path.close();
  }
  return path;
}

function glyphOf({ text, shaping, code }: Cluster, face: Face): opentype.Glyph {
  const shaped = shaperFor({ ...shaping, ...face })(text);
  if (shaped.missing) {
    throw new Failure(
      'unsupported',
      `Nothing was written. The SVG's text has ${JSON.stringify(text)}, which none of the bundled fonts can draw.`,
    );
  }
  const advanceWidth = Math.round(shaped.width * UNITS_PER_EM);
  return new opentype.Glyph({ name: `g${code}`, unicode: code, advanceWidth, path: pathOf(shaped.outline()) });
}

export class SvgFont {
  readonly #clusters = new Map<string, Cluster>();

  /** `text` in this font's codes, from left to right. Spaces stay, since SVG has its own rules for them. */
  respell(text: string): string {
    const words = text.trim().replace(/[\t\n\r]/g, ' ');
    if (!words) return text;
    const fragments = wrap([{ text: words, style: BODY_TEXT }], Infinity).flatMap((line) => line.fragments);
    const leading = text.slice(0, text.length - text.trimStart().length);
    const trailing = text.slice(text.trimEnd().length);
    return leading + fragments.map((fragment) => this.#codesOf(fragment)).join('') + trailing;
  }

  /** The font as OpenType files: regular, bold, italic and both. */
  files(): Buffer[] {
    if (this.#clusters.size === 0) return [];
    const faces = [false, true].flatMap((italic) => [false, true].map((bold) => ({ bold, italic })));
    return faces.map((face) => this.#file(face));
  }

  #codesOf({ text, shaping }: Fragment): string {
    const codes: string[] = [];
    for (let at = 0; at < text.length; ) {
      const cluster = clusterAt(text, at);
      at += cluster.length;
      const shown = shaping.rightToLeft && cluster.length === 1 ? mirrored(cluster) : cluster;
      codes.push(cluster === ' ' ? cluster : this.#codeOf(shown, shaping));
    }
    return (shaping.rightToLeft ? codes.reverse() : codes).join('');
  }

  #codeOf(text: string, shaping: Shaping): string {
    const key = `${shaping.japanese} ${shaping.rightToLeft} ${text}`;
    const cluster = this.#clusters.get(key) ?? { text, shaping, code: FIRST_CODE + this.#clusters.size };
    this.#clusters.set(key, cluster);
    if (this.#clusters.size > MAX_GLYPHS) {
      const limit = MAX_GLYPHS.toLocaleString('en');
      throw new Failure('too-large', `Nothing was written. An SVG may have at most ${limit} different characters.`);
    }
    return String.fromCodePoint(cluster.code);
  }

  #file(face: Face): Buffer {
    const shaping = { ...face, japanese: false, rightToLeft: false };
    const spaces = [' ', '\u00a0'].map((space) => ({ text: ' ', shaping, code: space.charCodeAt(0) }));
    const glyphs = [...spaces, ...this.#clusters.values()].map((cluster) => glyphOf(cluster, face));
    const notDefined = new opentype.Glyph({ name: '.notdef', advanceWidth: 0, path: new opentype.Path() });
    // The package's types are behind its code, which takes numbers here.
    const style = { weightClass: face.bold ? 700 : 400, italicAngle: face.italic ? -12 : 0 } as object;
    const styleName = `${face.bold ? 'Bold' : 'Regular'}${face.italic ? 'Italic' : ''}`;
    const options = { ...METRICS, ...style, familyName: FONT_FAMILY, styleName, glyphs: [notDefined, ...glyphs] };
    return Buffer.from(new opentype.Font(options).toArrayBuffer());
  }
}
