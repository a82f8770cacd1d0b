// What is stored of an edit for evidence.ts. It stands apart so that reading it loads no parser.
import { z } from 'zod';

const beforeAndAfter = <T extends z.ZodType>(value: T) => z.object({ before: value, after: value });

/** Plain data of at most a few kilobytes, with none of the page's text. */
export const editEvidenceSchema = z.object({
  /** The hash of the whole page. */
  page: beforeAndAfter(z.string()),
  /** How often the page has each line that the edit adds or takes away. */
  counts: z.array(beforeAndAfter(z.number()).extend({ line: z.string() })),
  /** Each changed spot, with the lines around it. */
  spots: z.array(beforeAndAfter(z.array(z.string()))),
});
export type EditEvidence = z.infer<typeof editEvidenceSchema>;

/** The hashes of the lines that the edit adds or removes. */
export const changedLines = (evidence: EditEvidence | undefined): string[] =>
  evidence?.counts.map(({ line }) => line) ?? [];
