// A page as a tree of pieces that can be compared between readings. OneNote rewrites the HTML that it is sent, so a
// piece is known by what a reader sees of it.
import { type ChildNode, cloneNode, type Document, type Element, isTag, type ParentNode } from 'domhandler';
import { findAll } from 'domutils';
import { colorOnWhite } from '../../model/color.ts';
import { listStyleOf, numberLabel } from '../../model/lists.ts';
import { bodyOf } from '../../model/parse.ts';
import { backgroundOf, styleOf } from '../../model/style.ts';
import { setTags, tagsOf, tagValue } from '../../model/tags.ts';
import { element } from '../../model/xhtml.ts';
import { type Block, type Item, isBlank, PageContent, type Paragraph, type Row, type Run } from '../../read/blocks.ts';
import { Format } from '../../read/formats.ts';
import { visible } from '../../read/inline.ts';
import { plainText } from '../../read/read.ts';
import { isList } from '../targets.ts';

export interface Piece {
  type: 'outline' | 'paragraph' | 'list' | 'item' | 'table' | 'row' | 'cell';
  /** Only pieces of one shape can be versions of each other: a list's kind, or the number of columns. */
  shape: string;
  /** What its own attributes show: an item's number style, or a cell's shading. */
  look: string;
  /** Equal for two pieces that read the same, with all that is in them. */
  key: string;
  /** The key, with the spaces, colours and styles that OneNote may not keep as they were sent. */
  exactKey: string;
  /** Those of all the text and cells in it. */
  colors: string[];
  text: string;
  /** One element, except for bare text and for lists that were joined. */
  nodes: ChildNode[];
  /** It is text that stands in an item or a cell with no element of its own. */
  isBare: boolean;
  /** The item that carries this paragraph's tags, if it does not carry them itself. */
  taggedItem?: Element | undefined;
  followsBlankLine: boolean;
  children: Piece[];
}

/** Far more than an edit makes, since the user may have pasted a long text. */
export const MAX_DIFFERENCES = 5000;
const PARAGRAPH_STYLES = ['margin-left', 'text-align', 'font-family', 'font-size'];
const BLACK = '0,0,0';
export const UNNAMED_PICTURE = '![](image)';

const isTextBlock = (node: ParentNode): node is Element => isTag(node) && /^(p|h\d|pre)$/.test(node.name);

function colorAt(innermost: ParentNode): string {
  for (let node: ParentNode | null = innermost; node && isTag(node); node = node.parent) {
    const color = colorOnWhite(styleOf(node).get('color'))?.join();
    if (color) return color === BLACK ? '' : color;
  }
  return '';
}

/** OneNote underlines links by itself. */
function formatOf({ formats, href }: Run): string {
  if (href) return `${formats & ~Format.underline} ${href}`;
  return formats ? String(formats) : '';
}

/** The colour of each stretch of text, in order. OneNote colours headings and links by itself. */
function colorsOf({ runs, holder, heading }: Paragraph): string[] {
  const shown = heading ? [] : runs.filter((run) => !run.href && !run.atom && !isBlank(run));
  const colors = shown.map(({ wrappers }) => colorAt(wrappers.at(-1) ?? holder));
  return colors.filter((color, index) => color !== (colors[index - 1] ?? ''));
}

/** Spaces count as one, whatever their format, and the numbers of references shift. */
function paragraphKey(paragraph: Paragraph): string {
  let key = '';
  let lastFormat = '';
  for (const run of paragraph.runs) {
    const text = run.atom?.markdown.replace(/\]\((image|file)-\d+\)/, ']($1)') ?? run.text;
    const firstLetter = text.search(/[^\s\ufffc]/);
    const format = firstLetter < 0 || run.atom ? lastFormat : formatOf(run);
    key += format === lastFormat ? text : `${text.slice(0, firstLetter)}\0${format}\0${text.slice(firstLetter)}`;
    lastFormat = format;
  }
  const words = key.replace(/[\s\ufffc]+/g, (space) => (space.includes('\n') ? '\n' : ' ')).trim();
  const tags = paragraph.tags.map(tagValue).sort();
  return ['#'.repeat(paragraph.heading), ...tags, words].filter(Boolean).join('\0');
}

function paragraphPiece(paragraph: Paragraph): Piece {
  const { holder } = paragraph;
  const nodes = isTextBlock(holder) ? [holder] : paragraph.nodes;
  const [first] = nodes;
  const isEmbed = nodes.length === 1 && first && isTag(first) && /^(img|object|iframe)$/.test(first.name);
  const key = paragraphKey(paragraph);
  const colors = colorsOf(paragraph);
  const style = isTextBlock(holder) ? PARAGRAPH_STYLES.flatMap((name) => styleOf(holder).get(name) ?? []) : [];
  const spelling = visible(paragraph.runs.map(({ text }) => text).join('')).trimEnd();
  const tags = paragraph.tags.map((tag) => `[${tagValue(tag)}] `).join('');
  return {
    ...container('paragraph', nodes, []),
    key,
    exactKey: [key, ...style, ...colors, spelling].join('\0'),
    colors: colors.filter(Boolean),
    taggedItem: paragraph.tagged.find(({ name }) => name === 'li'),
    text: tags + (plainText(paragraph) || '(a picture)'),
    isBare: !isTextBlock(holder) && !isEmbed,
  };
}

function container(type: Piece['type'], nodes: ChildNode[], children: Piece[], shape = '', look = ''): Piece {
  const enclosing = (keys: string[]) => `${type} ${shape}\u0001${keys.join('\u0002')}\u0003`;
  const key = enclosing(children.map((child) => child.key));
  const exactKey = look + enclosing(children.map((child) => child.exactKey));
  const colors = children.flatMap((child) => child.colors);
  if (type === 'cell' && look) colors.push(`on ${look}`);
  const text = children.map((child) => child.text).join(type === 'row' ? ' | ' : '\n');
  return { type, shape, look, key, exactKey, colors, text, nodes, children, isBare: false, followsBlankLine: false };
}

