import type { Document } from 'domhandler';
import { Failure } from '../../platform/errors.ts';
import { parsePage } from '../model/parse.ts';
import type { PatchCommand } from '../model/patch.ts';
import { isCheckbox, setTags, tagsOf, tagValue } from '../model/tags.ts';
import { asTyped, escapeXml } from '../model/xhtml.ts';
import { PageContent } from '../read/blocks.ts';
import { PageMarkdown } from '../read/markdown.ts';
import { plainText } from '../read/read.ts';
import { refuseOversized } from '../write/size.ts';
import { stretches } from './align.ts';
import { PageChanges } from './changes.ts';
import { Editor } from './editor.ts';
import { type EditEvidence, evidenceOf } from './evidence.ts';
import { fold, isSpace } from './fold.ts';
import { editInMarkdown, editRows } from './in-markdown.ts';
import { editInText } from './in-text.ts';
import { Locator, nearest, withoutMarkup } from './locate.ts';

const MAX_EDITS = 100;
const MAX_EDIT_CHARACTERS = 200_000;
const SHOWN = 10;

export interface EditPlan {
  commands: PatchCommand[];
  /** The lines of Markdown that change. Swapping the two makes the edit that reverses it. */
  changes: { before: string; after: string }[];
  /** Resource URLs of images in the replaced elements. The commands must pass through `embedImages` before they are sent. */
  images: string[];
  /** For `editOutcome`, which tells whether the edit shows on a later reading. */
  evidence: EditEvidence;
}

const markdownOf = (document: Document): PageMarkdown => new PageMarkdown(new PageContent(document).blocks);

function changedLines(before: string, after: string): EditPlan['changes'] {
  const linesOf = (text: string): string[] => text.split(/(?<=[^\n])(?=\n(?! *\|---))/).filter(Boolean);
  const [old, next] = [linesOf(before), linesOf(after)];
  const keys = (lines: string[]): string[] => lines.map((line) => line.replace(/^\n+/, ''));
  return stretches(keys(old), keys(next))
    .filter(({ same }) => !same)
    .map(({ old: [a, b], next: [c, d] }) => {
      // An addition or a removal is shown with a neighbouring line, so that either side can be quoted.
      const bare = a === b || c === d;
      const [back, on] = [bare && a > 0 ? 1 : 0, bare && a === 0 ? 1 : 0];
      const show = (lines: string[], from: number, to: number): string =>
        lines
          .slice(from - back, to + on)
          .join('')
          .replace(/^\n+/, '');
      return { before: show(old, a, b), after: show(next, c, d) };
    });
}

/** What changed between the page as it was read and its tree, which the edit has since changed. */
function comparison(before: PageMarkdown, edited: Document): Pick<EditPlan, 'changes' | 'evidence'> {
  const after = markdownOf(edited);
  return { changes: changedLines(before.text, after.text), evidence: evidenceOf(before, after) };
}

export function planEdits(html: string, edits: { oldText: string; newText: string }[]): EditPlan {
  const size = edits.reduce((sum, { oldText, newText }) => sum + oldText.length + newText.length, 0);
  if (edits.length > MAX_EDITS || size > MAX_EDIT_CHARACTERS) {
    throw new Failure(
      'too-large',
      `One call takes at most ${MAX_EDITS} edits and ${MAX_EDIT_CHARACTERS.toLocaleString('en')} characters. Send them in parts.`,
    );
  }
  const document = parsePage(html);
  const markdown = markdownOf(document);
  const locator = new Locator(markdown);
  const editor = new Editor(document, markdown);
  edits.forEach((edit, index) => {
    const name = edits.length > 1 ? `The oldText of edit ${index + 1}` : 'oldText';
    if (isSpace(edit.oldText))
      throw new Failure('invalid', `${name} is empty. Quote the text to change, or use append_to_page to add some.`);
    const match = locator.locate(asTyped(edit.oldText), asTyped(edit.newText), name);
    if ('range' in match) editInMarkdown(editor, match.range, match.newText);
    else if ('rows' in match) editRows(editor, match.rows, match.oldText, match.newText);
    else editInText(editor, match.quotes, match.oldText, match.newText);
  });
  const plan = editor.finish();
  return { ...plan, ...comparison(markdown, document) };
}

const comparable = (text: string): string => fold(text).replaceAll('\n', ' ').trim().toLowerCase();

/** Ticks or clears the checkbox with this text, or else the one that contains it. `occurrence` counts from 1. */
export function planTodo(
  html: string,
  todo: { text: string; done: boolean; occurrence?: number | undefined },
): EditPlan {
  const document = parsePage(html);
  const markdown = markdownOf(document);
  const boxes = markdown.places.flatMap((place) =>
    place.paragraph.tags.filter(isCheckbox).map((tag) => ({
      tag,
      carriers: place.paragraph.tagged,
      text: comparable(plainText(place.paragraph)),
      line: markdown.text.slice(place.start, place.end).trim(),
    })),
  );
  const wanted = [todo.text, withoutMarkup(todo.text)].map(comparable).filter(Boolean);
  const exact = boxes.filter(({ text }) => wanted.includes(text));
  const matches =
    exact.length > 0
      ? exact
      : boxes.filter(({ text, line }) => wanted.some((part) => text.includes(part) || comparable(line).includes(part)));
  if (matches.length === 0) {
    const lines = boxes.map(({ line }) => line);
    const near = nearest(lines.join('\n'), todo.text);
    const shown = near.length > 0 ? near : lines.slice(0, SHOWN).map((line) => JSON.stringify(line.slice(0, 200)));
    const hint = shown.length > 0 ? 'No checkbox has this text. The closest are:' : 'This page has no checkboxes.';
    throw new Failure('invalid', `Nothing was written. ${hint}`, { quoted: shown.join('\n') });
  }
  const box = matches[(todo.occurrence ?? (matches.length === 1 ? 1 : 0)) - 1];
  if (!box) {
    const listed = matches
      .slice(0, SHOWN)
      .map(({ line }, index) => `${index + 1}: ${JSON.stringify(line.slice(0, 200))}`);
    throw new Failure(
      'invalid',
      `The text matches ${matches.length} ${matches.length > 1 ? 'checkboxes' : 'checkbox'}. Nothing was written. Give occurrence as one of:`,
      { quoted: listed.join('\n') },
    );
  }
  const changes = new PageChanges(document);
  for (const carrier of box.tag.done === todo.done ? [] : box.carriers) {
    const tags = tagsOf(carrier);
    const own = tags.find((tag) => tagValue(tag) === tagValue(box.tag));
    if (!own) continue;
    own.done = todo.done;
    setTags(carrier, tags);
    changes.touch(carrier);
  }
  return { ...changes.finish(), ...comparison(markdown, document) };
}

/** Graph fetches no image by URL during an update, so those in a replaced element have to travel in the request. */
export function embedImages(
  commands: PatchCommand[],
  images: ReadonlyMap<string, { bytes: Buffer; type: string }>,
): PatchCommand[] {
  const embedded = commands.map((command) => {
    let { content } = command;
    for (const [url, { bytes, type }] of images) {
      const mediaType = type.match(/^image\/[\w.+-]+/)?.[0] ?? 'image/png';
      content = content.replaceAll(
        ` src="${escapeXml(url)}"`,
        () => ` src="data:${mediaType};base64,${bytes.toString('base64')}"`,
      );
    }
    return { ...command, content };
  });
  refuseOversized(JSON.stringify(embedded));
  return embedded;
}
