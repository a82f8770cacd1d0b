import { type ChildNode, type Document, type Element, isTag } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import type { PatchCommand } from '../model/patch.ts';
import { setTags, tagsOf } from '../model/tags.ts';
import { element, setChildren } from '../model/xhtml.ts';
import { type Block, isBlank, type Paragraph, type Row, type Run } from '../read/blocks.ts';
import type { PageMarkdown, Place } from '../read/markdown.ts';
import { allowedBlocks, buildBlocks } from '../write/build.ts';
import { markdownToHtml } from '../write/from-markdown.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { nodesOfRuns } from '../write/runs.ts';
import { PageChanges } from './changes.ts';
import type { Draft, Shape } from './drafts.ts';
import { Inserter, type Side } from './inserter.ts';
import { refuseToDiscard, resend, taggedSpans, wouldLose } from './resend.ts';
import { changeKinds, removeParagraph, replaceText, reshape } from './structure.ts';
import { cutRuns, isSameText, textOf, tidied } from './text.ts';

/** New runs for a range of a paragraph's `textOf`. */
interface Rewrite {
  start: number;
  end: number;
  runs: Run[];
}

function withRewrites(runs: Run[], rewrites: Rewrite[]): Run[] {
  const inOrder = rewrites.toSorted((a, b) => a.start - b.start);
  const cuts = inOrder.flatMap(({ start, end }) => [start, end]);
  // The parts are kept and rewritten by turns.
  return cutRuns(runs, cuts).flatMap((part, index) => (index % 2 ? (inOrder[(index - 1) / 2]?.runs ?? []) : part));
}

const overlapping = (): Failure =>
  new Failure('invalid', 'Two of the edits change the same text. Nothing was written. Combine them into one edit.');

const paragraphsIn = (blocks: Block[]): Paragraph[] =>
  blocks.flatMap((block) => {
    if (block.kind === 'list') return block.items.flatMap((item) => paragraphsIn(item.blocks));
    if (block.kind === 'table')
      return block.rows.flatMap((row) => row.cells.flatMap((cell) => paragraphsIn(cell.blocks)));
    return block.kind === 'paragraph' ? [block] : [];
  });

function isRectangular(table: Element): boolean {
  const rows = table.children
    .filter(isTag)
    .flatMap((child) => (child.name === 'tr' ? [child] : child.children.filter(isTag)));
  return new Set(rows.map((row) => row.children.filter(isTag).length)).size <= 1;
}

/** A tag on a span belongs to the whole paragraph, and must outlive the words that it was around. */
function withTagsOf(paragraph: Paragraph, nodes: ChildNode[]): ChildNode[] {
  for (const span of taggedSpans(nodes)) setTags(span, []);
  const tags = taggedSpans(paragraph.nodes).flatMap(tagsOf);
  const span = element('span');
  setTags(span, tags);
  return tags.length > 0 ? [setChildren(span, nodes)] : nodes;
}

/** The rows of one table together, and each paragraph by itself. */
function groupedByTable(drafts: Draft[]): [Draft, ...Draft[]][] {
  const groups: [Draft, ...Draft[]][] = [];
  for (const draft of drafts) {
    const last = groups.at(-1);
    if (last?.[0].cells && draft.cells && !draft.dashes) last.push(draft);
    else groups.push([draft]);
  }
  return groups;
}

function tableOf(header: Draft, rows: Draft[]): Element[] {
  const dashes = header.dashes ?? `${'|---'.repeat(header.cells?.length ?? 0)}|`;
  const lines = [header.source, dashes, ...rows.map(({ source }) => source)];
  return buildBlocks(allowedBlocks(markdownToHtml(lines.join('\n'), header.definitions)));
}

/**
 * Collects what all the edits do to one page. Each edit is worked out against the page as it was read, so their order
 * does not matter; `finish` then changes the tree.
 */
export class Editor {
  readonly markdown: PageMarkdown;
  readonly changes: PageChanges;
  readonly #places: Map<Paragraph, Place>;
  readonly #rewrites = new Map<Place, Rewrite[]>();
  readonly #claimed = new Set<Element | Place>();
  readonly #resized = new Set<Element>();
  /** Items that go from bullets to numbers, or back. */
  readonly #kinds = new Map<Element, string>();
  readonly #steps: (() => void)[] = [];
  readonly #removals: (() => void)[] = [];

  constructor(document: Document, markdown: PageMarkdown) {
    this.changes = new PageChanges(document);
    this.markdown = markdown;
    this.#places = new Map(markdown.places.map((place) => [place.paragraph, place]));
  }