export const blankLine = (): Piece => container('paragraph', [element('br')], []);

function rowPiece({ element, cells }: Row, joinsLists: boolean): Piece {
  const children = cells.map((cell) => {
    const shading = colorOnWhite(backgroundOf(styleOf(cell.element)))?.join();
    return container('cell', [cell.element], piecesOf(cell.blocks, joinsLists), '', shading);
  });
  return container('row', [element], children, String(cells.length));
}

function listPiece(items: Item[], joinsLists: boolean): Piece {
  const children = items.map(({ element, number, blocks }, index) => {
    const isInSequence = number === (items[index - 1]?.number ?? 0) + 1;
    const look = element && number !== undefined ? numberLabel(isInSequence ? 1 : number, listStyleOf(element)) : '';
    return container('item', element ? [element] : [], piecesOf(blocks, joinsLists), '', look);
  });
  const itemNodes = children.flatMap(({ nodes }) => nodes);
  const list = itemNodes[0]?.parent;
  return isList(list) ? container('list', [list], children, list.name) : container('list', itemNodes, children, 'ul');
}

function pieceOf(block: Exclude<Block, { kind: 'gap' }>, joinsLists: boolean): Piece {
  if (block.kind === 'paragraph') return paragraphPiece(block);
  if (block.kind === 'list') return listPiece(block.items, joinsLists);
  const rows = block.rows.map((row) => rowPiece(row, joinsLists));
  return container('table', [block.element], rows, rows[0]?.shape);
}

const continuesList = (last: Piece | undefined, next: Piece): boolean =>
  last?.type === 'list' && next.type === 'list' && last.shape === next.shape && !next.followsBlankLine;

/** One piece for two that cannot be told apart in the page's elements, or undefined. */
function joined(last: Piece, next: Piece, joinsLists: boolean): Piece | undefined {
  const sharesElement = last.type === 'paragraph' && last.nodes[0] !== undefined && last.nodes[0] === next.nodes[0];
  const both = (field: 'key' | 'exactKey' | 'text') => `${last[field]}\n${next[field]}`;
  if (sharesElement) {
    const colors = [...last.colors, ...next.colors];
    return { ...last, key: both('key'), exactKey: both('exactKey'), text: both('text'), colors };
  }
  if (!joinsLists || !continuesList(last, next) || last.nodes[0]?.parent !== next.nodes[0]?.parent) return undefined;
  const list = container('list', [...last.nodes, ...next.nodes], [...last.children, ...next.children], last.shape);
  return { ...list, followsBlankLine: last.followsBlankLine };
}

function piecesOf(blocks: Block[], joinsLists: boolean): Piece[] {
  const pieces: Piece[] = [];
  let followsBlankLine = false;
  for (const block of blocks) {
    if (block.kind === 'gap') {
      followsBlankLine = block.isLine;
      continue;
    }
    const piece = { ...pieceOf(block, joinsLists), followsBlankLine };
    const last = pieces.at(-1);
    const both = last && joined(last, piece, joinsLists);
    if (both) pieces.pop();
    pieces.push(both ?? piece);
    followsBlankLine = false;
  }
  return pieces;
}

/** The page's outlines in the order of its source. With `joinsLists`, a list that follows a like one is part of it. */
export function outlinesOf(document: Document, { joinsLists = false } = {}): Piece[] {
  const body = bodyOf(document);
  function outlineAround({ nodes: [first] }: Piece): ChildNode | undefined {
    let node = first;
    while (node?.parent && node.parent !== body) node = node.parent;
    return node;
  }
  const contents = Map.groupBy(piecesOf(new PageContent(document).blocks, joinsLists), outlineAround);
  const outlines = body.children.filter((node) => isTag(node) && node.name === 'div');
  return outlines.map((outline) => container('outline', [outline], contents.get(outline) ?? []));
}

export function hasListsInARow(pieces: Piece[], isTop = true): boolean {
  const follows = (piece: Piece, index: number) => !isTop && continuesList(pieces[index - 1], piece);
  return pieces.some((piece, index) => follows(piece, index) || hasListsInARow(piece.children, false));
}

export const elementOf = ({ nodes: [first] }: Piece): Element | undefined =>
  first && isTag(first) ? first : undefined;

/** The `data-id`s in it. Ours are unique, and so tell what we added from the same words elsewhere. */
export const markersIn = (nodes: ChildNode[]): string[] =>
  findAll(({ attribs }) => 'data-id' in attribs, nodes).map(({ attribs }) => attribs['data-id'] ?? '');

export const mediaUnder = (nodes: ChildNode[]): Element[] => findAll(({ name }) => /^(img|object)$/.test(name), nodes);

export const parentOf = ({ nodes: [first] }: Piece): Element | undefined =>
  first?.parent && isTag(first.parent) ? first.parent : undefined;

export const paragraphsIn = (piece: Piece): Piece[] =>
  piece.type === 'paragraph' ? [piece] : piece.children.flatMap(paragraphsIn);

/** Without their ids, and with the tags that its item carried for it. */
export function copyOfNodes({ nodes, taggedItem, isBare }: Piece): ChildNode[] {
  const copies = nodes.map((node) => cloneNode(node, true));
  for (const { attribs } of findAll(() => true, copies)) delete attribs.id;
  if (!taggedItem) return copies;
  const carrier = (isBare ? undefined : copies.find(isTag)) ?? element('span', {}, copies);
  setTags(carrier, [...tagsOf(taggedItem), ...tagsOf(carrier)]);
  return [carrier];
}
