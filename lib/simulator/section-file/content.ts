// A page's HTML as outlines, pictures and attachments.
import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import { findAll } from 'domutils';
import mime from 'mime';
import { bodyOf, parsePage } from '../../page/model/parse.ts';
import { pixels, positionOf, styleOf } from '../../page/model/style.ts';
import { type Tag, tagsOf } from '../../page/model/tags.ts';
import { Property, Type } from '../../section-file/schema.ts';
import type { Resource } from '../model.ts';
import { bytes, type FileObject, flag, length, many, object, one, text, word } from './objects.ts';
import { shadingOf, tagStates, textObject } from './text.ts';

export type ResourceAt = (url: string) => Resource | undefined;

const BLOCK = /^(p|h[1-6]|ul|ol|table|div|img|object|iframe)$/;
const NUMBERINGS = ['decimal', 'upper-roman', 'lower-roman', 'upper-alpha', 'lower-alpha'];

const isEmbedded = (node: ChildNode): boolean => isTag(node) && (node.name === 'img' || node.name === 'object');
const isBlank = (node: ChildNode): boolean => !isTag(node) && !(isText(node) && node.data.trim());
const childrenNamed = (parent: Element, name: RegExp): Element[] =>
  parent.children.filter(isTag).filter((child) => name.test(child.name));

const holding = (content: FileObject): FileObject => object(Type.element, { [Property.content]: many([content]) });

function listMarker(list: Element, item: Element): FileObject {
  const numbering = Math.max(0, NUMBERINGS.indexOf(styleOf(item).get('list-style-type') ?? ''));
  const format = list.name === 'ol' ? `\ufffd${String.fromCharCode(numbering)}.` : '•';
  const isFirst = list.name === 'ol' && list.children.find(isTag) === item;
  const restart = item.attribs.value ?? (isFirst ? (list.attribs.start ?? 1) : undefined);
  return object(Type.listItem, {
    [Property.listFormat]: bytes(Buffer.from(String.fromCharCode(format.length) + format, 'utf16le')),
    [Property.listRestart]: restart === undefined ? undefined : word(Number(restart)),
  });
}

class ContentWriter {
  readonly #resourceAt: ResourceAt;

  constructor(resourceAt: ResourceAt) {
    this.#resourceAt = resourceAt;
  }

  embedded(element: Element): FileObject {
    const { attribs } = element;
    const resource = this.#resourceAt(attribs.src ?? attribs.data ?? '');
    const file = resource && { bytes: resource.bytes, extension: `.${mime.getExtension(resource.type) ?? 'bin'}` };
    const tags = { [Property.tags]: tagStates(tagsOf(element)) };
    if (element.name === 'object') {
      return object(Type.attachment, {
        ...tags,
        [Property.attachmentName]: text(attribs['data-attachment'] ?? ''),
        [Property.attachmentData]: one({ ...object(Type.attachmentData), file }),
      });
    }
    return object(Type.image, {
      ...tags,
      // Graph's alt text is what OneNote read in the picture.
      [Property.text]: text(attribs.alt ?? ''),
      [Property.width]: length(pixels(attribs.width)),
      [Property.height]: length(pixels(attribs.height)),
      [Property.imageData]: one({ ...object(Type.imageData), file }),
    });
  }

  /** Outline elements for a run of HTML. `tags` go to the first paragraph. */
  elements(nodes: ChildNode[], tags: Tag[] = []): FileObject[] {
    const elements: FileObject[] = [];
    const takeTags = () => (elements.length === 0 ? tags : []);
    let inline: ChildNode[] = [];
    const flush = () => {
      if (!inline.every(isBlank)) elements.push(holding(textObject(inline, undefined, takeTags())));
      inline = [];
    };
    for (const node of nodes) {
      const isBlankLine = isTag(node) && node.name === 'br' && inline.every(isBlank);
      if (isTag(node) && (isBlankLine || BLOCK.test(node.name))) {
        flush();
        for (const element of this.#block(node, takeTags())) elements.push(element);
      } else inline.push(node);
    }
    flush();
    return elements;
  }

  #block(node: Element, tags: Tag[]): FileObject[] {
    if (node.name === 'div') return this.elements(node.children, tags);
    if (node.name === 'table') return [holding(this.#table(node))];
    if (isEmbedded(node)) return [holding(this.embedded(node))];
    if (node.name === 'ul' || node.name === 'ol') return childrenNamed(node, /^li$/).map((li) => this.#item(node, li));
    const embedded = findAll(isEmbedded, node.children).map((element) => this.embedded(element));
    return [textObject(node.children, node, tags), ...embedded].map(holding);
  }

  #item(list: Element, item: Element): FileObject {
    const [first = holding(textObject([])), ...rest] = this.elements(item.children, tagsOf(item));
    first.properties[Property.listItem] = many([listMarker(list, item)]);
    first.properties[Property.children] = many(rest);
    return first;
  }

  #table(table: Element): FileObject {
    const groups = [table, ...childrenNamed(table, /^t(head|body)$/)];
    const rows = groups.flatMap((group) => childrenNamed(group, /^tr$/));
    const cell = (element: Element) =>
      object(Type.cell, {
        [Property.children]: many(this.elements(element.children)),
        [Property.shading]: shadingOf(element),
      });
    const row = (element: Element) =>
      object(Type.row, { [Property.children]: many(childrenNamed(element, /^t[dh]$/).map(cell)) });
    return object(Type.table, {
      [Property.children]: many(rows.map(row)),
      [Property.hasBorders]: flag(!styleOf(table).get('border')?.startsWith('0')),
    });
  }
}

/** The page's own children, each with its place. */
export function pageChildren(html: string, resourceAt: ResourceAt): FileObject[] {
  const writer = new ContentWriter(resourceAt);
  const outline = (element: Element) =>
    object(Type.outline, {
      [Property.children]: many(writer.elements([element])),
      [Property.width]: length(pixels(styleOf(element).get('width'))),
    });
  const elements = bodyOf(parsePage(html)).children.filter(isTag);
  return elements.map((element) => {
    const child = isEmbedded(element) ? writer.embedded(element) : outline(element);
    const { left, top } = positionOf(element) ?? { left: 48, top: 115 };
    Object.assign(child.properties, { [Property.left]: length(left), [Property.top]: length(top) });
    return child;
  });
}
