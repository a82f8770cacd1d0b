// What the mirror stores from section files. extracts.ts says when it holds.
import { z } from 'zod';

const time = z.number();

export const extract = z.object({
  /** When the download started, and the stamp that the section was listed under. */
  readAt: time,
  stamp: z.string().optional(),
  /** Blob names. The HTML is only kept while the page has no copy. */
  html: z.string().optional(),
  recognised: z.string().optional(),
  /** A hash of the file's ink, and the id of Graph's ink once the two are paired. */
  inkHash: z.string().optional(),
  inkId: z.string().optional(),
  /** Graph may have trailed the file when they were paired. A copy from after this that has the same ink settles it. */
  settlesAt: time.optional(),
  /** `key` is the file's name for the bytes, and `resourceId` is Graph's, once the two are paired. */
  attachments: z
    .array(z.object({ key: z.string(), name: z.string(), text: z.string(), resourceId: z.string().optional() }))
    .optional(),
});

/** How downloading a section's file has gone. */
export const fileState = z.object({
  /** Of the last download that was read. */
  readAt: time.optional(),
  stamp: z.string().optional(),
  /** Listed pages that it did not have, or that could not be read. */
  unmatched: z.number().optional(),
  /** Downloads that followed one another closely, and how many of the last brought nothing new. */
  repeats: z.number().optional(),
  fruitless: z.number().optional(),
  /** `maxBytes` is the limit that the file was over. */
  problem: z.object({ message: z.string(), at: time, count: z.number(), maxBytes: z.number().optional() }).optional(),
});

export const fileSummary = fileState.extend({
  /** The section has been listed under another stamp since. */
  isChanged: z.boolean(),
  /** Pages that are known only from the file, and pages with recognised words. */
  standingIn: z.number(),
  withWords: z.number(),
  /** Pages that a newer file could tell of: those with no copy, or with ink and no words. */
  lacking: z.number(),
  /** Pages whose ink has changed since it was paired. */
  outrun: z.number(),
  unpaired: z.number(),
});

export type Extract = z.infer<typeof extract>;
export type FileState = z.infer<typeof fileState>;
export type FileSummary = z.infer<typeof fileSummary>;
