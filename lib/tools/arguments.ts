import { z } from 'zod';
import { Failure } from '../platform/errors.ts';

/** Checked without being listed, since a limit far above real use is not worth its tokens in every conversation. */
const upTo = (length: number) =>
  z.string().refine((text) => text.length <= length, `is over the limit of ${length} characters`);

export const filled = (length: number) =>
  upTo(length)
    .trim()
    .refine((text) => text !== '', 'must not be empty');

export const id = filled(500);
export const name = filled(1000);
export const title = upTo(2000);
export const pageId = filled(4000).describe('Page id or OneNote link');
export const cursor = upTo(200).optional();
export const sectionId = filled(1000).describe('Id or path');
export const date = upTo(100).optional();

export const ink = z
  .enum(['tiles', 'text', 'auto'])
  .optional()
  .describe('Handwriting as pictures; as its transcript or rough recognition; or as the transcript if current');

export const FILTERS = {
  path: name.optional().describe('Notebook, group or section: Journal/2026'),
  createdAfter: date.describe('The date under the title. 2027-01-02, a timestamp, or 7d'),
  createdBefore: date.describe('Exclusive'),
  modifiedAfter: date,
  modifiedBefore: date,
};

export const PAGING = {
  top: z
    .number()
    .refine((top) => top >= 1, 'must be 1 or more')
    .optional(),
  cursor,
};

export const CONTAINER = { containerType: z.enum(['notebook', 'sectionGroup']), containerId: id };

export const NAMES = {
  notebookName: name,
  sectionGroupName: upTo(1000).optional().describe('Nested: Outer/Inner'),
  sectionName: name,
};

export const CONTENT = { markdown: z.string().optional(), htmlFragment: z.string().optional() };

export const IGNORE_INK = { ignoreInk: z.boolean().optional() };

export const POSITION = { position: z.enum(['end', 'start']).optional(), ...IGNORE_INK };

export function contentOf({
  markdown,
  htmlFragment,
}: {
  markdown?: string | undefined;
  htmlFragment?: string | undefined;
}) {
  if (markdown !== undefined && !htmlFragment) return { markdown };
  if (htmlFragment !== undefined && !markdown) return { htmlFragment };
  throw new Failure(
    'invalid',
    'Give exactly one of markdown and htmlFragment (for a blank page, an empty markdown). Nothing was written.',
  );
}
