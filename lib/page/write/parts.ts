// Puts the bytes of a write's pictures and files into its request, within Graph's limits. The HTML here is our own
// XHTML, in which `<` and `>` stand only around tags.
import { type Element, isTag } from 'domhandler';
import { findAll } from 'domutils';
import { Failure } from '../../platform/errors.ts';
import { attachmentsOf } from '../model/attachments.ts';
import { parsePage } from '../model/parse.ts';
import { MAX_REQUEST_BYTES, type Part } from '../model/patch.ts';
import { toXhtml } from '../model/xhtml.ts';

/** Graph documents six parts to a request, and one is the text. */
const MAX_FILE_PARTS = 5;
const MAX_PICTURES_ON_PAGE = 150;
/** Room for a part's headers and boundary. */
const PART_OVERHEAD_BYTES = 200;
const MEDIA_TAG = /<(?:img|object) [^<>]*>/g;

/** The bytes for one source. */
export interface Upload {
  bytes: Buffer;
  type: string;
  /** A file's name. */
  name?: string | undefined;
  /** The size at which to show a picture, in px, unless the HTML gives one. */
  width?: number | undefined;
  height?: number | undefined;
}

const elementOf = (tag: string): Element | undefined => parsePage(tag).children.find(isTag);
const sourceOf = ({ attribs }: Element): string => attribs.src ?? attribs.data ?? '';

/** The source of each picture and file in `contents`, once. */
export function mediaIn(contents: string[]): { source: string; isPicture: boolean }[] {
  const tags = contents.flatMap((content) => content.match(MEDIA_TAG) ?? []);
  const elements = tags.flatMap((tag) => elementOf(tag) ?? []);
  const media = elements.map((node) => ({ source: sourceOf(node), isPicture: node.name === 'img' }));
  return [...new Map(media.map((each) => [`${each.isPicture} ${each.source}`, each])).values()];
}

/** A page's attachments, each with the size at which it is shown. */
export function attachmentsToCarry(html: string) {
  return [...attachmentsOf(parsePage(html))].map(([{ attribs }, attachment]) => ({
    attachment,
    width: Number(attribs.width) || undefined,
    height: Number(attribs.height) || undefined,
  }));
}

function setSize({ attribs }: Element, { width, height }: Upload): void {
  if (!width || !height || (attribs.width && attribs.height)) return;
  const scale = Number(attribs.width) / width || Number(attribs.height) / height || 1;
  attribs.width = String(Math.round(width * scale));
  attribs.height = String(Math.round(height * scale));
}

function tagFor(node: Element, upload: Upload, address: string): string {
  if (node.name === 'img') {
    node.attribs.src = address;
    setSize(node, upload);
    return toXhtml([node]);
  }
  const name = upload.name ?? node.attribs['data-attachment'] ?? '';
  Object.assign(node.attribs, { data: address, type: upload.type, 'data-attachment': name });
  return toXhtml([node]).replace('</object>', '');
}

function tooManyParts(count: number, what: string, advice: string): Failure {
  const limit = `OneNote takes ${MAX_FILE_PARTS} in one request`;
  return new Failure('too-large', `Nothing was written. This has ${count} ${what}, and ${limit}. ${advice}`);
}

function refuseTooManyPictures(contents: string[], pageHtml: string): void {
  const count = (html: string): number => findAll(({ name }) => name === 'img', parsePage(html).children).length;
  if (count(pageHtml) + count(contents.join('')) <= MAX_PICTURES_ON_PAGE) return;
  throw new Failure(
    'too-large',
    `Nothing was written. OneNote's API takes at most ${MAX_PICTURES_ON_PAGE} pictures on a page. Use another page.`,
  );
}

/**
 * Points each picture and file at a part. An update, unlike a new page, may also hold pictures as `data:` addresses,
 * which is how those travel that get no part.
 *
 * @param pageHtml The page that is updated, or undefined for a new one.
 */
export function withParts(
  contents: string[],
  uploads: ReadonlyMap<string, Upload>,
  pageHtml: string | undefined,
): { contents: string[]; parts: Part[] } {
  const media = mediaIn(contents);
  const files = media.filter(({ isPicture }) => !isPicture);
  const pictures = media.filter(({ isPicture }) => isPicture);
  if (files.length > MAX_FILE_PARTS) throw tooManyParts(files.length, 'files', 'Send them in several appends.');
  if (pageHtml === undefined && media.length > MAX_FILE_PARTS) {
    throw tooManyParts(media.length, 'pictures and files', 'Create the page with fewer, and append the rest.');
  }
  if (pictures.length > 0) refuseTooManyPictures(contents, pageHtml ?? '');

  const parts = new Map<string, Part>();
  for (const { source } of [...files, ...pictures].slice(0, MAX_FILE_PARTS)) {
    const upload = uploads.get(source);
    if (upload && !parts.has(source))
      parts.set(source, { name: `part${parts.size + 1}`, type: upload.type, bytes: upload.bytes });
  }
  const rewritten = (tag: string): string => {
    const node = elementOf(tag);
    const upload = node && uploads.get(sourceOf(node));
    if (!node || !upload) throw new Error('A picture or file has no bytes.');
    const part = parts.get(sourceOf(node));
    return tagFor(
      node,
      upload,
      part ? `name:${part.name}` : `data:${upload.type};base64,${upload.bytes.toString('base64')}`,
    );
  };
  const packed = {
    contents: contents.map((content) => content.replace(MEDIA_TAG, rewritten)),
    parts: [...parts.values()],
  };

  const partBytes = packed.parts.reduce((sum, { bytes }) => sum + bytes.length + PART_OVERHEAD_BYTES, 0);
  if (partBytes + Buffer.byteLength(JSON.stringify(packed.contents)) > MAX_REQUEST_BYTES) {
    throw new Failure(
      'too-large',
      'Nothing was written. With its pictures and files this is over 4 MB, the most that OneNote takes in one write. Send fewer at a time.',
    );
  }
  return packed;
}
