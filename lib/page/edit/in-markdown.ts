import { Failure } from '../../platform/errors.ts';
import { isLettered } from '../model/lists.ts';
import { isBlank } from '../read/blocks.ts';
import { Format } from '../read/formats.ts';
import type { RowPlace } from '../read/markdown.ts';
import { withLettersAsNumbers } from '../write/lettered-lists.ts';
import { type Draft, draftsOf, literalDraft } from './drafts.ts';
import type { Editor } from './editor.ts';
import type { Range } from './fold.ts';
import { quotedParagraph, reconcile } from './reconcile.ts';
import { quotedRow } from './rows.ts';
import { hasLineBreak } from './text.ts';

const hasContent = ({ runs, cells }: Draft): boolean => !!cells || !runs.every(isBlank);

/** An edit that was matched in the Markdown: the lines and rows that it touches are read again with it made. */
export function editInMarkdown(editor: Editor, match: Range, newText: string): void {
  const { text, places, rows } = editor.markdown;
  const isTouched = ({ start, end }: Range): boolean => start < match.end && match.start < end;
  const paragraphs = places.filter((place) => !place.inCell && isTouched(place));
  const touched = [...paragraphs, ...rows.filter(isTouched)].sort((a, b) => a.start - b.start);
  const [first, last] = [touched[0], touched.at(-1)];
  if (!first || !last) {
    throw new Failure('invalid', 'oldText holds only markup. Nothing was written. Quote some of the text with it.');
  }
  const amongItems = paragraphs.some(({ item }) => item && isLettered(item));
  const numbered = (markdown: string) =>
    amongItems ? withLettersAsNumbers(markdown, { amongItems }).markdown : markdown;
  const units = touched.map((span) => {
    const source = text.slice(span.start, span.end);
    if ('row' in span) return quotedRow(editor, span.row, source.split('\n', 1).join().trim());
    const quoted = span.fenced
      ? literalDraft(source, Format.code)
      : draftsOf(numbered(source), { lineIsParagraph: false })[0];
    return quotedParagraph(editor, span, quoted);
  });
  const code = paragraphs.filter(({ fenced }) => fenced);
  const edited =
    text.slice(Math.min(first.start, match.start), match.start) +
    newText +
    text.slice(match.end, Math.max(last.end, match.end));
  const drafts = draftsOf(numbered(edited), {
    lineIsParagraph: false,
    codeLineIsParagraph: code.length > 0 && !code.some(({ paragraph }) => hasLineBreak(paragraph.runs)),
    literal: first === code[0] && first.start <= match.start ? 'fenced' : undefined,
  });
  reconcile(units, drafts.filter(hasContent));
}

/** An edit of whole rows that were quoted without their formatting. */
export function editRows(editor: Editor, rows: RowPlace[], oldText: string, newText: string): void {
  const quoted = draftsOf(oldText.trim(), { lineIsParagraph: false });
  const units = rows.map(({ row }, index) => quotedRow(editor, row, quoted[index]?.source ?? ''));
  reconcile(units, draftsOf(newText, { lineIsParagraph: false }).filter(hasContent));
}
