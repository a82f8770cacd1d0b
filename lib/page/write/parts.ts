// Puts the bytes of a write's pictures and files into its request, within Graph's limits. The HTML here is our own
// XHTML, in which `<` and `>` stand only around tags.
import { type Element, isTag } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { attachmentsOf } from '../model/attachments.ts';
import { parsePage } from '../model/parse.ts';
import { MAX_REQUEST_BYTES, type Part, type PatchCommand } from '../model/patch.ts';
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
  const count = (html: string): number => html.match(/<img\s/g)?.length ?? 0;
  const added = count(contents.join(''));
  if (added === 0 || count(pageHtml) + added <= MAX_PICTURES_ON_PAGE) return;
  throw new Failure(
    'too-large',
    `Nothing was written. OneNote's API takes at most ${MAX_PICTURES_ON_PAGE} pictures on a page. Use another page.`,
  );
}

type Uploads = ReadonlyMap<string, Upload>;

/** Files come first, since they can travel in no other way. */
function partsFor(contents: string[], uploads: Uploads): Map<string, Part> {
  const media = mediaIn(contents);
  const files = media.filter(({ isPicture }) => !isPicture);
  if (files.length > MAX_FILE_PARTS) throw tooManyParts(files.length, 'files', 'Send them in several appends.');
  const sources = new Set([...files, ...media].map(({ source }) => source));
  const parts = new Map<string, Part>();
  for (const source of [...sources].slice(0, MAX_FILE_PARTS)) {
    const { type, bytes } = uploadFor(source, uploads);
    parts.set(source, { name: `part${parts.size + 1}`, type, bytes });
  }
  return parts;
}

function uploadFor(source: string, uploads: Uploads): Upload {
  const upload = uploads.get(source);
  if (!upload) throw new Error('A picture or file has no bytes.');
  return upload;
}

function pointedAt(parts: Map<string, Part>, content: string, uploads: Uploads): string {
  return content.replace(MEDIA_TAG, (tag) => {
    const node = elementOf(tag);
    if (!node) return tag;
    const upload = uploadFor(sourceOf(node), uploads);
    const part = parts.get(sourceOf(node));
    const address = part ? `name:${part.name}` : `data:${upload.type};base64,${upload.bytes.toString('base64')}`;
    return tagFor(node, upload, address);
  });
}

function refuseOversizedRequest(text: string, parts: Map<string, Part>): void {
  const partBytes = parts.values().reduce((sum, { bytes }) => sum + bytes.length + PART_OVERHEAD_BYTES, 0);
  if (Buffer.byteLength(text) + PART_OVERHEAD_BYTES + partBytes <= MAX_REQUEST_BYTES) return;
  throw new Failure(
    'too-large',
    'Nothing was written. With its pictures and files this is over 4 MB, the most that OneNote takes in one write. Send fewer at a time.',
  );
}

/** A new page's HTML, with each picture and file pointing at a part. */
export function documentWithParts(composed: string, uploads: Uploads): { document: string; parts: Part[] } {
  const count = composed.match(MEDIA_TAG)?.length ?? 0;
  if (count > MAX_FILE_PARTS) {
    throw tooManyParts(count, 'pictures and files', 'Create the page with fewer, and append the rest.');
  }
  const parts = partsFor([composed], uploads);
  const document = pointedAt(parts, composed, uploads);
  refuseOversizedRequest(document, parts);
  return { document, parts: [...parts.values()] };
}

/** The same for an update, which Graph also lets hold pictures as `data:` addresses. Those without a part travel so. */
export function commandsWithParts(
  planned: PatchCommand[],
  uploads: Uploads,
  pageHtml: string,
): { commands: PatchCommand[]; parts: Part[] } {
  const contents = planned.map(({ content }) => content);
  refuseTooManyPictures(contents, pageHtml);
  const parts = partsFor(contents, uploads);
  const commands = planned.map((command) => ({ ...command, content: pointedAt(parts, command.content, uploads) }));
  refuseOversizedRequest(JSON.stringify(commands), parts);
  return { commands, parts: [...parts.values()] };
}
