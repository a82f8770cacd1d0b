import { XMLParser, XMLValidator } from 'fast-xml-parser';

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  children: Element[];
  /** A `trace` element stands for a batch of like traces, and has one text for each. */
  texts: string[];
}

/** fast-xml-parser's ordered form: one key names the element and holds its children. */
type OrderedNode = { ':@'?: Element['attributes']; '#text'?: string } & Record<string, OrderedNode[]>;

const MAX_DEPTH = 100;
/** The parser takes some 30 bytes for each character of text, so it is given no more than this in one piece. */
const MAX_TEXT = 2 ** 20;
const MALFORMED = 'the XML is cut off or malformed';
const DECLARATION = /<\?xml\s[^<>]*>/;
const TRACE_TAG = /<((?:[\w.-]{1,40}:)?trace)(\s[^<>]*)?(?<!\/)>/g;
const OWN_ATTRIBUTES = /\s(?:xml:id|id|timeOffset|duration)="[^"]*"/g;
const BATCH_ATTRIBUTE = 'lifted-batch';

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  removeNSPrefix: true,
  parseTagValue: false,
  ignorePiTags: true,
  htmlEntities: true,
  jPath: false,
  maxNestedTags: MAX_DEPTH,
});

/**
 * Nearly all of a page is the numbers inside its traces, and neighbouring traces differ in little else. This lifts
 * the numbers out and leaves one empty element for each batch of like traces, so that the XML parser reads kilobytes
 * in place of megabytes. Anything unusual stays where it is, for the parser to judge.
 */
function liftTraces(xml: string): { skeleton: string; batches: string[][] } {
  const batches: string[][] = [];
  let skeleton = '';
  let copied = 0;
  let batchAttributes = '';

  function lift(tag: RegExpExecArray): void {
    const start = tag.index + tag[0].length;
    const end = xml.indexOf('<', start);
    const closing = `</${tag[1]}>`;
    const closed = end >= 0 && xml.startsWith(closing, end);
    // Where the document breaks off inside a trace, the last point may be missing digits.
    const brokenOff = end < 0 || (!closed && closing.startsWith(xml.slice(end)));
    const text = xml.slice(start, end < 0 ? Math.max(0, xml.lastIndexOf(',')) : end);
    if (!(closed || brokenOff) || text.includes('&')) return;
    const attributes = tag[2]?.replace(OWN_ATTRIBUTES, '') ?? '';
    const gap = xml.slice(copied, tag.index);
    if (batches.length === 0 || attributes !== batchAttributes || gap.trim()) {
      skeleton += `${gap}<trace ${BATCH_ATTRIBUTE}="${batches.length}"${attributes}/>`;
      batchAttributes = attributes;
      batches.push([]);
    }
    batches.at(-1)?.push(text);
    copied = closed ? end + closing.length : xml.length;
  }

  xml.matchAll(TRACE_TAG).forEach(lift);
  return { skeleton: skeleton + xml.slice(copied), batches };
}

function toElements(nodes: OrderedNode[], batches: string[][]): Element[] {
  return nodes.flatMap((node) => {
    const name = Object.keys(node).find((key) => key !== ':@');
    if (name === undefined || name === '#text') return [];
    const attributes = node[':@'] ?? {};
    const content = node[name] ?? [];
    const ownText = content.map((child) => child['#text'] ?? '').join(' ');
    const texts = batches[Number(attributes[BATCH_ATTRIBUTE])] ?? [ownText];
    return { name, attributes, texts, children: toElements(content, batches) };
  });
}

/** The top-level elements of one XML document, or as much of them as can be read. */
function readDocument(xml: string, report: (damage: string) => void): Element[] {
  const { skeleton, batches } = liftTraces(xml);
  // The wrapper allows several roots.
  const whole = `<roots>${skeleton}</roots>`;
  const trimmed = whole.replace(/>[^<]+/g, (text) => (text.length > MAX_TEXT ? '>' : text));
  if (trimmed.length < whole.length || XMLValidator.validate(trimmed) !== true) report(MALFORMED);
  // A document that breaks off inside a tag is read up to its last whole trace.
  const lastBatchEnd = trimmed.indexOf('/>', trimmed.lastIndexOf(BATCH_ATTRIBUTE)) + 2;
  for (const readable of [trimmed, trimmed.slice(0, lastBatchEnd)]) {
    try {
      return toElements(parser.parse(readable), batches);
    } catch (error) {
      const tooDeep = error instanceof Error && error.message.includes('nested');
      report(tooDeep ? `elements nest more than ${MAX_DEPTH} levels deep` : MALFORMED);
      if (tooDeep) break;
    }
  }
  return [];
}

/** Reads one XML document, or several joined end to end. */
export function readXml(xml: string, report: (damage: string) => void): Element[] {
  if (xml.includes('!ENTITY')) report('XML entity declarations are not allowed');
  else if (xml.slice(0, 8).includes('\0')) report('it is not UTF-8 text');
  else return xml.split(DECLARATION).flatMap((document) => readDocument(document, report));
  return [];
}

/** Every element of that name at or below `elements`, in document order. */
export const findAll = (elements: Element[], name: string): Element[] =>
  elements.flatMap((element) => (element.name === name ? element : findAll(element.children, name)));
