// The file that `transcripts export` writes and `transcripts import` reads.
import { z } from 'zod';
import { FORMAT, parseStored } from '../platform/documents.ts';
import { Failure } from '../platform/errors.ts';
import { recordSchema, type TranscriptRecord } from './records.ts';

const KIND = 'onenote-mcp transcripts';
const labelSchema = z.object({ kind: z.literal(KIND) });
const archiveSchema = labelSchema.extend({ format: z.number(), records: z.array(recordSchema) });

export const refusedImport = (cause: string): Failure => new Failure('invalid', `${cause} Nothing was imported.`);

export const toArchive = (records: TranscriptRecord[]): string =>
  `${JSON.stringify({ kind: KIND, format: FORMAT, records }, null, 2)}\n`;

function parseJson(json: string): unknown {
  if (!json.trim()) throw refusedImport('The file is empty.');
  try {
    return JSON.parse(json);
  } catch (error) {
    // The parser may quote the file, whose text is somebody's notes.
    const [reason] = (error as Error).message.split(/, (?:\.\.\.)?"/, 1);
    throw refusedImport(`The file is not JSON, or is cut off: ${reason}.`);
  }
}

function describe({ path, message }: z.core.$ZodIssue): string {
  const [, index, ...field] = path;
  if (typeof index !== 'number') return `The file's field "${path.join('.')}" is wrong. ${message}.`;
  const place = field.length > 0 ? `, field "${field.join('.')}",` : '';
  return `Record ${index + 1}${place} is wrong. ${message}.`;
}

export function fromArchive(json: string): TranscriptRecord[] {
  const data = parseJson(json);
  if (!labelSchema.safeParse(data).success) {
    throw refusedImport(`The file is not from \`transcripts export\`: its field "kind" is not "${KIND}".`);
  }
  try {
    return parseStored(archiveSchema, data).records;
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    throw issue ? refusedImport(describe(issue)) : error;
  }
}
