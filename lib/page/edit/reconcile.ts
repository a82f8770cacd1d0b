import { isTag } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { isCheckbox } from '../model/tags.ts';
import type { Run } from '../read/blocks.ts';
import type { Place } from '../read/markdown.ts';
import { NESTING_STEP } from '../write/nesting.ts';
import { pairLines } from './align.ts';
import { type Draft, isFlatTodo, type Shape } from './drafts.ts';
import type { Editor } from './editor.ts';
import type { Side } from './inserter.ts';
import { cutRuns, difference, keyOf, mergeText, textOf } from './text.ts';

/** A paragraph or table row that an edit covers. */
export interface Unit {
  /** Its text, for pairing it with a draft. */
  key: string;
  place?: Place;
  takes(draft: Draft): boolean;
  /** Makes it read as `draft`. One that cannot stay where it is answers with the draft to add in its stead. */
  edit(draft: Draft): Draft | undefined;
  remove(): void;
  /** `draft` with this unit's formatting, for adding elsewhere. A part of a paragraph cannot move. */
  move?: ((draft: Draft) => Draft) | undefined;
  /** Adds those of `drafts` that belong to its own table, and returns the others. */
  join?(side: Side, drafts: Draft[]): Draft[];
  insert(side: Side, drafts: Draft[]): void;
}

export const keyOfDraft = (draft: Draft): string => (draft.cells ? draft.source : keyOf(draft.runs));

/** Whether a paragraph has to leave its element: to join or leave a list, or change its level. */
export function changesList({ item }: Place, quoted: Shape, written: Shape): boolean {
  if (item) {
    const changesLevel = Math.abs(quoted.indent - written.indent) >= NESTING_STEP;
    return !!quoted.list && (!written.list || changesLevel);
  }
  // A to-do reads with a bullet though it is in no list.
  const needsList = !!written.list && !isFlatTodo(written);
  return needsList && (quoted.list !== written.list || quoted.tags.some(isCheckbox));
}

/** `draft` as a paragraph of the page that has to be added again elsewhere. */
export function relocated({ paragraph: { holder }, item }: Place, draft: Draft, runs: Run[]): Draft {
  const name = draft.shape.heading ? `h${draft.shape.heading}` : 'p';
  const origin = isTag(holder) && holder.name === name ? holder : undefined;
  // An item's number is that of the place which it leaves.
  const number = item ? undefined : draft.shape.number;
  return { ...draft, shape: { ...draft.shape, number }, runs, origin };
}

/** A row, or a code block where there was none, needs an element of its own. */
export const fitsParagraph = (place: Place, draft: Draft): boolean =>
  !draft.cells && (place.fenced || !draft.inCodeBlock);

export const paragraphUnit = (editor: Editor, place: Place, key: string, edit: Unit['edit']): Unit => ({
  key,
  place,
  takes: (draft) => fitsParagraph(place, draft),
  edit,
  remove: () => editor.remove(place),
  insert: (side, drafts) => editor.insert(place, side, drafts),
});

/** Runs without the white space at their ends, and where what is left starts. Code keeps its indentation. */
function trimmed(runs: Run[], isCode: boolean): { runs: Run[]; start: number } {
  const text = textOf(runs).replaceAll('\ufffc', ' ');
  const start = text.search(isCode ? /[^\n]|$/ : /\S|$/);
  return { runs: cutRuns(runs, [start, Math.max(start, text.trimEnd().length)])[1] ?? [], start };
}

/** A whole paragraph, quoted with its Markdown. */
export function quotedParagraph(editor: Editor, place: Place, quoted: Draft | undefined): Unit {
  const trim = (runs: Run[]) => trimmed(runs, place.fenced);
  const { runs: actual, start } = trim(place.paragraph.runs);
  const key = keyOf(actual);
  const merged = (draft: Draft): Run[] => {
    if (!quoted || keyOf(quoted.runs) !== key) {
      throw new Failure(
        'unsupported',
        'This text cannot be edited together with its Markdown. Nothing was written. Quote only the words to change.',
      );
    }
    return mergeText(actual, trim(quoted.runs).runs, trim(draft.runs).runs);
  };
  const move = (draft: Draft): Draft => relocated(place, draft, merged(draft));
  const unit = paragraphUnit(editor, place, key, (draft) => {
    const shape = quoted?.shape ?? draft.shape;
    if (changesList(place, shape, draft.shape)) return move(draft);
    if (quoted?.source === draft.source) return undefined;
    const changed = difference(actual, merged(draft));
    if (changed.end > changed.start || changed.runs.length > 0) {
      editor.rewrite(place, { runs: changed.runs, start: start + changed.start, end: start + changed.end });
    }
    editor.reshape(place, shape, draft.shape);
    return undefined;
  });
  return { ...unit, move };
}

/** Rows next to a table join it, and list items in front of a list join that. */
function insertBetween(previous: Unit | undefined, next: Unit | undefined, drafts: Draft[]): void {
  const unjoined = previous?.join?.('after', drafts) ?? drafts;
  const rest = next?.join?.('before', unjoined) ?? unjoined;
  const joinsNext = next?.place?.item && !previous?.place?.item && rest.every(({ shape }) => shape.list);
  if (rest.length === 0) return;
  if (previous && !joinsNext) previous.insert('after', rest);
  else next?.insert('before', rest);
}

/** The units that turn up unchanged out of their order, by the index of their draft. Takes both out of `pairs`. */
function takeMoves(units: Unit[], drafts: Draft[], pairs: Map<number, number>): Map<number, Unit> {
  const keys = drafts.map(keyOfDraft);
  const stays = ([at, index]: [number, number]): boolean => units[index]?.key === keys[at] || !units[index]?.move;
  const staying = new Map([...pairs].filter(stays));
  const fixed = new Set(staying.values());
  const free = Map.groupBy(
    units.filter((unit, index) => unit.move && !fixed.has(index)),
    ({ key }) => key,
  );
  const moves = new Map<number, Unit>();
  keys.forEach((key, at) => {
    const unit = staying.has(at) ? undefined : free.get(key)?.shift();
    if (unit) moves.set(at, unit);
  });
  const moved = new Set<Unit | undefined>(moves.values());
  for (const [at, index] of pairs) if (moves.has(at) || moved.has(units[index])) pairs.delete(at);
  return moves;
}

function pairBySimilarity(units: Unit[], drafts: Draft[]): Map<number, number> {
  const keys = units.map(({ key }) => key);
  return pairLines(keys, drafts.map(keyOfDraft));
}

/**
 * Makes `units` read as `drafts`: a draft that is paired with a unit is an edit of it, and the rest are added or removed.
 *
 * @param pairs The index of a unit, by the index of its draft.
 */
export function reconcile(units: Unit[], drafts: Draft[], pairs = pairBySimilarity(units, drafts)): void {
  const moves = takeMoves(units, drafts, pairs);
  /** The first unit that has been neither edited nor removed. */
  let next = 0;
  let additions: Draft[] = [];

  /** Puts the waiting additions in place of the units before this one. */
  function advanceTo(index: number): void {
    insertBetween(units[next - 1], units[next], additions);
    for (const unit of units.slice(next, index)) unit.remove();
    additions = [];
    next = index + 1;
  }

  drafts.forEach((draft, at) => {
    const index = pairs.get(at) ?? -1;
    const unit = units[index];
    if (!unit?.takes(draft)) {
      additions.push(moves.get(at)?.move?.(draft) ?? draft);
      return;
    }
    const replacement = unit.edit(draft);
    if (replacement) additions.push(replacement);
    else advanceTo(index);
  });
  advanceTo(units.length);
}
