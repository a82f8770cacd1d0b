// Edits whose oldText was found in the page's Markdown. The lines that one touches are read again with the edit made.
import { Failure } from '../../platform/errors.ts';
import { isBlank } from '../read/blocks.ts';
import type { PageMarkdown, Place, RowPlace } from '../read/markdown.ts';
import { codeDraft, type Draft } from './drafts.ts';
import type { Editor } from './editor.ts';
import { draftsOf, isAmongLetters, type Surroundings } from './excerpt.ts';
import { lastStartingBy, type Range } from './fold.ts';
import { quotedParagraph, reconcile, type Unit } from './reconcile.ts';
import { quotedRow } from './rows.ts';
import { hasLineBreak, textOf } from './text.ts';

const hasContent = ({ runs, cells }: Draft): boolean => !!cells || !runs.every(isBlank);

const lineStartAt = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;

function indentAt(text: string, lineStart: number): number {
  let end = lineStart;
  while (text[end] === ' ') end++;
  return end - lineStart;
}

/** A header's place includes the line of dashes under it. */
const isHeader = (text: string, { start, end }: RowPlace): boolean => text.slice(start, end).includes('\n');

/** The opening line of the code block that is open at the start of a line, if one is. */
function openFence({ text, places }: PageMarkdown, lineStart: number): string | undefined {
  const gapAfter = (index: number, end: number): string => text.slice(places[index]?.end, end);
  let index = lastStartingBy(places, lineStart);
  if (!places[index]?.fenced || gapAfter(index, lineStart).trim()) return undefined;
  while (places[index - 1]?.fenced && !gapAfter(index - 1, places[index]?.start ?? 0).trim()) index--;
  const fenceEnd = (places[index]?.start ?? 0) - 1;
  return text.slice(lineStartAt(text, fenceEnd), fenceEnd);
}

function paragraphAt(editor: Editor, place: Place): Unit {
  const { text } = editor.markdown;
  const source = text.slice(place.start, place.end);
  const indent = indentAt(text, place.start);
  if (!place.fenced) {
    return quotedParagraph(editor, place, draftsOf(source, { indent, amongLetters: isAmongLetters([place]) })[0]);
  }
  const code = textOf(place.paragraph.runs);
  return quotedParagraph(editor, place, codeDraft(code.replaceAll('\u00a0', ' ')));
}

function rowAt(editor: Editor, { row, start, end }: RowPlace): Unit {
  const [line = ''] = editor.markdown.text.slice(start, end).split('\n', 1);
  return quotedRow(editor, row, line.trim());
}

export function editInMarkdown(editor: Editor, match: Range, newText: string): void {
  const { markdown } = editor;
  const { text } = markdown;
  const isTouched = ({ start, end }: Range): boolean => start < match.end && match.start < end;
  const paragraphs = markdown.places.filter((place) => !place.inCell && isTouched(place));
  const rows = markdown.rows.filter(isTouched);
  const touched = [...paragraphs, ...rows].sort((a, b) => a.start - b.start);
  const first = touched[0];
  const last = touched.at(-1);
  if (!first || !last) {
    throw new Failure('invalid', 'oldText holds only markup. Nothing was written. Quote some of the text with it.');
  }

  const start = Math.min(first.start, lineStartAt(text, match.start));
  const end = Math.max(last.end, match.end);
  const edited = text.slice(start, match.start) + newText + text.slice(match.end, end);
  const fence = openFence(markdown, start);
  const code = paragraphs.filter(({ fenced }) => fenced);
  const surroundings: Surroundings = {
    indent: fence ? indentAt(fence, 0) : indentAt(text, start),
    fence,
    amongLetters: isAmongLetters(paragraphs),
    codeLineIsParagraph: code.length > 0 && !code.some(({ paragraph }) => hasLineBreak(paragraph.runs)),
  };
  if (rows[0]) surroundings.rows = isHeader(text, rows[0]) ? 'any' : 'body';

  const units = touched.map((place) => ('row' in place ? rowAt(editor, place) : paragraphAt(editor, place)));
  reconcile(units, draftsOf(edited.trimEnd(), surroundings).filter(hasContent));
}

/** An edit of whole rows that were quoted without their formatting. */
export function editRows(editor: Editor, rows: RowPlace[], oldText: string, newText: string): void {
  const startsAtHeader = !!rows[0] && isHeader(editor.markdown.text, rows[0]);
  const quoted = draftsOf(oldText.trim(), { rows: 'any' });
  const written = draftsOf(newText.trim(), { rows: startsAtHeader ? 'any' : 'body' });
  const units = rows.map(({ row }, index) => quotedRow(editor, row, quoted[index]?.source ?? ''));
  reconcile(units, written.filter(hasContent));
}
