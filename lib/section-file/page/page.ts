// One page's objects as Graph's HTML.
import { escapeXml } from '../../page/model/xhtml.ts';
import { Property, Type } from '../schema.ts';
import type { Id } from '../store/ids.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import { EmbeddedFiles } from './embedded.ts';
import { type Frame, inlineInk, PageInk } from './ink.ts';
import { attributes, css, DROPPED, lengthOf, px } from './markup.ts';
import { outlineHtml, type PageParts } from './outline.ts';
import { readParagraph } from './text.ts';
import { Walk } from './walk.ts';

const USUAL_WIDTH = 624;
const USUAL_MARGINS = { left: 48, top: 19 };

/** The paragraphs of the title itself, without the date and time under it. */
function titleParagraphs(page: Properties): Properties[] {
  const under = (parents: SpaceObject[], property: number) =>
    [...new Set(parents)].flatMap(({ properties }) => properties.objects(property));
  const outlines = under(page.objects(Property.titleNodes), Property.children);
  const titles = outlines.filter(({ properties }) => !properties.flag(Property.isTitleDate)).slice(0, 1);
  const contents = new Set(under(under(titles, Property.children), Property.content));
  return [...contents].filter(({ type }) => type === Type.text).map(({ properties }) => properties);
}

/** The cached title is what OneNote lists: its reading of a handwritten title, or an untitled page's first line. */
export function titleOf(page: Properties, cached: string): string {
  const paragraphs = titleParagraphs(page);
  const isHandwritten = paragraphs.some((paragraph) => inlineInk(paragraph).length > 0);
  const typed = paragraphs.map((paragraph) => readParagraph(paragraph).text).join(' ');
  const title = isHandwritten || !typed.trim() ? cached || typed : typed;
  return title.replace(/[\p{Cc}\ufffc]+/gu, ' ').trim();
}

function frameOf(properties: Properties): Frame {
  return {
    left: lengthOf(properties, Property.left) ?? 0,
    top: lengthOf(properties, Property.top) ?? 0,
    width: lengthOf(properties, Property.width) || USUAL_WIDTH,
  };
}

function placedHtml(object: SpaceObject, parts: PageParts): string {
  if (object.type === Type.inkContainer) {
    parts.ink.add(object);
    return '';
  }
  const { type, properties } = object;
  const frame = frameOf(properties);
  const position = { position: 'absolute', left: px(frame.left), top: px(frame.top) };
  if (type === Type.image) return `${parts.embedded.imageHtml(properties, css(position))}\n`;
  if (type === Type.attachment) return `${parts.embedded.attachmentHtml(properties, css(position))}\n`;
  const content = type === Type.outline ? outlineHtml(properties, frame, parts) : DROPPED;
  return `<div${attributes({ style: css({ ...position, width: px(frame.width) }) })}>\n${content}</div>\n`;
}

function addTitleInk(page: Properties, ink: PageInk): void {
  const left = lengthOf(page, Property.marginLeft) ?? USUAL_MARGINS.left;
  let top = lengthOf(page, Property.marginTop) ?? USUAL_MARGINS.top;
  for (const paragraph of titleParagraphs(page)) top += ink.addInline(paragraph, { left, top, width: Infinity });
}

export function translatePage(page: Properties, head: { title: string; created?: string }, urlOf: (id: Id) => string) {
  const parts = { walk: new Walk(), ink: new PageInk(), embedded: new EmbeddedFiles(urlOf) };
  addTitleInk(page, parts.ink);
  const children = page.objects(Property.children);
  const body = parts.walk.unseen(children).map((child) => placedHtml(child, parts));
  if (children.length < page.slots(Property.children).length) body.push(`${DROPPED}\n`);
  if (!parts.ink.isEmpty) body.push('<!-- InkNode is not supported -->\n');
  const html = `<html>
<head>
<title>${escapeXml(head.title)}</title>
<meta${attributes({ name: 'created', content: head.created })} />
</head>
<body data-absolute-enabled="true" style="font-family:Calibri;font-size:11pt">
${body.join('')}</body>
</html>
`;
  return { html, ink: parts.ink, files: parts.embedded.files };
}
