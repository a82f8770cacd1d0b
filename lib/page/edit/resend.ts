import { type ChildNode, type Element, isTag, isText, Text } from 'domhandler';
import { findAll } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { isDroppedMarker, isInkMarker } from '../model/parse.ts';
import { styleOf } from '../model/style.ts';
import { isBuiltIn, setTags, tagsOf } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import { holdsBlocks } from '../read/blocks.ts';
import { localName } from '../read/math.ts';
import { TIGHT } from '../write/build.ts';
import { isPointless, styled } from '../write/runs.ts';
import { isMediaSource, isPictureType } from '../write/sources.ts';

/** Any plain name, except the ids and resource addresses that Graph makes itself. */
const SENT_ATTRIBUTE = /^(?!id$|data-(fullres-)?src)[a-z][a-z\d-]*$/;

/** What Graph shows but cannot take back. */
function irreplaceable(node: ChildNode): string | undefined {
  if (isInkMarker(node)) return 'handwriting';
  if (isDroppedMarker(node)) return 'content that OneNote could not export';
  if (!isTag(node)) return undefined;
  if (localName(node) === 'math') return 'an equation';
  if (node.name === 'object' && !isMediaSource(node.attribs.data ?? '')) return 'an attached file';
  if (node.attribs['data-options']?.includes('printout')) return 'a printout';
  return tagsOf(node).every(isBuiltIn) ? undefined : 'a custom tag';
}

export const wouldLose = (what: string): Failure =>
  new Failure(
    'unsupported',
    `OneNote can only replace a whole paragraph, list item or table, and this one holds ${what}, which would be lost. Nothing was written. Change it in OneNote itself, or append a correction.`,
  );

/** Refuses to delete what no later edit could bring back. */
export function refuseToDiscard(node: ChildNode): void {
  const what = isTag(node) && node.name === 'img' ? 'an image' : irreplaceable(node);
  if (what) throw wouldLose(what);
  if (isTag(node)) node.children.forEach(refuseToDiscard);
}

const isLine = (node: ChildNode): boolean => (isText(node) ? /\S/.test(node.data) : isTag(node));
export const taggedSpans = (nodes: ChildNode[]): Element[] =>
  findAll(({ name, attribs }) => name === 'span' && 'data-tag' in attribs, nodes);

/** Graph writes tags on spans, but reads them only from a `p`, a heading, an image, or an `li` that is sent by itself. */
function placeTags(copy: Element, alone: boolean): void {
  const firstBlock = copy.children.findIndex(holdsBlocks);
  const text = firstBlock < 0 ? copy.children : copy.children.slice(0, firstBlock);
  const spans = taggedSpans(text);
  // Tags on several lines of one element have nowhere else to go.
  if (spans.length > 1 && text.some((node) => isTag(node) && node.name === 'br')) return;
  const tags = [copy, ...spans].flatMap(tagsOf);
  if (tags.length === 0) return;
  for (const span of spans) setTags(span, []);
  setTags(copy, []);
  const opening = copy.children[firstBlock];
  if (/^(p|h\d)$/.test(copy.name) || (alone && copy.name === 'li')) setTags(copy, tags);
  else if (!text.some(isLine) && opening && isTag(opening) && /^(p|h\d)$/.test(opening.name)) {
    setTags(opening, [...tags, ...tagsOf(opening)]);
  } else {
    const paragraph = element('p', styled(new Map(TIGHT)), text);
    setTags(paragraph, tags);
    setChildren(copy, [paragraph, ...copy.children.slice(text.length)]);
  }
}

const isUnstyled = (paragraph: Element): boolean =>
  [...styleOf(paragraph).keys()].every((name) => name.startsWith('margin'));

const unwrap = (span: Element, parent: Element): Element =>
  setChildren(
    parent,
    parent.children.flatMap((child) => (child === span ? span.children : [child])),
  );

/** OneNote collapses the spaces that it is sent, though not those that were typed. */
const withSpacesKept = (text: string): string =>
  /\S/.test(text)
    ? text.replace(/[ \t\r\n]{2,}/g, (space) => (/[^ ]/.test(space) ? space : ' '.padStart(space.length, '\u00a0')))
    : text;

/** The original of a picture, unless it is of a type that Graph does not take back. */
function bestSource({ attribs }: Element): string {
  const { src, 'data-fullres-src': original, 'data-fullres-src-type': type = 'image/png' } = attribs;
  return (isPictureType(type) ? (original ?? src) : (src ?? original)) ?? '';
}

/** A new item is bare text, like those that OneNote makes. */
function unwrapOnlyParagraph(item: Element): void {
  const [only, other] = item.children;
  if (!only || other || !isTag(only) || only.name !== 'p' || !isUnstyled(only)) return;
  setTags(item, [item, only].flatMap(tagsOf));
  setChildren(item, only.children);
}

/** Turns an element that Graph gave out into the input that makes the same element again. */
export function resend(node: ChildNode, alone = true): ChildNode[] {
  const what = irreplaceable(node);
  if (what) throw wouldLose(what);
  if (isText(node)) return [new Text(withSpacesKept(node.data))];
  if (!isTag(node)) return [];
  const kept = Object.entries(node.attribs).filter(([name]) => SENT_ATTRIBUTE.test(name));
  const children = node.children.flatMap((child) => resend(child, false));
  const copy = element(node.name, Object.fromEntries(kept), children);
  if (node.name === 'img') copy.attribs.src = bestSource(node);
  if (node.name === 'table') copy.attribs.border ??= /^(0|none|$)/.test(styleOf(node).get('border') ?? '') ? '0' : '1';
  if (!/^(p|h\d|li|td)$/.test(node.name)) return [copy];
  if (alone && node.name === 'li' && !node.attribs.id) unwrapOnlyParagraph(copy);
  placeTags(copy, alone);
  for (const span of findAll(isPointless, copy.children))
    if (span.parent && isTag(span.parent)) unwrap(span, span.parent);
  return [copy];
}
