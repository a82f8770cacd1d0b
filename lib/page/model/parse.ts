import { type AnyNode, type Document, DomHandler, type Element, isComment, isTag, type ParentNode } from 'domhandler';
import { Parser } from 'htmlparser2';
import { Failure } from '../../platform/errors.ts';
import { decodeSoftBreaks, MAY_HOLD_SOFT_BREAK } from './soft-breaks.ts';
import { decodeSymbolFonts, MAY_NAME_SYMBOL_FONT } from './symbol-fonts.ts';

const MAX_DEPTH = 100;
/** `html`, `body` and the outline wrap all content, and the document itself is on the stack. */
const WRAPPERS = 4;

class DepthLimitedHandler extends DomHandler {
  override onopentag(name: string, attribs: Record<string, string>): void {
    if (this.tagStack.length >= MAX_DEPTH + WRAPPERS) {
      throw new Failure('too-large', `The content is nested more than ${MAX_DEPTH} levels deep, which is the limit.`);
    }
    super.onopentag(name, attribs);
  }
}

/** Parses a page, and turns OneNote's own ways of writing symbols and line breaks into the usual ones. */
export function parsePage(html: string): Document {
  if (/<!ENTITY\s/i.test(html)) throw new Failure('invalid', 'XML entity declarations are not accepted.');
  const handler = new DepthLimitedHandler();
  // Graph self-closes `object`, `iframe` and MathML elements; an HTML5 parser would put what follows inside them.
  new Parser(handler, { recognizeSelfClosing: true, recognizeCDATA: true }).end(html);
  // Few pages need either, and looking at the source is much faster than walking the document.
  if (MAY_NAME_SYMBOL_FONT.test(html)) decodeSymbolFonts(handler.root);
  if (MAY_HOLD_SOFT_BREAK.test(html)) decodeSoftBreaks(handler.root);
  return handler.root;
}

export const childNamed = (parent: ParentNode, name: string): Element | undefined =>
  parent.children.find((node): node is Element => isTag(node) && node.name === name);

/** The `body`, or what stands for it in a fragment. */
export function bodyOf(document: Document): ParentNode {
  const root = childNamed(document, 'html') ?? document;
  return childNamed(root, 'body') ?? root;
}

/** Elements whose text is not page content. */
export const UNSEEN = new Set(['head', 'title', 'script', 'style', 'template']);

export const isInkMarker = (node: AnyNode): boolean => isComment(node) && /InkNode is not supported/i.test(node.data);

/** Graph leaves a comment where it could not turn something into HTML. */
export const isDroppedMarker = (node: AnyNode): boolean =>
  isComment(node) && /^\s*(Processing \w+ failed|(?!InkNode)\w+ is not supported)/i.test(node.data);
