import type { Element } from 'domhandler';
import type { Account } from '../account.ts';
import type { Resource } from '../model.ts';
import { attributes } from './inline.ts';
import { STORED_RESOURCE } from './output.ts';

// Stands for a picture that OneNote would have downloaded: the simulator fetches nothing.
const GREY_PIXEL = 'data:image/gif;base64,R0lGODlhAQABAIAAAMzMzAAAACwAAAAAAQABAAACAkQBADs=';

const PICTURE_TYPES = /^image\/(png|jpeg|gif|bmp|tiff)$/;

interface MediaOptions {
  /** A new page downloads pictures from the web. Only an update takes them as `data:` addresses. */
  purpose: 'create' | 'update';
  /** The request's other parts, which `name:` addresses refer to. */
  files: Map<string, Resource>;
  /** Attributes that the element keeps. */
  common: string;
}

function uploadedFile(source: string, files: Map<string, Resource>): Resource | undefined {
  if (source.startsWith('name:')) return files.get(source.slice('name:'.length));
  const [, type, data] = /^data:([^;,]+);base64,(.*)$/s.exec(source) ?? [];
  return type && data ? { bytes: Buffer.from(data, 'base64'), type } : undefined;
}

function resourceAt(account: Account, source: string, { files }: MediaOptions) {
  const file = uploadedFile(source, files);
  if (file?.bytes.length === 0) return undefined;
  const lagMs = account.quirks.resourceLagMs;
  const url = account.stored(file ? account.addResource(file.bytes, file.type, { lagMs }) : source);
  const [match] = url.matchAll(STORED_RESOURCE);
  const resource = account.state.resources.get(match?.[1] ?? '');
  return resource && { url, type: resource.type };
}

/** A submitted img, object or iframe as OneNote returns it, self-closed; nothing if its bytes cannot be had. */
export function mediaHtml(element: Element, account: Account, options: MediaOptions): string {
  const { name, attribs } = element;
  const size = { width: attribs.width, height: attribs.height };
  const write = (values: Record<string, string | undefined>) => `<${name}${attributes(values)}${options.common} />`;
  if (name === 'iframe') {
    const source = attribs['data-original-src'];
    return source ? write({ ...size, 'data-original-src': source, src: source }) : '';
  }
  const source = attribs.src ?? attribs.data ?? '';
  const upload = uploadedFile(source, options.files);
  const isDocumented = !source.startsWith('data:') || (name === 'img' && options.purpose === 'update');
  if (!isDocumented || (name === 'img' && upload && !PICTURE_TYPES.test(upload.type))) return '';
  let resource = resourceAt(account, source, options);
  if (!resource && name === 'img' && options.purpose === 'create' && /^https?:/.test(source)) {
    account.downloads.push(source);
    resource = resourceAt(account, GREY_PIXEL, options);
  }
  if (!resource) return '';
  const { url, type } = resource;
  return name === 'object'
    ? write({ 'data-attachment': attribs['data-attachment'], type: attribs.type ?? type, data: url })
    : write({
        alt: attribs.alt,
        ...size,
        src: url,
        'data-src-type': type,
        'data-fullres-src': url,
        'data-fullres-src-type': type,
      });
}
