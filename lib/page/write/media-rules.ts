// Rules for markdown-it, so that no attempt at a picture is typed onto the page as text.
import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';
import { Failure } from '../../platform/errors.ts';
import { cannotSend, svgAddress } from './media.ts';

type State = StateBlock | StateInline;

/** What Markdown takes as an image's source has no spaces or stray brackets, unlike a path or an SVG. */
const IMAGE_OPENING = /!\[([^[\]\n]{0,500})\]\(/y;
const IMAGE_BY_NAME = /!\[([^[\]\n]{0,500})\](?:\[([^[\]\n]{0,500})\])?/y;
const DEFINITION = /^ {0,3}\[([^[\]\n]{1,500})\]: {0,9}(\S.*)/gm;
const SVG_TAG = /<svg(?=[\s>])|<\/svg>/gi;
const SVG_WITH_CONTENT = /<svg\s[^<>]{1,2000}>\s{0,200}(<[a-z!]|$)/iy;
/** What a saved SVG file starts with: an XML declaration, a doctype and comments. */
const PROLOG =
  /(?:(?:<\?xml[^<>]{0,200}>|<!DOCTYPE\s[^<>[]{0,300}(?:\[[^\]]{0,2000}\])?>|<!--[^>]{0,500}>)\s{0,20}){1,9}/iy;
/** A path that starts like one, or a file's name. A link that follows a word is code: `handlers[i](event.data)`. */
const LOCAL_PATH = String.raw`(?:\.{0,2}/|~/|\.{0,2}\\|[a-z]:[\\/]|(?:file|sandbox|attachment):)[^)\n]{1,500}|[^():\n]{1,500}\.[a-z][a-z\d]{1,4}`;
const LOCAL_LINK = String.raw`(?<![\w\])])\[[^[\]\n]{0,500}\]\(<?(${LOCAL_PATH})>?(?: "[^"\n]{0,200}")?\)`;
/** Obsidian's way to show a file. */
const WIKI_EMBED = String.raw`!\[\[([^[\]\n]{1,500})\]\]`;
export const LOCAL_FILE = new RegExp(`${LOCAL_LINK}|${WIKI_EMBED}`, 'i');
const LOCAL_FILE_HERE = new RegExp(LOCAL_FILE, 'iy');

const svgEnds = new WeakMap<State, Map<number, number>>();

/** Where each `<svg>` ends, by where it starts. One with no elements in it is only being talked about. */
function findSvgs(text: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open: number[] = [];
  for (const { 0: tag, index } of text.matchAll(SVG_TAG)) {
    if (tag[1] !== '/') {
      open.push(index);
      continue;
    }
    const start = open.pop();
    if (start !== undefined && text.indexOf('<', start + 1) < index) ends.set(start, index + tag.length);
  }
  return ends;
}

function svgAt(state: State, position: number): { svg: string; end: number } | undefined {
  if (state.src[position] !== '<') return undefined;
  const ends = svgEnds.get(state) ?? findSvgs(state.src);
  svgEnds.set(state, ends);
  PROLOG.lastIndex = position;
  const start = position + (PROLOG.exec(state.src)?.[0].length ?? 0);
  const end = ends.get(start);
  return end === undefined ? undefined : { svg: state.src.slice(start, end), end };
}

function pushImage(state: StateInline, source: string, label: string): void {
  const { escapeHtml } = state.md.utils;
  state.push('html_inline', '', 0).content = `<img src="${escapeHtml(source)}" alt="${escapeHtml(label)}">`;
}

function refuseUnclosedSvg({ src, pos }: StateInline): void {
  SVG_WITH_CONTENT.lastIndex = pos;
  if (!SVG_WITH_CONTENT.test(src)) return;
  throw new Failure(
    'invalid',
    'Nothing was written. An <svg> has no closing </svg>, or starts in the middle of a line and has blank lines in it.',
  );
}

function inlineSvg(state: StateInline, silent: boolean): boolean {
  const found = svgAt(state, state.pos);
  if (!found) refuseUnclosedSvg(state);
  if (!found || found.end > state.posMax) return false;
  if (!silent) pushImage(state, svgAddress(found.svg), '');
  state.pos = found.end;
  return true;
}

/** An SVG that starts a line is one paragraph, whatever blank lines and indentation it has. */
function blockSvg(state: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  const found = svgAt(state, start);
  if (!found || found.end > (state.eMarks[endLine - 1] ?? 0)) return false;
  if (silent) return true;
  let next = line + 1;
  while ((state.eMarks[next - 1] ?? Infinity) < found.end) next++;
  state.push('paragraph_open', 'p', 1);
  const inline = state.push('inline', '', 0);
  inline.content = `![](${svgAddress(found.svg)})${state.src.slice(found.end, state.eMarks[next - 1])}`;
  inline.map = [line, next];
  inline.children = [];
  state.push('paragraph_close', 'p', -1);
  state.line = next;
  return true;
}

function closingBracket(text: string, from: number, limit: number): number | undefined {
  let depth = 1;
  for (let at = from; at < limit; at++) {
    if (text[at] === '(') depth++;
    else if (text[at] === ')' && --depth === 0) return at;
  }
  return undefined;
}

/** Runs where Markdown's own rule has found no image. */
function looseImage(state: StateInline, silent: boolean): boolean {
  IMAGE_OPENING.lastIndex = state.pos;
  const [opening, label = ''] = IMAGE_OPENING.exec(state.src) ?? [];
  if (!opening) return false;
  const start = state.pos + opening.length;
  const end = closingBracket(state.src, start, state.posMax);
  if (end === undefined) throw cannotSend(state.src.slice(start, state.posMax));
  if (!silent) pushImage(state, state.src.slice(start, end), label);
  state.pos = end + 1;
  return true;
}

/** `![x][name]`, where the line that defines the name has a source that Markdown has rejected, such as a path. */
function imageByRejectedName({ src, pos, env }: StateInline): boolean {
  IMAGE_BY_NAME.lastIndex = pos;
  const [, label = '', name] = IMAGE_BY_NAME.exec(src) ?? [];
  const source = env.definedSources instanceof Map && env.definedSources.get((name || label).toLowerCase());
  if (source) throw cannotSend(source);
  return false;
}

/** Acts only when the `env` has `pageText`: what the page has already is being quoted, and not sent. */
function localFile({ src, pos, env }: StateInline): boolean {
  if (typeof env.pageText !== 'string') return false;
  LOCAL_FILE_HERE.lastIndex = pos;
  const [, linked, embedded] = LOCAL_FILE_HERE.exec(src) ?? [];
  const path = linked ?? embedded;
  if (path && !env.pageText.includes(path)) throw cannotSend(path);
  return false;
}

/** The source that each line such as `[name]: source` gives, for the parser's `env`. */
export function definedSources(markdown: string): Map<string, string> {
  return new Map(
    Array.from(markdown.matchAll(DEFINITION), ([, name = '', source = '']) => [name.toLowerCase(), source]),
  );
}

export function readPictures(parser: MarkdownIt): void {
  parser.block.ruler.after('fence', 'svg', blockSvg, { alt: ['paragraph'] });
  parser.inline.ruler.after('image', 'loose_image', looseImage);
  parser.inline.ruler.after('image', 'image_by_rejected_name', imageByRejectedName);
  parser.inline.ruler.after('image', 'local_file', localFile);
  parser.inline.ruler.before('autolink', 'svg', inlineSvg);
}
