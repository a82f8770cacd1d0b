// Finds the pictures and files in new content, and refuses those with a source that cannot be sent.
import { type Element, isTag, Text } from 'domhandler';
import { textContent } from 'domutils';
import { Parser } from 'htmlparser2';
import { Failure } from '../../platform/errors.ts';
import { element, legalXml } from '../model/xhtml.ts';
import { isMediaSource, referenceIn } from './sources.ts';

const SHOWN_CHARACTERS = 80;
const HOW_TO_SEND =
  'Write a picture as <svg>…</svg> or as a data: address, or name one that is on a page: ![](PAGE_ID/image-1), [name](PAGE_ID/file-1). Start a web link with https://, and put a path that is only mentioned in `backticks`.';

const isWebAddress = (source: string): boolean => /^https?:\/\/\S/i.test(source);

export const svgAddress = (svg: string): string => `data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`;

export function cannotSend(source: string): Failure {
  const shown = JSON.stringify(source.slice(0, SHOWN_CHARACTERS).toWellFormed());
  const cause = source
    ? `${shown} is not a picture or file that can be sent: local files are never read, and no address is fetched.`
    : 'A picture or file has no source.';
  return new Failure('invalid', `Nothing was written. ${cause} ${HOW_TO_SEND}`);
}

/** Microsoft would download it, and a note can dictate the address, with secrets in it, to the model. */
function linkInstead(node: Element, address: string, label: string): Element {
  const link = element('a', { href: address }, [new Text(label || address)]);
  const standsAlone = !node.parent || !isTag(node.parent) || /^(div|body)$/.test(node.parent.name);
  return element(standsAlone ? 'p' : 'span', {}, [link]);
}

function sourceOf(node: Element): string {
  const { src, data, href } = node.attribs;
  const inner = node.children.filter(isTag).find(({ name }) => name === 'source');
  return (src ?? data ?? href ?? inner?.attribs.src ?? '').trim();
}

/** Whether an element shows a picture, a file or a recording, or links to the bytes of one. */
export function isMedia(node: Element): boolean {
  // A link to a web page in a `data:` address is a way to run a script, and no file to attach.
  if (node.name === 'a') return isMediaSource(sourceOf(node)) && !/^data:text\/html/i.test(sourceOf(node));
  return /^(img|object|embed|audio|video)$/.test(node.name);
}

/** The `img`, `object` or link that OneNote is sent for such an element. */
export function mediaElement(node: Element): Element {
  const source = sourceOf(node);
  const label = legalXml(node.attribs.alt ?? node.attribs['data-attachment'] ?? textContent(node)).trim();
  if (isWebAddress(source)) return linkInstead(node, source, label);
  if (!isMediaSource(source)) throw cannotSend(source);
  const ref = referenceIn(source)?.ref;
  const isPicture = ref
    ? ref.startsWith('image')
    : node.name === 'img' || (/^data:image\//i.test(source) && node.name !== 'a');
  if (isPicture) return element('img', label ? { src: source, alt: label } : { src: source });
  return element('object', { data: source, 'data-attachment': label || 'attachment' });
}

/** Turns each `<svg>` into an `<img>`. It is cut out as text, since parsing it as HTML would change its names' case. */
export function withSvgAsImages(html: string): string {
  if (!/<svg/i.test(html)) return html;
  let result = '';
  let copied = 0;
  let start = 0;
  let depth = 0;
  const parser: Parser = new Parser(
    {
      onopentag(name) {
        if (name === 'svg' && depth++ === 0) start = parser.startIndex;
      },
      onclosetag(name) {
        if (name !== 'svg' || --depth > 0) return;
        const end = parser.endIndex + 1;
        result += `${html.slice(copied, start)}<img src="${svgAddress(html.slice(start, end))}"/>`;
        copied = end;
      },
    },
    { recognizeSelfClosing: true, recognizeCDATA: true },
  );
  parser.end(html);
  return result + html.slice(copied);
}
