// Has a model read the handwriting that has no current transcript.
//
// - The plan lists the pages and what they will cost. The user sees it before anything is sent.
// - A run sends one request at a time, and saves each answer before the next. It keeps no list of its own: what is left
//   to do follows from the transcripts.
// - A transcript is saved under the id of the ink that was sent. So a copy of that ink needs no request, and ink that
//   has changed meanwhile shows as outdated.
import type { Mirror } from '../../mirror/mirror.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { MINUTE } from '../../platform/clock.ts';
import { Failure, ignoring, isFailure } from '../../platform/errors.ts';
import { takeLease } from '../../platform/lease.ts';
import { type Call, openCall } from '../call.ts';
import { inkOf } from '../read/handwriting.ts';
import { openPage } from '../read/locate.ts';
import { drawTiles, type Pictures } from '../read/pictures.ts';
import type { LabelledTile, Model } from './model.ts';
import { type PlannedPage, type Work, workOn } from './plan.ts';
import { countUnusable } from './unusable.ts';

export { type Plan, planTranscribing } from './plan.ts';

/** So many requests refused in a row are not the pages' fault: the credit may be spent. */
const MOST_FAILURES_IN_A_ROW = 3;

export interface Transcribed {
  saved: number;
  /** Pages that turned out to need no request. */
  needless: number;
  /** Saved, but of ink that changed while the model read it. */
  outdated: string[];
  failed: { place: string; cause: string }[];
  stoppedBy: Failure | undefined;
}

/** The tiles from `first` to `last`, counted from 1, as `get_page_content` draws them. */
async function drawn(call: Call, pictures: Pictures, first: number, last: number): Promise<LabelledTile[]> {
  const tiles: LabelledTile[] = [];
  while (first + tiles.length <= last) {
    const { images } = await drawTiles(call, pictures, first + tiles.length - 1);
    for (const image of images)
      tiles.push({ ...image, label: `Tile ${first + tiles.length} of ${pictures.tiles.length}` });
  }
  const failure = pictures.outage();
  // Ink over an empty box would be paid for, and its transcript would lack what it marks.
  if (failure) throw new Failure('conflict', `A picture under its ink could not be fetched. ${failure.message}`);
  return tiles.slice(0, last - first + 1);
}

class Transcriber {
  readonly result: Transcribed = { saved: 0, needless: 0, outdated: [], failed: [], stoppedBy: undefined };
  readonly #mirror: Mirror;
  readonly #model: Model;
  #failuresInARow = 0;

  constructor(mirror: Mirror, model: Model) {
    this.#mirror = mirror;
    this.#model = model;
  }

  async transcribe({ id, place }: PlannedPage): Promise<void> {
    try {
      const { call, page, inkId } = await this.#open(id);
      const work = inkId && (await workOn(call, page, inkId));
      if (!work) this.result.needless++;
      if (!work || !(await this.#send(call, page, inkId, work))) return;
      this.result.saved++;
      const after = await this.#open(id).catch(ignoring());
      if (after && after.inkId !== inkId) this.result.outdated.push(place);
    } catch (error) {
      if (!isFailure(error)) throw error;
      if (error.kind === 'store-unavailable') this.result.stoppedBy = error;
      if (error !== this.result.stoppedBy) this.result.failed.push({ place, cause: error.message });
    }
  }

  async #open(pageId: string) {
    const call = await openCall(this.#mirror, 'background', { untilDone: true });
    // One reading of the tree confirms every page that has not changed, where each would otherwise cost a request.
    await call.mirror.tree();
    const page = await openPage(call, pageId);
    return { call, page, inkId: (await inkOf(page)).id };
  }

  /** False if the run was stopped first. */
  async #send(call: Call, page: OpenPage, inkId: string, work: Work) {
    const { pictures, isWhole } = work;
    const tileCount = pictures.tiles.length;
    let [next] = work.numbers;
    while (next !== undefined) {
      const answer = await this.#ask(await drawn(call, pictures, next, isWhole ? tileCount : next));
      if (!answer) return false;
      if ('flaw' in answer) {
        await countUnusable(this.#mirror.runtime, inkId, this.#model.name);
        throw new Failure('invalid', isWhole ? answer.flaw : `At tile ${next} of ${tileCount}: ${answer.flaw}`);
      }
      const tile = isWhole ? undefined : next;
      const saved = await call.transcripts.save({ pageId: page.page.id, inkId, text: answer.text, tile, tileCount });
      [next] = saved.missingTiles;
    }
    return true;
  }

  async #ask(tiles: LabelledTile[]) {
    try {
      const answer = await this.#model.read(tiles);
      this.#failuresInARow = 0;
      return answer;
    } catch (error) {
      const mayBeThePage = isFailure(error, 'invalid') && ++this.#failuresInARow < MOST_FAILURES_IN_A_ROW;
      if (isFailure(error) && !mayBeThePage) this.result.stoppedBy = error;
      throw error;
    }
  }
}

export async function transcribePages(
  mirror: Mirror,
  model: Model,
  pages: PlannedPage[],
  onPage?: (done: number, total: number) => void,
): Promise<Transcribed> {
  const lease = await takeLease(mirror.runtime, 'transcribe');
  if (!lease)
    throw new Failure('conflict', 'Another onenote-mcp is transcribing, and both would pay for the same pages.');
  // A wait for the rate limit can outlast the lease.
  const renewal = setInterval(() => lease.keep().catch(ignoring()), MINUTE / 2).unref();
  try {
    const transcriber = new Transcriber(mirror, model);
    for (const [done, page] of pages.entries()) {
      if (model.isStopped || transcriber.result.stoppedBy) break;
      onPage?.(done, pages.length);
      await transcriber.transcribe(page);
    }
    return transcriber.result;
  } finally {
    clearInterval(renewal);
    await lease.release();
  }
}
