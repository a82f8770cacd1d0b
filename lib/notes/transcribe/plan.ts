// What a run would send, worked out from the mirror before anything is sent.
import { tokensOf } from '../../ink/tiling/tiles.ts';
import type { Mirror } from '../../mirror/mirror.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Hit } from '../../search/index.ts';
import { type Call, openCall } from '../call.ts';
import { answer, pathOfHit } from '../query/answer.ts';
import { transcriptOf } from '../read/handwriting.ts';
import { type Pictures, picturesOfInk, untranscribedTiles } from '../read/pictures.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { isGivenUp } from './unusable.ts';

/** A longer page goes one tile to a request, and each answer is saved as it comes. */
const MOST_TILES_AT_ONCE = 8;
const TOKENS_PER_REQUEST = Math.ceil(INSTRUCTIONS.length / 3);
/** For a page that the mirror has no copy of yet. */
const USUAL_COST = { tiles: 2, tokens: 3000, showsContent: false, isGuess: true };

export interface PlanOptions {
  path?: string | undefined;
  limit?: number | undefined;
  model: string;
  onPage?(done: number, total: number): void;
}

export interface PlannedPage {
  id: string;
  /** Its path and title. */
  place: string;
  tiles: number;
  tokens: number;
  /** Its ink marks typed text or a picture, which the tiles show too. */
  showsContent: boolean;
  isGuess: boolean;
}

export interface Plan {
  /** Newest first. */
  pages: PlannedPage[];
  /** All the pages without a current transcript, by whether OneNote has read their ink. */
  unrecognised: number;
  recognised: number;
  /** Pages whose ink is that of a planned page. */
  duplicates: number;
  skipped: { place: string; cause: string }[];
  /** What the mirror lacks, where there may be more handwriting. */
  notCovered: string[];
}

/** What is to be sent of one page. */
export interface Work {
  pictures: Pictures;
  /** The tiles that its transcript lacks, from 1. */
  numbers: number[];
  /** They are all of its tiles, and go in one request. */
  isWhole: boolean;
}

/** Undefined if the transcript is current. */
export async function workOn(call: Call, page: OpenPage, inkId: string): Promise<Work | undefined> {
  const transcript = await transcriptOf(call, page.page.id, inkId);
  if (transcript.state === 'unavailable')
    throw new Failure('store-unavailable', 'The transcripts cannot be read. Try again later.');
  if (transcript.state === 'current') return undefined;
  const pictures = await picturesOfInk(call, page);
  const all = pictures.tiles.map((_, index) => index + 1);
  if (all.length === 0) throw new Failure('invalid', 'Its ink draws as nothing.');
  const numbers = transcript.state === 'partial' ? untranscribedTiles(transcript, all.length) : all;
  return { pictures, numbers, isWhole: numbers.length === all.length && all.length <= MOST_TILES_AT_ONCE };
}

async function costOf(call: Call, page: OpenPage, inkId: string) {
  const work = await workOn(call, page, inkId);
  if (!work) return undefined;
  const tiles = work.numbers.flatMap((number) => work.pictures.tiles[number - 1] ?? []);
  const requests = work.isWhole ? 1 : tiles.length;
  const tokens = tiles.reduce((sum, tile) => sum + tokensOf(tile), requests * TOKENS_PER_REQUEST);
  return { tiles: tiles.length, tokens, showsContent: work.pictures.showsContent, isGuess: false };
}

/** The same pages as `list_recent_pages` gives with `untranscribedInk`. */
function untranscribedPages(call: Call, path: string | undefined) {
  const everyPage = { offset: 0, limit: Number.MAX_SAFE_INTEGER, untranscribedInk: true };
  return answer(
    call,
    { path },
    {
      ask: (index, filter) => ({
        hits: index.recent({ ...filter, ...everyPage }).hits,
        counts: index.coverage(filter),
      }),
      withoutContent() {
        throw new Failure(
          'unavailable',
          'Only the mirror knows which pages have ink, and it is out of reach or without this notebook.',
        );
      },
    },
  );
}

export async function planTranscribing(mirror: Mirror, options: PlanOptions): Promise<Plan> {
  const { path, limit = Infinity, model, onPage } = options;
  const open = () => openCall(mirror, 'background', { usesIndex: true, untilDone: true });
  // Reading a folder costs no quota, so all of it is read first.
  if (mirror.runtime.settings.ONENOTE_FOLDER) await (await open()).mirror.fill(undefined, {});
  const call = await open();
  const { found, about } = await untranscribedPages(call, path);
  const { unreadInk: unrecognised, recognisedInk: recognised } = found.counts;
  const notCovered = about.coverage.notCovered ?? [];
  const plan: Plan = { pages: [], unrecognised, recognised, duplicates: 0, skipped: [], notCovered };
  const plannedInk = new Set<string>();

  async function add(hit: Hit, place: string): Promise<void> {
    const page = await call.mirror.storedCopy(await call.mirror.locatePage(hit.id));
    const inkId = page?.page.copy?.inkId;
    if (!page || !inkId) {
      plan.pages.push({ id: hit.id, place, ...USUAL_COST });
      return;
    }
    if (plannedInk.has(inkId)) {
      plan.duplicates++;
      return;
    }
    if (await isGivenUp(mirror.runtime, inkId, model))
      throw new Failure('invalid', 'This model has twice given no usable answer. Try another with --model.');
    const cost = await costOf(call, page, inkId);
    if (cost) plan.pages.push({ id: hit.id, place, ...cost });
    plannedInk.add(inkId);
  }

  for (const hit of found.hits) {
    if (plan.pages.length >= limit) break;
    onPage?.(plan.pages.length, Math.min(limit, found.hits.length));
    const place = `${pathOfHit(call, hit)}/${hit.title.trim() || 'Untitled'}`;
    await add(hit, place).catch((error: unknown) => {
      if (!isFailure(error) || error.kind === 'store-unavailable') throw error;
      plan.skipped.push({ place, cause: error.message });
    });
  }
  return plan;
}
