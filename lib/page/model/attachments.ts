import { type ChildNode, type Document, type Element, isTag } from 'domhandler';
import { bodyOf } from './parse.ts';
import { inReadingOrder } from './reading-order.ts';

export interface Attachment {
  /** As in the Markdown: `image-1`, `file-1`. */
  ref: string;
  kind: 'image' | 'file';
  name?: string;
  type?: string;
  url: string;
  fullUrl?: string;
  fullType?: string;
}

const present = <K extends string>(key: K, value: string | undefined) => (value ? { [key]: value } : {});

/** Every `img` and `object`, each kind numbered in reading order. */
export function attachmentsOf(document: Document): Map<Element, Attachment> {
  const attachments = new Map<Element, Attachment>();
  let images = 0;
  let files = 0;
  const visit = (node: ChildNode): void => {
    if (!isTag(node)) return;
    const { attribs } = node;
    if (node.name === 'img') {
      attachments.set(node, {
        ref: `image-${++images}`,
        kind: 'image',
        url: attribs.src ?? attribs['data-fullres-src'] ?? '',
        ...present('type', attribs['data-src-type']),
        ...present('fullUrl', attribs['data-fullres-src']),
        ...present('fullType', attribs['data-fullres-src-type']),
      });
    } else if (node.name === 'object') {
      attachments.set(node, {
        ref: `file-${++files}`,
        kind: 'file',
        url: attribs.data ?? '',
        ...present('name', attribs['data-attachment']),
        ...present('type', attribs.type),
      });
    }
    node.children.forEach(visit);
  };
  inReadingOrder(bodyOf(document)).forEach(visit);
  return attachments;
}