  placesIn(blocks: Block[]): Place[] {
    return paragraphsIn(blocks).flatMap((paragraph) => this.#places.get(paragraph) ?? []);
  }

  /** Refuses a second edit of the same thing. */
  claim(what: Element | Place): void {
    if (this.#claimed.has(what)) throw overlapping();
    this.#claimed.add(what);
  }

  isClaimed(what: Element): boolean {
    return this.#claimed.has(what);
  }

  rewrite(place: Place, rewrite: Rewrite): void {
    const others = this.#rewrites.get(place) ?? [];
    if (others.some(({ start, end }) => start === rewrite.start || (start < rewrite.end && rewrite.start < end)))
      throw overlapping();
    this.#rewrites.set(place, [...others, rewrite]);
    let at = 0;
    for (const run of place.paragraph.runs) {
      const start = at;
      at += textOf([run]).length;
      if (!run.atom || rewrite.end <= start || at <= rewrite.start) continue;
      refuseToDiscard(run.atom.node);
      if (start < rewrite.start || rewrite.end < at) throw wouldLose('embedded content');
    }
  }

  remove(place: Place): void {
    this.rewrite(place, { start: 0, end: textOf(place.paragraph.runs).length, runs: [] });
  }

  reshape(place: Place, quoted: Shape, written: Shape): void {
    if (place.item && quoted.list && written.list && quoted.list !== written.list)
      this.#kinds.set(place.item, written.list);
    if (JSON.stringify([quoted.heading, quoted.tags]) === JSON.stringify([written.heading, written.tags])) return;
    this.claim(place);
    this.#steps.push(() => reshape(place, quoted, written, this.changes));
  }

  removeCells(container: Element, cells: Row['cells']): void {
    this.claim(container);
    for (const place of cells.flatMap(({ blocks }) => this.placesIn(blocks))) this.remove(place);
    this.#removals.push(() => this.changes.remove(container));
  }

  requireRectangular(table: Element): void {
    this.#resized.add(table);
  }

  /** Runs a change to the tree once every edit has been worked out. */
  later(step: () => void): void {
    this.#steps.push(step);
  }

  /** Adds drafts beside a paragraph or table. Rows among them make a new table. */
  insert(beside: Place | Element, side: Side, drafts: Draft[]): void {
    this.later(() => {
      const inserter = this.#inserterAt(beside, side, drafts);
      for (const [first, ...rows] of groupedByTable(drafts)) {
        if (first.cells) for (const table of tableOf(first, rows)) inserter.block(table, first.shape.indent);
        else if (!first.runs.every(isBlank)) inserter.paragraph({ ...first, runs: tidied(first.runs, []) });
      }
    });
  }

  finish(): PatchCommand[] {
    changeKinds(this.#kinds, this.changes);
    for (const step of this.#steps) step();
    const emptied: Place[] = [];
    for (const [place, rewrites] of this.#rewrites) {
      const runs = withRewrites(place.paragraph.runs, rewrites);
      const isEmptied = runs.every(isBlank);
      if (!isEmptied && isSameText(runs, place.paragraph.runs)) continue;
      // This refuses ink markers, which are not among the runs and so would vanish unnoticed.
      for (const node of place.paragraph.nodes) resend(node);
      if (isEmptied) emptied.push(place);
      else this.#setText(place.paragraph, runs);
    }
    // Innermost first, so that an item whose nested items are deleted too has nothing left to keep.
    for (const place of emptied.sort((a, b) => b.start - a.start)) removeParagraph(place, this.changes);
    for (const removal of this.#removals) removal();
    const commands = this.changes.finish();
    if (![...this.#resized].every(isRectangular)) {
      throw new Failure(
        'invalid',
        'The edit would leave rows of different lengths. Nothing was written. Give every row the same number of cells, and write a | inside a cell as \\|.',
      );
    }
    return commands;
  }

  #setText(paragraph: Paragraph, runs: Run[]): void {
    const nodes = nodesOfRuns(tidied(runs, paragraph.runs), paragraph.formats);
    replaceText(paragraph, withTagsOf(paragraph, nodes), this.changes);
  }

  /** Only a sibling goes in front of a nested item. Anything else, or anything deeper, follows the line above. */
  #inserterAt(beside: Place | Element, side: Side, drafts: Draft[]): Inserter {
    const { places, indents } = this.markdown;
    if (side === 'before' && 'item' in beside && beside.item) {
      const indent = indents.get(beside.item) ?? 0;
      const first = drafts[0]?.shape;
      const startsDeeper = first?.list && first.indent >= indent + NESTING_STEP;
      const leavesList = indent > 0 && drafts.some(({ shape }) => !shape.list);
      const above = places[places.indexOf(beside) - 1];
      if (above?.item && (startsDeeper || leavesList)) return new Inserter(above, 'after', indents, this.changes);
    }
    return new Inserter(beside, side, indents, this.changes);
  }
}
