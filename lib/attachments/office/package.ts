import { posix } from 'node:path';
import type { Element } from 'domhandler';
import { findAll, textContent } from 'domutils';
import { unzipSync, zipSync } from 'fflate';
import { parseDocument } from 'htmlparser2';
import { Failure } from '../../platform/errors.ts';

const MAX_UNPACKED_BYTES = 100 * 2 ** 20;
/** Pictures, films and fonts, which have no text to give. */
const MEDIA = /\/(media|fonts|embeddings)\/|^(Pictures|Media)\//;

/** Changes a package before it is converted. The function that it returns then completes the Markdown. */
export type Amend = (parts: OfficePackage) => (markdown: string) => string;

/** The elements of a name, whatever their namespace prefix. */
export const named = (name: string, within: Element['children']): Element[] =>
  findAll((element) => element.name.slice(element.name.indexOf(':') + 1) === name, within);

/** Word, Excel and PowerPoint all keep their text in elements named `t`. */
export const textOf = (element: Element): string => named('t', element.children).map(textContent).join('');

/** A zip archive of parts, most of them XML. In Office Open XML, they name each other in relationships. */
export class OfficePackage {
  readonly #parts: Record<string, Uint8Array>;

  constructor(bytes: Buffer) {
    let unpacked = 0;
    this.#parts = unzipSync(bytes, {
      filter({ name, originalSize }) {
        if (MEDIA.test(name)) return false;
        unpacked += originalSize;
        if (unpacked <= MAX_UNPACKED_BYTES) return true;
        const limit = MAX_UNPACKED_BYTES / 2 ** 20;
        throw new Failure('too-large', `Unpacked, this document's text is over the limit of ${limit} MB.`);
      },
    });
  }

  /** The path of the document, workbook or presentation itself. */
  get main(): string {
    return this.related('', 'officeDocument')[0]?.path ?? '';
  }

  sizeOf(path: string): number {
    return this.#parts[path]?.length ?? 0;
  }

  text(path: string): string {
    return new TextDecoder().decode(this.#parts[path]);
  }

  elements(path: string, name: string): Element[] {
    return named(name, parseDocument(this.text(path), { xmlMode: true }).children);
  }

  /** The nodes at the start of a part that is too long to parse whole. */
  nodesBefore(path: string, end: string): Element['children'] {
    const [start = ''] = this.text(path).split(end, 1);
    return parseDocument(start, { xmlMode: true }).children;
  }

  /** The parts that a part refers to, by the last word of the relationship's type. */
  related(path: string, type: string): { id: string | undefined; target: string; path: string }[] {
    const folder = posix.dirname(path);
    return this.elements(posix.join(folder, '_rels', `${posix.basename(path)}.rels`), 'Relationship')
      .filter(({ attribs }) => attribs.Type?.endsWith(`/${type}`))
      .map(({ attribs: { Id: id, Target: target = '' } }) => ({
        id,
        target,
        path: posix.resolve('/', folder, target).slice(1),
      }));
  }

  /** Works on the XML as text, since a tree of a large sheet would not fit in memory. */
  rewrite(path: string, change: (xml: string) => string): void {
    const before = this.text(path);
    const after = change(before);
    if (after !== before) this.#parts[path] = Buffer.from(after);
  }

  toZip(): Uint8Array {
    return zipSync(this.#parts, { level: 0 });
  }
}
