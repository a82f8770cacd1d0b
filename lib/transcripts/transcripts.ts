import { RENDER_VERSION } from '../ink/render/version.ts';
import { Failure, ignoring } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { fromArchive, refusedImport, toArchive } from './archive.ts';
import {
  hasCurrentTiling,
  type InkPage,
  type InkRecord,
  inkIdSchema,
  inkKey,
  lineage,
  missingTiles,
  pageKey,
  resolve,
  type Transcript,
  type TranscriptRecord,
  textOf,
} from './records.ts';
import { openTranscriptStore, type TranscriptStore } from './store.ts';

/** For one ink. At the six bytes that JSON can spend on a character, it still fits a document. */
export const MAX_TRANSCRIPT_LENGTH = 150_000;

interface Save {
  pageId: string;
  inkId: string;
  text: string;
  /** From 1. Replaces that tile's part only. */
  tile?: number | undefined;
  tileCount: number;
}

export interface Transcripts {
  store: TranscriptStore;
  save(transcript: Save): Promise<{ missingTiles: number[]; replacedCharacters: number }>;
  find(page: InkPage): Promise<Transcript | undefined>;
  follow(move: { fromPageId: string; toPageId: string }): Promise<void>;
  export(): Promise<{ json: string; transcripts: number }>;
  /** `kept` counts transcripts of which the store has the same or a newer one. */
  import(json: string): Promise<{ imported: number; kept: number }>;
}

const countTexts = (records: TranscriptRecord[]) =>
  records.filter((record) => record.kind === 'ink' && textOf(record)).length;

const charactersIn = (record: InkRecord | undefined) => [record?.whole?.text, ...(record?.tiles ?? [])].join('').length;

function checkSave({ inkId, text, tile, tileCount }: Save): void {
  if (!inkIdSchema.safeParse(inkId).success) {
    throw new Failure('invalid', 'That is not an ink id. Pass the ink.id that get_page_content returned.');
  }
  if (!text.trim()) {
    throw new Failure('invalid', 'The transcript is empty. For ink with no words, save a short description of it.');
  }
  if (tile !== undefined && !(Number.isInteger(tile) && tile >= 1 && tile <= tileCount)) {
    throw new Failure('invalid', `This ink has tiles 1 to ${tileCount}, so there is no tile ${tile}.`);
  }
}

function checkLength(record: InkRecord): void {
  const { length } = textOf(record);
  if (length <= MAX_TRANSCRIPT_LENGTH) return;
  throw new Failure(
    'too-large',
    `A page's transcript is at most ${MAX_TRANSCRIPT_LENGTH} characters, and this would make it ${length}. Nothing was saved.`,
  );
}

/** The parts after a save. Tiles of another tiling cover other ink, so they stay until the new set is complete. */
function partsAfter(
  current: InkRecord | undefined,
  { text, tile, tileCount }: Save,
): Pick<InkRecord, 'whole' | 'tiles'> {
  if (tile === undefined) return { whole: { text, complete: true }, tiles: [] };
  const sameTiling = current?.tiles.length === tileCount && hasCurrentTiling(current);
  const savedTiles = sameTiling ? current.tiles : Array<string | null>(tileCount).fill(null);
  const tiles = savedTiles.with(tile - 1, text);
  const isComplete = !tiles.includes(null);
  if (isComplete || !current || !textOf(current)) return { tiles };
  if (sameTiling) return { tiles, whole: current.whole };
  return { tiles, whole: { text: textOf(current), complete: missingTiles(current).length === 0 } };
}

export function openTranscripts(runtime: Runtime): Transcripts {
  const store = openTranscriptStore(runtime);
  return {
    store,

    async save(save) {
      checkSave(save);
      const { pageId, inkId } = save;
      const known = await store.read((lookUp) => lineage(lookUp, save));
      const earlier = known.find((record) => record.inkId !== inkId)?.inkId;
      let savedAt = Math.max(runtime.clock.now(), ...known.map((record) => record.savedAt + 1));
      let outcome = { missingTiles: [] as number[], replacedCharacters: 0 };
      await store.update(inkKey(inkId), (stored) => {
        const current = stored?.kind === 'ink' ? stored : undefined;
        savedAt = Math.max(savedAt, (current?.savedAt ?? 0) + 1);
        const next: InkRecord = { kind: 'ink', inkId, savedAt, earlier, ...partsAfter(current, save) };
        if (save.tile !== undefined) next.renderVersion = RENDER_VERSION;
        checkLength(next);
        const replaced = charactersIn(current) + save.text.length - charactersIn(next);
        outcome = { missingTiles: missingTiles(next), replacedCharacters: Math.max(0, replaced) };
        return next;
      });
      await store.update(pageKey(pageId), () => ({ kind: 'page', pageId, inkId, savedAt }));
      await store.announce([inkKey(inkId), pageKey(pageId)]);
      return outcome;
    },

    async find(page) {
      const { transcript, links } = await store.read((lookUp) => resolve(lookUp, page));
      await store.merge(links).catch(ignoring('store-unavailable'));
      return transcript;
    },

    async follow({ fromPageId, toPageId }) {
      const link = await store.get(pageKey(fromPageId));
      if (link?.kind === 'page') await store.merge([{ ...link, pageId: toPageId }]);
    },

    async export() {
      const records = await store.all();
      return {
        json: toArchive(records),
        transcripts: countTexts(records),
      };
    },

    async import(json) {
      const records = fromArchive(json);
      const overlong = records.findIndex(
        (record) => record.kind === 'ink' && textOf(record).length > MAX_TRANSCRIPT_LENGTH,
      );
      if (overlong >= 0)
        throw refusedImport(`Record ${overlong + 1} has over ${MAX_TRANSCRIPT_LENGTH} characters of text.`);
      const imported = countTexts(await store.merge(records));
      return { imported, kept: countTexts(records) - imported };
    },
  };
}
