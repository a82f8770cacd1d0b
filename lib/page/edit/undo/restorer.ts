// Takes pieces off today's page and puts earlier ones back, as PATCH commands.
import { type ChildNode, cloneNode, type Document, type Element, isTag } from 'domhandler';
import { find, removeElement } from 'domutils';
import { Failure } from '../../../platform/errors.ts';
import { isInkMarker } from '../../model/parse.ts';
import type { PatchCommand } from '../../model/patch.ts';
import { setTags } from '../../model/tags.ts';
import { setChildren, toXhtml } from '../../model/xhtml.ts';
import { keptSource } from '../../write/sources.ts';
import { PageChanges } from '../changes.ts';
import { resend, wouldLose } from '../resend.ts';
import { isLayout, targetOf } from '../targets.ts';
import { copyOfNodes, elementOf, mediaUnder, type Piece, parentOf } from './pieces.ts';

/** The address that a picture or file is downloaded from in order to be sent again. */
function addressOf(media: Element): string {
  if (media.name === 'object') return media.attribs.data ?? '';
  return resend(media).find(isTag)?.attribs.src ?? '';
}

const isTextBlock = (node: Element | undefined): node is Element => !!node && /^(p|h\d)$/.test(node.name);

export class Restorer {
  /** The pictures and files that leave the page, as HTML. */
  readonly removedMedia: string[] = [];
  readonly #changes: PageChanges;
  readonly #keptUrls: string[];
  readonly #liveUrls: Set<string | undefined>;
  /** These add to outlines that have no element to insert beside. */
  readonly #extensions: PatchCommand[] = [];

  /** @param keptUrls The earlier addresses of the pictures and files whose bytes were kept. */
  constructor(document: Document, keptUrls: string[]) {
    this.#changes = new PageChanges(document);
    this.#keptUrls = keptUrls;
    const media = mediaUnder(document.children);
    this.#liveUrls = new Set(media.flatMap(({ attribs }) => [attribs.src, attribs['data-fullres-src']]));
  }

  remove(piece: Piece): void {
    this.#noteLeaving(piece);
    const parent = parentOf(piece);
    for (const node of piece.nodes) {
      if (piece.isBare || !isTag(node)) removeElement(node);
      else this.#takeOut(node);
    }
    if (piece.isBare && parent) this.#changes.touch(parent);
  }

  replace(piece: Piece, earlier: Piece): void {
    const target = elementOf(piece);
    if (isTextBlock(target) && isTextBlock(elementOf(earlier))) {
      this.#overwrite(piece, target, earlier);
      return;
    }
    this.insertBeside(piece, 'after', [earlier]);
    this.remove(piece);
  }

  /** Gives an item or a cell its earlier attributes. */
  restoreLook(piece: Piece, earlier: Piece): void {
    const target = elementOf(piece);
    if (!target) return;
    for (const name of ['style', 'value', 'type']) {
      const value = elementOf(earlier)?.attribs[name];
      if (value === undefined) delete target.attribs[name];
      else target.attribs[name] = value;
    }
    this.#changes.touch(target);
  }

  insertBeside(neighbour: Piece, side: 'before' | 'after', earlier: Piece[]): void {
    const node = side === 'before' ? neighbour.nodes[0] : neighbour.nodes.at(-1);
    const parent = parentOf(neighbour);
    if (!node || !parent) throw cannotPlace();
    const index = parent.children.indexOf(node) + (side === 'after' ? 1 : 0);
    const beyond = side === 'before' ? parent.children.slice(0, index) : parent.children.slice(index);
    // Some elements, such as a video, are no target. At its edge the outline itself is one.
    const needsOutline = parent.name === 'div' && !targetOf(node) && beyond.every(isLayout);
    if (needsOutline) this.extend(parent, side === 'before' ? 'prepend' : 'append', earlier);
    else this.#insertAt(parent, index, earlier);
  }

  /** Adds to the start or end of an outline, or of a page that has none. */
  extend(outline: Element | undefined, action: 'append' | 'prepend', earlier: Piece[]): void {
    const content = toXhtml(earlier.flatMap((piece) => this.#copyOf(piece)).flatMap((node) => resend(node)));
    if (content) this.#extensions.push({ target: outline?.attribs.id ?? 'body', action, content });
  }

  /** For a list, item or cell that has no pieces in it. */
  fill(container: Piece, earlier: Piece[]): void {
    const parent = elementOf(container);
    if (!parent) throw cannotPlace();
    // An empty cell holds a line break.
    const rest = parent.children.filter((child) => !isTag(child) || child.name !== 'br');
    this.#insertAt(setChildren(parent, rest), 0, earlier);
  }

  finish(): PatchCommand[] {
    return [...this.#changes.finish(), ...this.#extensions];
  }

  /** An edit may not delete a picture or file. An undo keeps their bytes, so it deletes them as it would a paragraph. */
  #takeOut(node: Element): void {
    if (/^(img|object)$/.test(node.name)) node.name = 'p';
    this.#changes.takeOut(node);
  }

  #insertAt(parent: Element, index: number, earlier: Piece[]): void {
    const copies = earlier.map((piece) => ({ piece, nodes: this.#copyOf(piece) }));
    setChildren(parent, parent.children.toSpliced(index, 0, ...copies.flatMap(({ nodes }) => nodes)));
    for (const { piece, nodes } of copies) {
      if (piece.isBare) this.#changes.touch(parent);
      else for (const node of nodes.filter(isTag)) this.#changes.added(node);
    }
  }

  #overwrite(piece: Piece, target: Element, earlier: Piece): void {
    this.#noteLeaving(piece);
    const [copy] = this.#copyOf(earlier).filter(isTag);
    if (!copy) return;
    const { id } = target.attribs;
    target.name = copy.name;
    target.attribs = id ? { ...copy.attribs, id } : copy.attribs;
    setChildren(target, copy.children);
    this.#changes.touch(target);
  }

  #noteLeaving({ nodes, taggedItem }: Piece): void {
    if (taggedItem) {
      setTags(taggedItem, []);
      this.#changes.touch(taggedItem);
    }
    if (find(isInkMarker, nodes, true, 1).length > 0) throw wouldLose('handwriting');
    for (const media of mediaUnder(nodes)) {
      const copy = cloneNode(media);
      copy.attribs = { [media.name === 'img' ? 'src' : 'data']: addressOf(media) };
      this.removedMedia.push(toXhtml([copy]));
    }
  }

  /** With a source for the bytes of each picture and file. */
  #copyOf(piece: Piece): ChildNode[] {
    const copies = copyOfNodes(piece);
    for (const media of mediaUnder(copies)) this.#pointAtBytes(media);
    return copies;
  }

  #pointAtBytes(media: Element): void {
    const url = addressOf(media);
    const index = this.#keptUrls.indexOf(url);
    if (index < 0 && this.#liveUrls.has(url)) return;
    if (index < 0) {
      throw new Failure(
        'unsupported',
        'Nothing was written: undoing this needs a picture or file that is no longer on the page, and its bytes were not kept.',
      );
    }
    delete media.attribs['data-fullres-src'];
    media.attribs[media.name === 'img' ? 'src' : 'data'] = keptSource(index);
  }
}

const cannotPlace = (): Failure =>
  new Failure(
    'unsupported',
    "Nothing was written: Microsoft's API has no way to put the earlier text back in its place.",
  );
