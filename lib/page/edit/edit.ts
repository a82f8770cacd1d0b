// Turns "replace this text with that" into PATCH commands. docs/editing.md says what an edit does and refuses.
//
// - A place is a paragraph of the page, with its position in the page's Markdown.
// - A match (locate.ts) is where an edit's oldText was found: in the Markdown, or in the plain text.
// - A draft (drafts.ts) is a paragraph or row of newText, parsed as an excerpt of the page (excerpt.ts).
// - A unit (reconcile.ts) is a paragraph or row that the match covers. Units are paired with drafts, and the rest are
//   removed or added.
// - The editor (editor.ts) changes the page's tree, and changes.ts turns that into the smallest commands.
// - A target (targets.ts) is the id by which a command names an element.
import { Failure } from '../../platform/errors.ts';
import { parsePage } from '../model/parse.ts';
import { asTyped } from '../model/xhtml.ts';
import { refuseLocalFiles } from '../write/from-markdown.ts';
import { refuseTooIntricate } from '../write/size.ts';
import { Editor } from './editor.ts';
import { isSpace } from './fold.ts';
import { editInMarkdown, editRows } from './in-markdown.ts';
import { editInText } from './in-text.ts';
import { type Edit, Locator } from './locate.ts';
import { type EditPlan, markdownOf, planOf } from './plan.ts';

export { planTodo } from './todo.ts';

const MAX_EDITS = 100;
const MAX_EDIT_CHARACTERS = 200_000;

function refuseTooMany(edits: Edit[]): void {
  const size = edits.reduce((sum, { oldText, newText }) => sum + oldText.length + newText.length, 0);
  if (edits.length <= MAX_EDITS && size <= MAX_EDIT_CHARACTERS) return;
  throw new Failure(
    'too-large',
    `One call takes at most ${MAX_EDITS} edits and ${MAX_EDIT_CHARACTERS.toLocaleString('en')} characters. Send them in parts.`,
  );
}

export function planEdits(html: string, edits: Edit[]): EditPlan {
  refuseTooMany(edits);
  refuseTooIntricate(edits.map(({ oldText, newText }) => oldText + newText).join(''), 'markdown');
  const document = parsePage(html);
  const markdown = markdownOf(document);
  const locator = new Locator(markdown);
  const editor = new Editor(document, markdown);
  edits.forEach(({ oldText, newText }, index) => {
    const name = edits.length > 1 ? `The oldText of edit ${index + 1}` : 'oldText';
    if (isSpace(oldText)) {
      throw new Failure('invalid', `${name} is empty. Quote the text to change, or use append_to_page to add some.`);
    }
    const match = locator.locate({ oldText: asTyped(oldText), newText: asTyped(newText) }, name);
    const isInCode = 'quotes' in match && match.quotes.every(({ place }) => place.fenced);
    if (!isInCode) refuseLocalFiles(match.newText, markdown.text);
    if ('range' in match) editInMarkdown(editor, match.range, match.newText);
    else if ('rows' in match) editRows(editor, match.rows, match.oldText, match.newText);
    else editInText(editor, match.quotes, match.oldText, match.newText);
  });
  return planOf(editor.finish(), markdown, document);
}
