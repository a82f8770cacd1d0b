import { isTag, type ParentNode } from 'domhandler';
import { isCheckbox } from '../model/tags.ts';
import { isBlank, type Run } from '../read/blocks.ts';
import { Format } from '../read/formats.ts';
import type { Place } from '../read/markdown.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { pairLines } from './align.ts';
import { codeDraft, type Draft, literalDraft, NO_SHAPE, type Shape } from './drafts.ts';
import type { Editor } from './editor.ts';
import {
  cellDraftsOf,
  draftsOf,
  isAmongLetters,
  literalDraftsOf,
  type Surroundings,
  unlessRefused,
} from './excerpt.ts';
import { fold } from './fold.ts';
import type { Quote } from './locate.ts';
import { changesList, fitsParagraph, keyOfDraft, paragraphUnit, reconcile, relocated, type Unit } from './reconcile.ts';
import { isList } from './targets.ts';
import { cutRuns, hasLineBreak, keyOf, mergeText, textOf } from './text.ts';

/** A quote, with the runs before it, in it and after it. */
interface Part extends Quote {
  head: Run[];
  runs: Run[];
  tail: Run[];
}

function cut(quote: Quote): Part {
  const [head = [], runs = [], tail = []] = cutRuns(quote.place.paragraph.runs, [quote.start, quote.end]);
  return { ...quote, head, runs, tail };
}

const hasText = (runs: Run[] = []): boolean => !runs.every(isBlank);

