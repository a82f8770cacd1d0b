import type { Document } from 'domhandler';
import type { PatchCommand } from '../model/patch.ts';
import { PageContent } from '../read/blocks.ts';
import { PageMarkdown } from '../read/markdown.ts';
import { stretches } from './align.ts';
import { evidenceOf } from './evidence.ts';
import type { EditEvidence } from './evidence-schema.ts';

export interface EditPlan {
  /** Their pictures and files have yet to be given their bytes. */
  commands: PatchCommand[];
  /** The lines of Markdown that change. Swapping the two makes the edit that reverses it. */
  changes: { before: string; after: string }[];
  /** For `editOutcome`, which tells whether the edit shows on a later reading. */
  evidence: EditEvidence;
}

/** Before each line's leading line ends. A table's header keeps its dashes. */
const LINE_BOUNDARY = /(?<=[^\n])(?=\n(?! *\|---))/;

export const markdownOf = (document: Document): PageMarkdown => new PageMarkdown(new PageContent(document).blocks);

const linesOf = (markdown: string): string[] => markdown.split(LINE_BOUNDARY).filter(Boolean);
const withoutGap = (line: string): string => line.replace(/^\n+/, '');

function changedLines(before: string, after: string): EditPlan['changes'] {
  const oldLines = linesOf(before);
  const newLines = linesOf(after);
  const changed = stretches(oldLines.map(withoutGap), newLines.map(withoutGap)).filter(({ same }) => !same);
  return changed.map(({ old, next }) => {
    // An addition or a removal is shown with a neighbouring line, so that either side can be quoted.
    const needsNeighbour = old[0] === old[1] || next[0] === next[1];
    const above = needsNeighbour && old[0] > 0 ? 1 : 0;
    const below = needsNeighbour && old[0] === 0 ? 1 : 0;
    const show = (lines: string[], [from, to]: [number, number]): string =>
      withoutGap(lines.slice(from - above, to + below).join(''));
    return { before: show(oldLines, old), after: show(newLines, next) };
  });
}

/** `before` is the page as it was read, and `edited` its tree, which has since been changed. */
export function planOf(commands: PatchCommand[], before: PageMarkdown, edited: Document): EditPlan {
  const after = markdownOf(edited);
  return { commands, changes: changedLines(before.text, after.text), evidence: evidenceOf(before, after) };
}
