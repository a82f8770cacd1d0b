import { MIMEType } from 'node:util';
import { type MultipartPart, parseMultipart } from '@remix-run/multipart-parser';
import { GraphError, type Incoming } from '../http.ts';
import type { Resource } from '../model.ts';

/** The documented limit, which counts the main part. */
const MAX_PARTS = 6;

const wrongType = () => new GraphError(415, 20131, 'Wrong Content-Type.');

export function textOf(request: Incoming, type: RegExp): string {
  if (!type.test(String(request.headers['content-type']))) throw wrongType();
  return request.body.toString();
}

function partsOf(request: Incoming): MultipartPart[] {
  try {
    const boundary = new MIMEType(String(request.headers['content-type'])).params.get('boundary') ?? '';
    return [...parseMultipart(request.body, { boundary, maxFileSize: Infinity })];
  } catch {
    throw new GraphError(400, 20002, 'The multipart body is malformed.');
  }
}

/** A write's text, sent alone or as the part named `mainPart`, and the files beside it by their parts' names. */
export function uploadOf(request: Incoming, mainPart: string, type: RegExp) {
  const files = new Map<string, Resource>();
  const isMultipart = /^multipart\/form-data/i.test(String(request.headers['content-type']));
  if (!isMultipart) return { text: textOf(request, type), files };

  const parts = partsOf(request);
  if (parts.length > MAX_PARTS) throw new GraphError(400, 20008, 'The request has too many parts.');
  const main = parts.find((part) => part.name === mainPart);
  if (!main) throw new GraphError(400, 20001, `The request has no part named ${mainPart}.`);
  if (!type.test(main.mediaType ?? '')) throw wrongType();
  for (const part of parts) {
    if (part !== main) files.set(part.name ?? '', { bytes: Buffer.from(part.bytes), type: part.mediaType ?? '' });
  }
  return { text: main.text, files };
}