/** A marker at the start of newText is text if the line has another kind already, as in "# 1. Intro", or nothing follows. */
function takesMarker({ item, paragraph }: Place, oldText: string, newText: string): boolean {
  if (/^([-+*]|\d+[.)]|#+)$/.test(newText.trim())) return false;
  if (/^([-+*]|\d+[.)]|#+|\[[ xX]\])\s/.test(oldText.trimStart())) return true;
  if (paragraph.heading) return newText.startsWith('#');
  const hasMarker = item || paragraph.tags.some(isCheckbox);
  return !hasMarker || /^([-+*] )?\[[ xX]\] /.test(newText);
}

/** The column at which the text of a paragraph starts, if it is in a list. */
function contentColumn({ markdown }: Editor, { paragraph }: Place): number {
  for (let node: ParentNode | null = paragraph.holder; node && isTag(node); node = node.parent) {
    const indent = markdown.indents.get(node);
    if (indent !== undefined) return indent + NESTING_STEP;
  }
  return 0;
}

type Reader = (text: string) => Draft[];

/** How to read oldText and newText. Where the quote is not Markdown, as in code or in 2*3*4, neither is its replacement. */
function readerFor(editor: Editor, parts: [Part, ...Part[]], oldText: string, newText: string): Reader {
  const [{ place, head }] = parts;
  const places = parts.map((part) => part.place);
  const hasOneLineEach = !parts.some(({ runs }) => hasLineBreak(runs));
  const lineIsParagraph = hasOneLineEach && (parts.length > 1 || place.paragraph.heading > 0);
  const surroundings: Surroundings = {
    indent: contentColumn(editor, place),
    midLine: hasText(head) || !takesMarker(place, oldText, newText),
    amongLetters: isAmongLetters(places),
    lineIsParagraph,
    boxesAnywhere: places.some(({ item, paragraph }) => item || paragraph.tags.some(isCheckbox)),
  };
  const parse = place.inCell && !place.item ? cellDraftsOf : draftsOf;
  const asMarkdown: Reader = (text) => parse(text, surroundings);

  const shown = parts.map(({ runs }) => keyOf(runs)).join('\n');
  if (fold(oldText).trim() !== shown) return asMarkdown;
  const isCode = parts.every(({ runs }) => runs.every((run) => run.formats & Format.code || isBlank(run)));
  if (isCode) {
    return (text) => (lineIsParagraph ? text.split(/\n+/) : [text]).map((line) => codeDraft(line, place.fenced));
  }
  const isMarkdown = unlessRefused(() => asMarkdown(oldText).map(keyOfDraft).join('\n')) === shown;
  return isMarkdown ? asMarkdown : (text) => literalDraftsOf(text, surroundings);
}

/** The text before and after the match stays in its own paragraphs; only what lies between is free to pair up. */
function pairsOf(keys: string[], drafts: Draft[], hasHead: boolean, hasTail: boolean): Map<number, number> {
  const lead = hasHead ? 1 : 0;
  const trail = hasTail && keys.length > lead && drafts.length > lead ? 1 : 0;
  const free = pairLines(
    keys.slice(lead, keys.length - trail),
    drafts.slice(lead, drafts.length - trail).map(keyOfDraft),
  );
  const pairs = new Map([...free].map(([at, index]) => [at + lead, index + lead]));
  if (lead) pairs.set(0, 0);
  if (trail) pairs.set(drafts.length - 1, keys.length - 1);
  return pairs;
}

function shapeOf({ markdown }: Editor, { item, paragraph: { heading, tags } }: Place): Shape {
  const list = item && (isList(item.parent) && item.parent.name === 'ol' ? 'ol' : 'ul');
  return { indent: (item && markdown.indents.get(item)) ?? 0, list, heading, tags };
}

/** What is the same for all the paragraphs of one edit. */
interface Context {
  editor: Editor;
  /** The last draft, which the text after the match follows. */
  ending: Draft | undefined;
  /** That text, if splitting or joining paragraphs takes it into another one. */
  movedTail: Run[] | undefined;
}

/** `quoted` is the caller's own quote of this part, if it could be told from the rest of oldText. */
function unitOf(part: Part, quoted: Draft | undefined, { editor, ending, movedTail }: Context): Unit {
  const { place, start } = part;
  const quotedShape = quoted?.shape ?? NO_SHAPE;
  const linesUp = quoted && fold(textOf(quoted.runs)) === fold(textOf(part.runs));

  function merged(draft: Draft): Run[] {
    const runs = mergeText(part.runs, linesUp ? quoted.runs : undefined, draft.runs);
    return draft === ending && movedTail ? [...runs, ...movedTail] : runs;
  }

  function move(draft: Draft): Draft {
    const shape = quoted?.source === draft.source ? shapeOf(editor, place) : draft.shape;
    return relocated(place, { ...draft, shape }, merged(draft));
  }

  /** Tags that neither text names go along with the paragraph. */
  function inOtherList(draft: Draft): Draft {
    const named = new Set([...quotedShape.tags, ...draft.shape.tags].map(({ name }) => name));
    const tags = [...draft.shape.tags, ...place.paragraph.tags.filter(({ name }) => !named.has(name))];
    const runs = movedTail ? merged(draft) : [...merged(draft), ...part.tail];
    return relocated(place, { ...draft, shape: { ...draft.shape, tags } }, runs);
  }

  function edit(draft: Draft): Draft | undefined {
    if (changesList(place, quotedShape, draft.shape)) return inOtherList(draft);
    const end = movedTail === part.tail ? textOf(place.paragraph.runs).length : part.end;
    if (movedTail || quoted?.source !== draft.source) editor.rewrite(place, { start, end, runs: merged(draft) });
    editor.reshape(place, quotedShape, draft.shape);
    return undefined;
  }

  const unit = paragraphUnit(editor, place, keyOf(part.runs), edit);
  const isWhole = !hasText(part.head) && !hasText(part.tail) && !movedTail;
  return isWhole ? { ...unit, move } : unit;
}

/** An edit that was matched in the plain text. Markup that the caller left out stays as it is. */
export function editInText(editor: Editor, quotes: Quote[], oldText: string, newText: string): void {
  const [first, ...others] = quotes.map(cut);
  if (!first) return;
  const parts: [Part, ...Part[]] = [first, ...others];
  const last = others.at(-1) ?? first;
  const keys = parts.map(({ runs }) => keyOf(runs));
  const read = readerFor(editor, parts, oldText, newText);
  const quoted = read(oldText);
  const drafts = read(newText);

  // The text before and after the match needs a paragraph to stay in.
  const hasHead = hasText(first.head);
  const hasTail = hasText(last.tail);
  const fits = ({ place }: Part, draft: Draft | undefined): boolean => !!draft && fitsParagraph(place, draft);
  if (hasTail && !fits(last, drafts.at(-1))) drafts.push(literalDraft(''));
  // An item's bullet is in front of the match just as text would be.
  const keepsFirst = hasHead || (hasTail && !!first.place.item);
  if (keepsFirst && !fits(first, drafts[0])) drafts.unshift(literalDraft(''));

  const pairs = pairsOf(keys, drafts, keepsFirst, hasTail);
  const ending = drafts.at(-1);
  const endsIn = pairs.get(drafts.length - 1);
  const movedTail = hasTail && endsIn !== parts.length - 1 ? last.tail : undefined;
  if (ending && movedTail && endsIn === undefined) ending.runs = [...ending.runs, ...movedTail];

  const units = parts.map((part, index) => {
    const candidate = quoted.length === parts.length ? quoted[index] : undefined;
    const own = candidate && keyOfDraft(candidate) === keys[index] ? candidate : undefined;
    return unitOf(part, own, { editor, ending, movedTail });
  });
  reconcile(units, drafts, pairs);
}
