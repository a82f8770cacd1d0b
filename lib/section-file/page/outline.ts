// An outline is a tree of elements. Each has one piece of content, perhaps a bullet or a number, and elements under it.

import { clamp } from '../../platform/numbers.ts';
import { Property, PX_PER_HALF_INCH, Type } from '../schema.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import { type EmbeddedFiles, imageSize } from './embedded.ts';
import type { Frame, PageInk } from './ink.ts';
import { ListWriter } from './lists.ts';
import { attributes, colorOf, css, DROPPED, px } from './markup.ts';
import { tagList } from './tags.ts';
import { type Paragraph, readParagraph } from './text.ts';
import type { Walk } from './walk.ts';

const INDENT = 36;
const LINE_PER_POINT = 1.63;
const LETTER_PER_POINT = 0.6;
const BLANK_LINE = 18;
const MAX_BLANK_LINES = 500;
const ATTACHMENT_HEIGHT = 72;
const CELL_PADDING = 5;

/** What all the outlines of one page add to. */
export interface PageParts {
  walk: Walk;
  ink: PageInk;
  embedded: EmbeddedFiles;
}

/** The column that content flows in, in px. Of its `left`, `margin` is what no list or cell accounts for. */
interface Column {
  left: number;
  width: number;
  margin: number;
}

function estimatedHeight({ text, points, spaceBefore, spaceAfter }: Paragraph, width: number): number {
  const lettersPerLine = Math.max(1, width / (points * LETTER_PER_POINT));
  const lines = text.split('\v').reduce((sum, line) => sum + (Math.ceil(line.length / lettersPerLine) || 1), 0);
  return spaceBefore + lines * points * LINE_PER_POINT + spaceAfter;
}

const points = (length: number): string => `${Number((length * 0.75).toFixed(1))}pt`;

/** A count in one byte, then floats. */
function columnWidths(table: Properties): number[] {
  const bytes = table.bytes(Property.columnWidths) ?? Buffer.alloc(1);
  const length = Math.max(0, (bytes.length - 1) >> 2);
  return Array.from({ length }, (_, index) => bytes.readFloatLE(1 + 4 * index) * PX_PER_HALF_INCH);
}

class OutlineWriter {
  readonly #parts: PageParts;
  /** About how far down the page the next content starts. The file does not say, and flowing ink needs a place. */
  #top: number;

  constructor(parts: PageParts, top: number) {
    this.#parts = parts;
    this.#top = top;
  }

  elements(parent: Properties, column: Column): string {
    const { walk } = this.#parts;
    const list = new ListWriter();
    const elements = parent.objects(Property.children);
    let html = elements.length < parent.slots(Property.children).length ? `${DROPPED}\n` : '';
    for (const element of walk.unseen(elements)) html += walk.deeper(() => this.#element(element, column, list));
    return html + list.close();
  }

  #element(element: SpaceObject, column: Column, list: ListWriter): string {
    const { type, properties } = element;
    const indented = (margin: number) => ({ left: column.left + INDENT, width: column.width - INDENT, margin });
    if (type === Type.outlineGroup) return list.close() + this.elements(properties, indented(column.margin + INDENT));
    if (type !== Type.element) return `${list.close()}${this.#content(element, column)}\n`;
    const item = properties.object(Property.listItem)?.properties;
    if (item) {
      const inItem = indented(0);
      return `${list.startItem(item)}${this.#contents(properties, inItem)}${this.elements(properties, inItem)}</li>\n`;
    }
    const own = list.close() + this.#contents(properties, column);
    return own + this.elements(properties, indented(column.margin + INDENT));
  }

  #contents(element: Properties, column: Column): string {
    const contents = element.objects(Property.content);
    if (contents.length < element.slots(Property.content).length) return `${DROPPED}\n`;
    const unseen = this.#parts.walk.unseen(contents);
    return unseen.map((content) => `${this.#content(content, column)}\n`).join('');
  }

  #content(content: SpaceObject, column: Column): string {
    const { embedded, ink } = this.#parts;
    const { properties } = content;
    switch (content.type) {
      case Type.text:
        return this.#paragraph(properties, column);
      case Type.table:
        return this.#table(properties, column);
      case Type.image:
        this.#top += imageSize(properties).height ?? 0;
        return embedded.imageHtml(properties);
      case Type.attachment:
        this.#top += ATTACHMENT_HEIGHT;
        return embedded.attachmentHtml(properties);
      case Type.inkContainer:
        return this.#room(ink.addBlock(content, { ...column, top: this.#top }));
      default:
        return DROPPED;
    }
  }

  /** Only blank lines make room in Graph's HTML. */
  #room(height: number): string {
    const lines = Math.round((this.#top + height) / BLANK_LINE) - Math.round(this.#top / BLANK_LINE);
    this.#top += height;
    return '<br />'.repeat(clamp(lines, 0, MAX_BLANK_LINES));
  }

  #paragraph(properties: Properties, column: Column): string {
    const paragraph = readParagraph(properties);
    const tags = tagList(properties);
    const inkHeight = this.#parts.ink.addInline(properties, { ...column, top: this.#top });
    if (!paragraph.text.trim() && !tags) return this.#room(inkHeight || BLANK_LINE);

    const textHeight = estimatedHeight(paragraph, column.width);
    this.#top += textHeight;
    const style = css({
      ...paragraph.style,
      'margin-top': points(paragraph.spaceBefore),
      'margin-bottom': points(paragraph.spaceAfter),
      'margin-left': column.margin > 0 && px(column.margin),
    });
    const { element, html } = paragraph;
    const below = this.#room(Math.max(0, inkHeight - textHeight));
    return `<${element}${attributes({ 'data-tag': tags, style })}>${html}</${element}>${below}`;
  }

  #table(table: Properties, column: Column): string {
    const { walk } = this.#parts;
    const border = table.flag(Property.hasBorders) ? '1px solid' : '0px';
    const widths = columnWidths(table);
    const rows = walk.unseen(table.objects(Property.children)).map((row) => {
      const top = this.#top + CELL_PADDING;
      let bottom = top;
      let left = column.left;
      const cells = walk.unseen(row.properties.objects(Property.children)).map(({ properties }, index) => {
        const width = widths[index] || undefined;
        this.#top = top;
        const html = this.elements(properties, { left, width: width ?? column.width, margin: 0 });
        bottom = Math.max(bottom, this.#top);
        left += (width ?? 0) + 2 * CELL_PADDING;
        const shading = colorOf(properties.integer(Property.shading));
        const style = css({ 'background-color': shading, width: px(width), border });
        return `<td${attributes({ style })}>${html}</td>`;
      });
      this.#top = bottom;
      return `<tr>${cells.join('\n')}</tr>\n`;
    });
    const style = css({ border, 'border-collapse': 'collapse', 'margin-left': column.margin > 0 && px(column.margin) });
    return `<table${attributes({ 'data-tag': tagList(table), style })}>\n${rows.join('')}</table>`;
  }
}

/** What goes inside an outline's `div`. */
export function outlineHtml(outline: Properties, frame: Frame, parts: PageParts): string {
  return new OutlineWriter(parts, frame.top).elements(outline, { left: frame.left, width: frame.width, margin: 0 });
}
