import { Property } from '../schema.ts';
import type { Properties } from '../store/properties.ts';
import { attributes } from './markup.ts';

/** In a list's format this stands for the number, and the next character says how it is written. */
const NUMBER = '\ufffd';
const NUMBERINGS = ['decimal', 'upper-roman', 'lower-roman', 'upper-alpha', 'lower-alpha'];
const BULLETS: Record<string, string> = { '○': 'circle', o: 'circle', '§': 'square', '▪': 'square' };

/** OneNote has no lists, only paragraphs with a bullet or a number. This gathers those of one level into lists. */
export class ListWriter {
  #open: 'ol' | 'ul' | undefined;
  /** The last number given in each format. Numbering carries on past other paragraphs. */
  readonly #numbers = new Map<string, number>();
  /** The number that HTML would give the next item. */
  #implied = 1;

  /** Opens an item, and a list for it if need be. */
  startItem(item: Properties): string {
    // The first character is the length.
    const format = item.bytes(Property.listFormat)?.toString('utf16le', 2) ?? '';
    const numberAt = format.indexOf(NUMBER);
    const kind = numberAt < 0 ? 'ul' : 'ol';
    let html = '';
    if (kind !== this.#open) {
      html = `${this.close()}<${kind}>\n`;
      this.#open = kind;
      this.#implied = 1;
    }
    if (kind === 'ul') return `${html}<li${attributes({ style: styleOf(BULLETS[format[0] ?? '']) })}>`;

    const number = item.integer(Property.listRestart) ?? (this.#numbers.get(format) ?? 0) + 1;
    const value = number !== this.#implied && number;
    this.#numbers.set(format, number);
    this.#implied = number + 1;
    return `${html}<li${attributes({ value, style: styleOf(NUMBERINGS[format.charCodeAt(numberAt + 1)]) })}>`;
  }

  close(): string {
    const html = this.#open ? `</${this.#open}>\n` : '';
    this.#open = undefined;
    return html;
  }
}

const styleOf = (type: string | undefined) => type !== undefined && type !== 'decimal' && `list-style-type:${type}`;
