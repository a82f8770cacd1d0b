// Two kinds of record tie text to pages. An ink record holds the text of one ink, the id of the transcribed ink that
// came before it on the page, or both. A page record names the page's latest transcribed ink. A move keeps the ink
// and an edit keeps the page, so one of the two always leads to the text.
import { z } from 'zod';
import { RENDER_VERSION } from '../ink/render/version.ts';
import { digest } from '../platform/hash.ts';

export const inkIdSchema = z.string().regex(/^[\w-]{1,100}$/);

const inkRecord = z.object({
  kind: z.literal('ink'),
  inkId: inkIdSchema,
  savedAt: z.number(),
  /** Saved without a tile, or under another tiling. It stands until every tile has been saved. */
  whole: z.object({ text: z.string(), complete: z.boolean() }).optional(),
  tiles: z.array(z.string().nullable()),
  /** The renderer that cut those tiles. Absent for the first. */
  renderVersion: z.number().optional(),
  earlier: inkIdSchema.optional(),
});
const pageRecord = z.object({
  kind: z.literal('page'),
  pageId: z.string(),
  inkId: inkIdSchema,
  savedAt: z.number(),
});
export const recordSchema = z.discriminatedUnion('kind', [inkRecord, pageRecord]);

export type InkRecord = z.infer<typeof inkRecord>;
export type TranscriptRecord = z.infer<typeof recordSchema>;
export type Lookup = (id: string) => TranscriptRecord | undefined;

export interface InkPage {
  pageId: string;
  /** Absent once the page has no ink. */
  inkId?: string | undefined;
}

export const inkKey = (inkId: string) => `ink-${inkId}`;
export const pageKey = (pageId: string) => `page-${digest(pageId)}`;
export const keyOf = (record: TranscriptRecord) =>
  record.kind === 'ink' ? inkKey(record.inkId) : pageKey(record.pageId);

export const textOf = (record: InkRecord | undefined): string =>
  [record?.whole?.text, ...(record?.tiles ?? [])].filter(Boolean).join('\n\n');

export const missingTiles = (record: InkRecord): number[] =>
  record.whole?.complete ? [] : record.tiles.flatMap((text, index) => (text === null ? [index + 1] : []));

/** Whether the record's tiles were cut as today's are. If not, tile 2 of one is other ink than tile 2 of the other. */
export const hasCurrentTiling = (record: InkRecord): boolean => record.renderVersion === RENDER_VERSION;

export interface Transcript {
  text: string;
  /** The text is of ink that has changed since. */
  outdated: boolean;
  missingTiles: number[];
  /** Tiles are missing, and the page is cut differently now, so their numbers no longer say which. */
  isRetiled?: boolean;
  savedAt: number;
  /** While tiles are missing: what was transcribed of the page's earlier ink. */
  earlierText?: string;
}

const MAX_LINEAGE = 8;

/** The page's transcribed inks, newest first, back to a complete one. */
export function lineage(lookUp: Lookup, { pageId, inkId }: InkPage): InkRecord[] {
  const ink = (id: string | undefined) => {
    const record = id === undefined ? undefined : lookUp(inkKey(id));
    return record?.kind === 'ink' ? record : undefined;
  };
  const latest = lookUp(pageKey(pageId))?.inkId;
  const own = ink(inkId);
  const found: InkRecord[] = [];
  let record = textOf(own) ? own : (ink(own?.earlier) ?? ink(latest));
  while (record && !found.includes(record) && found.length < MAX_LINEAGE) {
    found.push(record);
    record = missingTiles(record).length > 0 ? ink(record.earlier) : undefined;
  }
  return found;
}

/** The page's transcript, and the records that would keep it through the next move or edit. */
export function resolve(lookUp: Lookup, page: InkPage): { transcript?: Transcript; links: TranscriptRecord[] } {
  const { pageId, inkId } = page;
  const [newest, ...older] = lineage(lookUp, page);
  if (!newest) return { links: [] };
  const { savedAt } = newest;
  const links: TranscriptRecord[] = [];
  if (inkId !== undefined && !lookUp(inkKey(inkId))) {
    links.push({ kind: 'ink', inkId, savedAt, tiles: [], earlier: newest.inkId });
  }
  const link = lookUp(pageKey(pageId));
  if (!link || (link.inkId !== newest.inkId && link.savedAt < savedAt)) {
    links.push({ kind: 'page', pageId, inkId: newest.inkId, savedAt });
  }
  const transcript: Transcript = {
    text: textOf(newest),
    outdated: newest.inkId !== inkId,
    missingTiles: missingTiles(newest),
    savedAt,
  };
  if (transcript.missingTiles.length > 0 && !hasCurrentTiling(newest)) transcript.isRetiled = true;
  const earlierText = older.map(textOf).join('\n\n');
  return { transcript: earlierText ? { ...transcript, earlierText } : transcript, links };
}

/** Text always beats a mere link; otherwise the later save wins. */
export function supersedes(record: TranscriptRecord, current: TranscriptRecord | undefined): boolean {
  if (!current) return true;
  const hasText = (candidate: TranscriptRecord) => candidate.kind === 'ink' && textOf(candidate) !== '';
  return hasText(record) === hasText(current) ? record.savedAt > current.savedAt : hasText(record);
}
