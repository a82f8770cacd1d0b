// A page as Markdown for people's tools. What a model reads uses notations that Obsidian or GitHub lack, and escapes as
// little as it can. So the blocks are first rewritten into what both know, mostly by putting atoms in place of runs.
import { Comment, type Element, isTag } from 'domhandler';
import { findAll } from 'domutils';
import { type Attachment, attachmentsOf } from '../model/attachments.ts';
import { isLettered, listStyleOf, numberLabel } from '../model/lists.ts';
import { parsePage } from '../model/parse.ts';
import { isCheckbox } from '../model/tags.ts';
import { type Block, type Item, isBlank, PageContent, type Paragraph, type Run } from './blocks.ts';
import { linkTarget } from './escape.ts';
import { Format } from './formats.ts';
import { PageMarkdown } from './markdown.ts';
import { escapeEach, portableLatex, portableText } from './portable-text.ts';

/** Where links lead instead: by an attachment's reference, and by a link's address. */
export interface Targets {
  attachments: Map<string, string>;
  links: Map<string, string>;
}

/** Markup that the usual escaping leaves alone: any HTML tag, maths, and Obsidian's comments, links, tags and block ids. */
const UNESCAPED = /(<(?=\S)|\$|%%|\[\[|(?<!\S)[#^](?=\S))/;
/** Addresses that run code when they are clicked. */
const ACTIVE_ADDRESS = /^(javascript|vbscript|data):/i;

const NO_NODE = new Comment('');

function atom(markdown: string, { formats = 0, href }: Partial<Run> = {}): Run {
  return { text: markdown, formats: formats & ~Format.code, href, wrappers: [], atom: { markdown, node: NO_NODE } };
}

function escaped(run: Run, hasDollarPair: boolean): Run[] {
  if (run.atom || run.formats & Format.code || !UNESCAPED.test(run.text)) return [run];
  const pieces = run.text.split(UNESCAPED).map((text, index) => {
    const isMarkup = index % 2 === 1 && (text !== '$' || hasDollarPair);
    return isMarkup ? atom(escapeEach(text), run) : { ...run, text };
  });
  return pieces.filter(({ text }) => text);
}

/** GitHub does not know `==`. */
function withHighlightAsHtml(run: Run): Run[] {
  if (!(run.formats & Format.highlight)) return [run];
  const inner = { ...run, formats: run.formats & ~Format.highlight };
  return isBlank(inner) ? [inner] : [atom('<mark>', inner), inner, atom('</mark>', inner)];
}

class Rewriter {
  readonly #attachments: Map<Element, Attachment>;
  readonly #targets: Targets;

  constructor(attachments: Map<Element, Attachment>, targets: Targets) {
    this.#attachments = attachments;
    this.#targets = targets;
  }

  blocks(blocks: Block[], inCell: boolean): void {
    for (const block of blocks) {
      if (block.kind === 'paragraph') this.#paragraph(block, inCell);
      if (block.kind === 'list') for (const item of block.items) this.#item(item, inCell);
      if (block.kind === 'table')
        for (const cell of block.rows.flatMap(({ cells }) => cells)) this.blocks(cell.blocks, true);
    }
  }

  /** Markdown has no lettered or Roman lists, so such an item becomes a bullet that starts with its label. */
  #item(item: Item, inCell: boolean): void {
    this.blocks(item.blocks, inCell);
    const { element, number } = item;
    if (!element || number === undefined || inCell || !isLettered(element)) return;
    item.number = undefined;
    const first = item.blocks.find(({ kind }) => kind !== 'gap');
    if (first?.kind === 'paragraph') first.runs.unshift(atom(`${numberLabel(number, listStyleOf(element))} `));
  }

  #paragraph(paragraph: Paragraph, inCell: boolean): void {
    const dollars = paragraph.runs.map((run) => run.atom?.markdown ?? run.text).join('');
    const hasDollarPair = dollars.indexOf('$') !== dollars.lastIndexOf('$');
    const runs = paragraph.runs
      .map((run) => this.#retargeted(run))
      .flatMap(withHighlightAsHtml)
      .flatMap((run) => escaped(run, hasDollarPair));

    // Only a list item can be a task, and a tag in Obsidian is a word after a hash sign.
    const box = paragraph.tags.find(isCheckbox);
    const canBeTask = !inCell && paragraph.heading === 0;
    if (box && !canBeTask) runs.unshift(atom(box.done ? '☑ ' : '☐ '));
    for (const { name } of paragraph.tags) {
      if (name !== 'to-do') runs.push(atom(` #${name.replace(/[^\p{L}\p{M}\p{N}]+/gu, '-')}`));
    }
    paragraph.tags = box && canBeTask ? [{ name: 'to-do', done: box.done }] : [];
    paragraph.runs = runs;
  }

  #retargeted(run: Run): Run {
    const href = run.href && this.#address(run.href);
    if (!run.atom || !isTag(run.atom.node)) return { ...run, href };
    const { node } = run.atom;
    return { ...run, href, atom: { node, markdown: this.#embedded(node, run.text, run.atom.markdown) } };
  }

  #address(href: string): string | undefined {
    const isActive = ACTIVE_ADDRESS.test(href.replace(/[\s\p{Cc}]/gu, ''));
    return isActive ? undefined : (this.#targets.links.get(href) ?? href);
  }

  #embedded(node: Element, text: string, markdown: string): string {
    if (node.name === 'iframe') return this.#address(text) ? markdown : '\\[embedded content\\]';
    const attachment = this.#attachments.get(node);
    if (!attachment) return markdown && portableLatex(markdown);
    const target = this.#targets.attachments.get(attachment.ref);
    const label = portableText(text);
    const isImage = attachment.kind === 'image';
    if (!target) return `\\[${isImage ? 'Picture' : 'Attachment'} not exported${label && `: ${label}`}\\]`;
    return isImage ? `![${label}](${linkTarget(target)})` : `[${label || 'attachment'}](${linkTarget(target)})`;
  }
}

/** GitHub joins the lines of a paragraph unless they end in two spaces. */
function withHardBreaks({ text, places }: PageMarkdown): string {
  let written = '';
  let copied = 0;
  for (const { start, end, fenced, inCell } of places) {
    if (fenced || inCell || start < copied) continue;
    written += text.slice(copied, start) + text.slice(start, end).replace(/(?<!\n)\n(?!\n)/g, '  \n');
    copied = end;
  }
  return written + text.slice(copied);
}

/** The page's pictures and files, and the addresses of its links. */
export function referencesOf(html: string): { attachments: Attachment[]; links: string[] } {
  const document = parsePage(html);
  const anchors = findAll(({ name }) => name === 'a', document.children);
  const links = new Set(anchors.flatMap(({ attribs }) => attribs.href?.trim() || []));
  return { attachments: [...attachmentsOf(document).values()], links: [...links] };
}

export function portableMarkdown(html: string, targets: Targets): { markdown: string; hasInkMarker: boolean } {
  const { blocks, attachments, hasInkMarker } = new PageContent(parsePage(html));
  new Rewriter(attachments, targets).blocks(blocks, false);
  return { markdown: withHardBreaks(new PageMarkdown(blocks)), hasInkMarker };
}
