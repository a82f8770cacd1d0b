import { compute } from '../../compute/compute.ts';
import type { PagePlan, PageSource } from '../../compute/pictures.ts';
import type { Box } from '../../ink/parse/box.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import type { OpenPage } from '../../mirror/session.ts';
import type { Failure } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import type { Call } from '../call.ts';
import { imageBudgetBytes } from './attachments.ts';
import type { PageTranscript } from './handwriting.ts';
import { PageImages } from './page-images.ts';

export interface Picture {
  bytes: Buffer;
  mimeType: string;
}

/** A page cut into tiles, which are only drawn when asked for. `from` and `to` index `tiles`, as in `slice`. */
export interface Pictures {
  tiles: Tile[];
  /** Whether they show typed text and images too. */
  showsContent: boolean;
  /** Draws the first of these tiles, and as many after it as one call can afford. They share `maxBytes`. */
  draw(from: number, to: number, maxBytes: number): Promise<Picture[]>;
  /** What the reader should know of these tiles, once they are drawn. */
  notes(from: number, to: number): string[];
  /** Why an image was drawn as an empty box, if it may be had later. */
  outage(): Failure | undefined;
}

const sourceOf = ({ html, ink }: OpenPage, region?: Box): PageSource => ({ html, inkml: ink ?? '', region });

async function inkAlone(call: Call, { ink, inkName }: OpenPage): Promise<Pictures> {
  const inkml = ink ?? '';
  const tiles = await compute.planInkTiles(inkml);
  return {
    tiles,
    async draw(from, to) {
      const drawn = await call.mirror.tileImages({ inkName, inkml }, tiles.slice(from, to), from);
      return drawn.map((bytes) => ({ bytes, mimeType: 'image/png' }));
    },
    showsContent: false,
    notes: () => [],
    outage: () => undefined,
  };
}

async function picturesOfPlan(call: Call, page: OpenPage, source: PageSource, plan: PagePlan): Promise<Pictures> {
  const { tiles, missingGlyphs } = plan;
  const { attachments } = await compute.readPage(page.html);
  const images = new PageImages(call, page, attachments);
  const caveats = ['Line wrapping of typed text is approximate.'];
  if (missingGlyphs) {
    caveats.push('Some typed characters have no glyph in the fonts and show as boxes. The page text has them.');
  }
  return {
    tiles,
    async draw(from, to, maxBytes) {
      const [first, ...further] = tiles.slice(from, to);
      if (!first) return [];
      await images.load(first.images);
      const affordable = [first];
      for (const tile of further) {
        if (!(await images.loadIfAffordable(tile.images))) break;
        affordable.push(tile);
      }
      return compute.drawPageTiles(source, affordable, images.bytes, Math.floor(maxBytes / affordable.length));
    },
    showsContent: true,
    outage: () => images.outage,
    notes: (from, to) => [...caveats, ...images.notesOn(tiles.slice(from, to).flatMap((tile) => tile.images))],
  };
}

/** Typed content and images in their places, with the ink on top. */
export async function wholePage(call: Call, page: OpenPage, region?: Box): Promise<Pictures> {
  const source = sourceOf(page, region);
  return picturesOfPlan(call, page, source, await compute.planPage(source));
}

/**
 * The tiles that have ink, which are the ones that transcripts number. Ink that marks up text or an image means nothing
 * without it, so it is drawn on top of them.
 */
export async function picturesOfInk(call: Call, page: OpenPage): Promise<Pictures> {
  const source = sourceOf(page);
  const plan = await compute.planAnnotatedPage(source);
  if (!plan) return inkAlone(call, page);
  const tiles = plan.tiles.filter(({ hasInk }) => hasInk);
  const pictures = await picturesOfPlan(call, page, source, { ...plan, tiles });
  const leftOut = plan.tiles.length - tiles.length;
  if (leftOut === 0) return pictures;
  const note = `Only tiles with ink are sent and numbered here. view_page has the rest: ${counted(leftOut, 'tile')} without ink.`;
  return { ...pictures, notes: (from, to) => [...pictures.notes(from, to), note] };
}

/** As many tiles from `first` on as the budgets allow, and at least one. */
export async function drawTiles(call: Call, pictures: Pictures, first: number) {
  const most = Math.max(1, call.runtime.settings.MCP_IMAGE_BUDGET_TILES);
  let bytesLeft = imageBudgetBytes(call);
  const drawn = first < pictures.tiles.length ? await pictures.draw(first, first + most, bytesLeft) : [];
  const images = drawn.filter((picture, at) => {
    bytesLeft -= picture.bytes.length;
    return bytesLeft >= 0 || at === 0;
  });
  const end = first + images.length;
  const sent = pictures.tiles.slice(first, end);
  const tiles = sent.map(({ box }, at) => ({
    tile: first + at + 1,
    x: Math.round(box.x),
    y: Math.round(box.y),
    width: Math.round(box.width),
    height: Math.round(box.height),
  }));
  return { images, tiles, tileCount: pictures.tiles.length, notes: sent.length > 0 ? pictures.notes(first, end) : [] };
}

/** The tiles that a partial transcript lacks. One that was saved when the page was cut differently lacks all of today's. */
export function untranscribedTiles(transcript: PageTranscript, tileCount: number): number[] {
  const { missingTiles = [] } = transcript;
  const isRetiled = transcript.isRetiled || missingTiles.some((tile) => tile > tileCount);
  return isRetiled ? Array.from({ length: tileCount }, (_, index) => index + 1) : missingTiles;
}

export function missingTileNotes(transcript: PageTranscript, tileCount: number): string[] {
  const missing = untranscribedTiles(transcript, tileCount);
  return missing.length > 0 ? [`Not transcribed yet: tiles ${missing.join(', ')}.`] : [];
}
