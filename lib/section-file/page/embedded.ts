// Pictures and attachments. Their bytes stay in the file: a page only says where they are.
import mime from 'mime';
import { Property } from '../schema.ts';
import type { Range } from '../store/bytes.ts';
import type { Id } from '../store/ids.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import { attributes, DROPPED, lengthOf } from './markup.ts';
import { tagList } from './tags.ts';

export interface EmbeddedFile extends Range {
  /** The address that the page's HTML gives it. */
  url: string;
  type: string;
}

const UNKNOWN_TYPE = 'application/octet-stream';

/** Alt text often repeats what OneNote read in the picture, but either can be missing. */
function description(image: Properties): string {
  const tidy = (text = '') => text.replace(/\r\n?|\v/g, '\n').trim();
  const altText = tidy(image.text(Property.altText));
  const recognised = tidy(image.text(Property.text));
  const squeezed = (text: string) => text.replace(/\s+/g, '');
  return squeezed(altText).includes(squeezed(recognised)) ? altText : `${altText}\n${recognised}`.trim();
}

export function imageSize(image: Properties): { width: number | undefined; height: number | undefined } {
  const side = (shown: number, natural: number) =>
    Math.round(lengthOf(image, shown) || lengthOf(image, natural) || 0) || undefined;
  return { width: side(Property.width, Property.imageWidth), height: side(Property.height, Property.imageHeight) };
}

export class EmbeddedFiles {
  readonly files: EmbeddedFile[] = [];
  readonly #urlOf: (id: Id) => string;

  constructor(urlOf: (id: Id) => string) {
    this.#urlOf = urlOf;
  }

  imageHtml(image: Properties, style?: string): string {
    // A printout's own data is an XPS document, with a picture of it beside it.
    const file = this.#add(image.object(Property.webImageData)) ?? this.#add(image.object(Property.imageData));
    const alt = description(image);
    if (!file && !alt) return DROPPED;
    const source = { src: file?.url, 'data-src-type': file?.type };
    const html = `<img${attributes({ 'data-tag': tagList(image), alt, ...imageSize(image), ...source, style })} />`;
    const href = !style && image.text(Property.url);
    return href ? `<a${attributes({ href })}>${html}</a>` : html;
  }

  attachmentHtml(attachment: Properties, style?: string): string {
    const name = attachment.text(Property.attachmentName);
    const file = this.#add(attachment.object(Property.attachmentData), name);
    const source = { 'data-attachment': name, type: file?.type, data: file?.url };
    return `<object${attributes({ 'data-tag': tagList(attachment), ...source, style })} />`;
  }

  #add(data: SpaceObject | undefined, name?: string): EmbeddedFile | undefined {
    const range = data?.file;
    if (!data || !range) return undefined;
    const extension = data.extension ?? data.properties.text(Property.extension);
    const type = mime.getType(name ?? '') ?? mime.getType(extension ?? '') ?? UNKNOWN_TYPE;
    const file = { ...range, url: this.#urlOf(data.id), type };
    this.files.push(file);
    return file;
  }
}
