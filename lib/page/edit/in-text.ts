import { isTag, type ParentNode } from 'domhandler';
import { isCheckbox } from '../model/tags.ts';
import { isBlank, type Run } from '../read/blocks.ts';
import { Format } from '../read/formats.ts';
import type { Place } from '../read/markdown.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { pairLines } from './align.ts';
import { type Draft, literalDraft, NO_SHAPE, type Shape } from './drafts.ts';
import type { Editor } from './editor.ts';
import { cellDraftsOf, draftsOf, listStylesAt, literalDraftsOf, type Surroundings, unlessRefused } from './excerpt.ts';
import { fold, type Range } from './fold.ts';
import { changesList, keyOfDraft, paragraphUnit, reconcile, relocated } from './reconcile.ts';
import { isList } from './targets.ts';
import { cutRuns, hasLineBreak, keyOf, mergeText, textOf } from './text.ts';

/** The part of a paragraph that a match covers. */
export interface Quote extends Range {
  place: Place;
}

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
    listStyles: listStylesAt(places),
    lineIsParagraph,
    boxesAnywhere: places.some(({ item, paragraph }) => item || paragraph.tags.some(isCheckbox)),
  };
  const parse = place.inCell && !place.item ? cellDraftsOf : draftsOf;
  const asMarkdown: Reader = (text) => parse(text, surroundings);

  const shown = parts.map(({ runs }) => keyOf(runs)).join('\n');
  if (fold(oldText).trim() !== shown) return asMarkdown;
  const isCode = parts.every(({ runs }) => runs.every((run) => run.formats & Format.code || isBlank(run)));
  if (isCode) {
    return (text) => (lineIsParagraph ? text.split(/\n+/) : [text]).map((line) => literalDraft(line, Format.code));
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

/** An edit that was matched in the plain text. Markup that the caller left out stays as it is. */
export function editInText(editor: Editor, quotes: Quote[], oldText: string, newText: string): void {
  const parts = quotes.map(cut);
  const [first, ...others] = parts;
  if (!first) return;
  const keys = parts.map(({ runs }) => keyOf(runs));
  const last = parts.at(-1);
  const [hasHead, hasTail] = [hasText(parts[0]?.head), hasText(last?.tail)];
  const read = readerFor(editor, [first, ...others], oldText, newText);
  const [quoted, drafts] = [read(oldText), read(newText)];
  if (hasTail && (drafts.length === 0 || drafts.at(-1)?.cells)) drafts.push(literalDraft(''));
  if (hasHead && (drafts.length === 0 || drafts[0]?.cells)) drafts.unshift(literalDraft(''));
  // An item's bullet is in front of the match just as text would be.
  const pairs = pairsOf(keys, drafts, hasHead || (hasTail && !!parts[0]?.place.item), hasTail);
  // Splitting or joining paragraphs takes the text after the match into another one.
  const tailMoves = hasTail && pairs.get(drafts.length - 1) !== parts.length - 1;
  const movedTail = tailMoves ? (last?.tail ?? []) : [];
  const ending = drafts.at(-1);
  if (ending && !pairs.has(drafts.length - 1)) ending.runs.push(...movedTail);

  const units = parts.map((part, index) => {
    const { place, start, end } = part;
    const candidate = quoted.length === parts.length ? quoted[index] : undefined;
    const said = candidate && keyOfDraft(candidate) === keys[index] ? candidate : undefined;
    const { shape = NO_SHAPE } = said ?? {};
    const linesUp = said && fold(textOf(said.runs)) === fold(textOf(part.runs));
    const merged = (draft: Draft): Run[] => [
      ...mergeText(part.runs, linesUp ? said.runs : undefined, draft.runs),
      ...(draft === ending ? movedTail : []),
    ];
    const move = (draft: Draft): Draft => {
      const isAsQuoted = said?.source === draft.source;
      return relocated(place, { ...draft, shape: isAsQuoted ? shapeOf(editor, place) : draft.shape }, merged(draft));
    };
    const unit = paragraphUnit(editor, place, keys[index] ?? '', (draft) => {
      const runs = merged(draft);
      if (changesList(place, shape, draft.shape)) {
        const unnamed = place.paragraph.tags.filter(
          (tag) => ![...shape.tags, ...draft.shape.tags].some(({ name }) => name === tag.name),
        );
        const tags = [...draft.shape.tags, ...unnamed];
        return relocated(
          place,
          { ...draft, shape: { ...draft.shape, tags } },
          tailMoves ? runs : [...runs, ...part.tail],
        );
      }
      const until = tailMoves && part === last ? textOf(place.paragraph.runs).length : end;
      if (tailMoves || said?.source !== draft.source) editor.rewrite(place, { start, end: until, runs });
      editor.reshape(place, shape, draft.shape);
      return undefined;
    });
    return hasText(part.head) || hasText(part.tail) || tailMoves ? unit : { ...unit, move };
  });
  reconcile(units, drafts, pairs);
}
