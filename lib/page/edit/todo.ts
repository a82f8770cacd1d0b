import { Failure } from '../../platform/errors.ts';
import { parsePage } from '../model/parse.ts';
import { isCheckbox, setTags, type Tag, tagsOf, tagValue } from '../model/tags.ts';
import type { Paragraph } from '../read/blocks.ts';
import type { PageMarkdown } from '../read/markdown.ts';
import { plainText } from '../read/read.ts';
import { PageChanges } from './changes.ts';
import { fold } from './fold.ts';
import { similarQuotes } from './hints.ts';
import { withoutMarkup } from './locate.ts';
import { type EditPlan, markdownOf, planOf } from './plan.ts';

const BOXES_SHOWN = 10;
const LONGEST_SHOWN = 200;

export interface Todo {
  text: string;
  done: boolean;
  /** Which of several matching checkboxes, from 1. */
  occurrence?: number | undefined;
}

interface Checkbox {
  tag: Tag;
  paragraph: Paragraph;
  /** Its Markdown. */
  line: string;
}

const comparable = (text: string): string => fold(text).replaceAll('\n', ' ').trim().toLowerCase();
const quoted = ({ line }: Checkbox): string => JSON.stringify(line.slice(0, LONGEST_SHOWN));

function checkboxesOf({ text, places }: PageMarkdown): Checkbox[] {
  return places.flatMap(({ paragraph, start, end }) =>
    paragraph.tags.filter(isCheckbox).map((tag) => ({ tag, paragraph, line: text.slice(start, end).trim() })),
  );
}

const HANDWRITTEN = 'Nothing was written. That to-do is handwriting, which can only be ticked in OneNote.';

/** Those with exactly this text, or else those that contain it. A handwritten to-do is never taken for part of a typed one. */
function matching(boxes: Checkbox[], text: string, handwritten: string[]): Checkbox[] {
  const wanted = [text, withoutMarkup(text)].map(comparable).filter(Boolean);
  const textOf = (box: Checkbox): string => comparable(plainText(box.paragraph));
  const contains = (whole: string): boolean => wanted.some((part) => whole.includes(part));
  const exact = boxes.filter((box) => wanted.includes(textOf(box)));
  if (exact.length > 0) return exact;
  if (handwritten.some((line) => wanted.includes(comparable(line)))) throw new Failure('invalid', HANDWRITTEN);
  return boxes.filter((box) => contains(textOf(box)) || contains(comparable(box.line)));
}

function noSuchBox(boxes: Checkbox[], text: string): Failure {
  const similar = similarQuotes(boxes.map(({ line }) => line).join('\n'), text);
  const shown = similar.length > 0 ? similar : boxes.slice(0, BOXES_SHOWN).map(quoted);
  const hint = shown.length > 0 ? 'No checkbox has this text. The closest are:' : 'This page has no checkboxes.';
  return new Failure('invalid', `Nothing was written. ${hint}`, { quoted: shown.join('\n') });
}

function findCheckbox(boxes: Checkbox[], { text, occurrence }: Todo, handwritten: string[]): Checkbox {
  const matches = matching(boxes, text, handwritten);
  if (matches.length === 0) throw noSuchBox(boxes, text);
  const isClear = occurrence !== undefined || matches.length === 1;
  const box = isClear ? matches[(occurrence ?? 1) - 1] : undefined;
  if (box) return box;
  const listed = matches.slice(0, BOXES_SHOWN).map((match, index) => `${index + 1}: ${quoted(match)}`);
  throw new Failure(
    'invalid',
    `The text matches ${matches.length} ${matches.length > 1 ? 'checkboxes' : 'checkbox'}. Nothing was written. Give occurrence as one of:`,
    { quoted: listed.join('\n') },
  );
}

/** Ticks or clears a checkbox. `handwritten` are the to-dos in the page's ink. */
export function planTodo(html: string, todo: Todo, handwritten: string[] = []): EditPlan {
  const document = parsePage(html);
  const markdown = markdownOf(document);
  const box = findCheckbox(checkboxesOf(markdown), todo, handwritten);
  const changes = new PageChanges(document);
  const carriers = box.tag.done === todo.done ? [] : box.paragraph.tagged;
  for (const carrier of carriers) {
    const tags = tagsOf(carrier);
    const own = tags.find((tag) => tagValue(tag) === tagValue(box.tag));
    if (!own) continue;
    own.done = todo.done;
    setTags(carrier, tags);
    changes.touch(carrier);
  }
  return planOf(changes.finish(), markdown, document);
}
