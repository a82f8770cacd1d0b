// Draws an SVG that a model wrote. resvg would read any file that an SVG names, so it never sees the original: only a
// copy, written from our own parse, in which every reference has been checked.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ResvgRenderOptions } from '@resvg/resvg-js';
import { type ChildNode, type Element, isCDATA, isTag, isText, Text } from 'domhandler';
import { findAll, findOne, textContent } from 'domutils';
import { decodeHTML, decodeHTMLAttribute } from 'entities';
import { parseDocument } from 'htmlparser2';
import sharp from 'sharp';
import { Failure } from '../../platform/errors.ts';
import { loadResvg } from '../../platform/resvg.ts';
import { colorOnWhite } from '../model/color.ts';
import { backgroundOf, styleOf } from '../model/style.ts';
import { element, toXhtml } from '../model/xhtml.ts';
import type { Upload } from '../write/parts.ts';
import { FONT_FAMILY, SvgFont } from './svg-font.ts';
import { refusal, SvgStyle } from './svg-style.ts';

/** Twice the size at which it is shown, so that it stays sharp on a dense screen. */
const SHARPNESS = 2;
const LONGEST_SIDE = 4000;
/** The width of an outline. */
const WIDEST_SHOWN = 624;
const MAX_DEPTH = 100;
const XML_NAME = /^[a-z][\w.-]*$/i;
/** A part of the same SVG, or a picture that cannot name anything in turn. */
const SAFE_REFERENCE = /^(#|data:image\/(png|jpe?g|gif);base64,)/;

function safeAttributes({ name: owner, attribs }: Element, style: SvgStyle): Record<string, string> {
  const safe: Record<string, string> = {};
  for (const [written, encoded] of Object.entries(attribs)) {
    const name = written === 'xlink:href' ? 'href' : written;
    const value = decodeHTMLAttribute(encoded).trim();
    if (name === 'xmlns' || !(XML_NAME.test(name) || name === 'xml:space')) continue;
    if (name === 'href' && owner === 'a') continue;
    const isOutside = !SAFE_REFERENCE.test(value) || (value.startsWith('#') && owner === 'image');
    if (name === 'href' && isOutside) {
      throw refusal(
        `has a <${owner}> that refers to something outside it, and nothing is fetched or read. Embed a PNG or JPEG as a data: address.`,
      );
    }
    if (name === 'href') safe.href = value;
    else safe[name] = name === 'style' ? style.css(value) : style.value(name, value);
  }
  return safe;
}

function textOf(node: ChildNode): string {
  return isText(node) ? decodeHTML(node.data) : textContent(node);
}

const sheetOf = (style: Element): string => style.children.map(textOf).join('');

function styleSources(root: Element): string[] {
  const elements = findAll(() => true, [root]);
  return elements.map((node) =>
    node.name === 'style' ? sheetOf(node) : decodeHTMLAttribute(node.attribs.style ?? ''),
  );
}

function safeCopy(node: ChildNode, font: SvgFont, style: SvgStyle, inText: boolean, depth: number): ChildNode[] {
  if (isText(node) || isCDATA(node)) return inText ? [new Text(font.respell(textOf(node)))] : [];
  if (!isTag(node) || !XML_NAME.test(node.name) || /^(title|desc|metadata|script|animate\w*|set)$/.test(node.name))
    return [];
  if (depth > MAX_DEPTH) throw refusal(`is nested more than ${MAX_DEPTH} levels deep, which is the limit.`);
  if (node.name === 'foreignObject') {
    const hasFallback = node.parent && isTag(node.parent) && node.parent.name === 'switch';
    if (hasFallback) return [];
    throw refusal('has a <foreignObject>, which cannot be drawn. Write its words as <text>.');
  }
  if (node.name === 'style') return [element('style', {}, [new Text(style.css(sheetOf(node)))])];
  const holdsText = inText || node.name === 'text';
  const children = node.children.flatMap((child) => safeCopy(child, font, style, holdsText, depth + 1));
  return [element(node.name, safeAttributes(node, style), children)];
}

async function withFontFiles<T>(files: Buffer[], work: (paths: string[]) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'onenote-mcp-font-'));
  try {
    const paths = files.map((_, index) => join(folder, `${index}.otf`));
    await Promise.all(paths.map((path, index) => writeFile(path, files[index] ?? '')));
    return await work(paths);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function draw(root: Element, fontFiles: string[]): Promise<Upload> {
  const svg = toXhtml([root]);
  const { Resvg } = await loadResvg();
  const families = ['defaultFont', 'serif', 'sansSerif', 'cursive', 'fantasy', 'monospace'];
  const font = Object.fromEntries(families.map((family) => [`${family}Family`, FONT_FAMILY]));
  const options: ResvgRenderOptions = {
    font: { ...font, fontFiles, loadSystemFonts: false, defaultFontSize: 16 },
    logLevel: 'off',
  };
  const { width, height } = new Resvg(svg, options);
  const zoom = Math.min(SHARPNESS, LONGEST_SIDE / Math.max(width, height));
  const picture = sharp(new Resvg(svg, { ...options, fitTo: { mode: 'zoom', value: zoom } }).render().asPng());

  const { channels } = await picture.stats();
  if (channels.at(-1)?.max === 0) throw refusal('draws nothing. Check its viewBox and its shapes.');
  // Black lines on nothing would vanish on a dark page.
  const [r, g, b] = colorOnWhite(backgroundOf(styleOf(root))) ?? [255, 255, 255];
  const bytes = await picture.flatten({ background: { r, g, b } }).png().toBuffer();
  const shown = Math.min(1, WIDEST_SHOWN / width);
  return { bytes, type: 'image/png', width: width * shown, height: height * shown };
}

export async function rasteriseSvg(source: string): Promise<Upload> {
  const document = parseDocument(source, { xmlMode: true, decodeEntities: false });
  const root = findOne(({ name }) => name === 'svg', document.children, false);
  const font = new SvgFont();
  const [copy] = root ? safeCopy(root, font, new SvgStyle(styleSources(root)), false, 0) : [];
  if (!copy || !isTag(copy)) throw refusal('has no <svg> element.');
  copy.attribs.xmlns = 'http://www.w3.org/2000/svg';
  return withFontFiles(font.files(), (fontFiles) =>
    draw(copy, fontFiles).catch((error: unknown) => {
      if (error instanceof Failure || !(error instanceof Error)) throw error;
      throw refusal(`cannot be drawn: ${error.message}`);
    }),
  );
}
