import { isBuiltIn, isCheckbox, type Tag, tagValue } from '../../page/model/tags.ts';
import { Property } from '../schema.ts';
import type { Properties } from '../store/properties.ts';

/** Labels are in the user's language, so a built-in tag is also known by its icon. [MS-ONE] 2.3.86. */
const NAMES_BY_SHAPE: Record<number, string> = {
  8: 'client-request',
  13: 'important',
  15: 'question',
  17: 'critical',
  18: 'phone-number',
  21: 'idea',
  23: 'address',
  24: 'remember-for-blog',
  28: 'to-do-priority-1',
  71: 'to-do-priority-2',
  95: 'discuss-with-manager',
  100: 'project-a',
  101: 'project-b',
  106: 'send-in-email',
  109: 'phone-number',
  118: 'contact',
  121: 'music-to-listen-to',
  122: 'movie-to-see',
  125: 'web-site-to-visit',
  131: 'password',
  132: 'book-to-read',
  136: 'highlight',
};
const NUMBERED_BOXES = new Set([28, 30, 32, 48, 50, 52, 69, 71, 73]);
const COMPLETED = 1;

const isBox = (shape: number): boolean =>
  (shape >= 1 && shape <= 12) || (shape >= 89 && shape <= 99) || NUMBERED_BOXES.has(shape);

function tagOf(state: Properties): Tag {
  // An Outlook task has no definition, and carries its own shape.
  const definition = state.object(Property.tagDefinition)?.properties ?? state;
  const shape = definition.integer(Property.tagShape) ?? 0;
  const label = definition.text(Property.tagLabel) ?? '';
  const labelWords = label.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const done = isBox(shape) && ((state.integer(Property.tagStatus) ?? 0) & COMPLETED) !== 0;

  const labelled = { name: labelWords.join('-'), done };
  if (isBuiltIn(labelled) && isCheckbox(labelled) === isBox(shape)) return labelled;
  const fallback = isBox(shape) ? 'to-do' : labelled.name || 'highlight';
  return { name: NAMES_BY_SHAPE[shape] ?? fallback, done };
}

/** The value of `data-tag` for some content. */
export function tagList(content: Properties): string {
  const values = content.sets(Property.tags).map((state) => tagValue(tagOf(state)));
  return [...new Set(values)].join(', ');
}
