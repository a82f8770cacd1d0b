import { compute } from '../../compute/compute.ts';
import type { Box } from '../../ink/parse/box.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { identify } from './entries.ts';
import { adviceOn, damageNotes, inkOf, recognisedText, transcriptOf } from './handwriting.ts';
import { openPage } from './locate.ts';
import { drawTiles, missingTileNotes, type Picture, picturesOfInk, wholePage } from './pictures.ts';

/** How handwriting is given: as pictures, as text, or as text where its transcript is current. */
export type InkMode = 'tiles' | 'text' | 'auto';

interface ReadingOptions {
  format?: 'markdown' | 'html' | undefined;
  ink: InkMode;
  /** The page is one of many. */
  isBrief?: boolean;
}

interface Drawn {
  /** The result's `ink` field. */
  ink: object | null;
  images: Picture[];
  tileCount: number;
  notes: string[];
}

export type Reading = Awaited<ReturnType<typeof readingOf>>;

/** A page's text and handwriting. The tiles are drawn on demand, from any one onward. */
export async function readingOf(call: Call, page: OpenPage, { format, ink: mode, isBrief }: ReadingOptions) {
  const typed = format === 'html' ? await compute.trimmedHtml(page.html) : (await compute.readPage(page.html)).markdown;
  const ink = await inkOf(page);
  const transcript = ink.id ? await transcriptOf(call, page.page.id, ink.id, isBrief) : undefined;
  const isTranscribed = transcript?.state === 'current';
  const hasPictures = transcript !== undefined && (mode === 'tiles' || (mode === 'auto' && !isTranscribed));
  const recognised = mode === 'text' && !isTranscribed ? await recognisedText(call, page) : undefined;
  const summary = {
    id: ink.id,
    strokeCount: ink.strokeCount,
    tiles: [],
    transcript: transcript?.state,
    recognisedByOneNote: recognised ? true : undefined,
    damaged: ink.damage ? true : undefined,
  };

  async function draw(firstTile: number): Promise<Drawn> {
    const hasInk = ink.id !== null || ink.damage !== undefined;
    if (!hasPictures) return { ink: hasInk ? summary : null, images: [], tileCount: 0, notes: damageNotes(ink) };
    const pictures = await picturesOfInk(call, page);
    const { tiles, tileCount, images, notes } = await drawTiles(call, pictures, firstTile);
    const untranscribed = missingTileNotes(transcript, tileCount);
    const allNotes = [...damageNotes(ink), ...notes, ...untranscribed];
    return { ink: { ...summary, tileCount, tiles }, images, tileCount, notes: allNotes };
  }

  return {
    identity: identify(call, page),
    freshness: page.freshness,
    typed,
    /** The transcript and the recognised words, as far as there are any. */
    handwriting: [transcript?.text, recognised].filter((text) => text !== undefined),
    isTranscribed,
    hasPictures,
    advice: transcript && adviceOn(transcript, hasPictures),
    /** Changes when a cursor into this page would no longer fit it. */
    version: digest(`${ink.id}${mode}${typed}`),
    draw,
  };
}

export async function readPage(call: Call, pageId: string, options: ReadingOptions): Promise<Reading> {
  return readingOf(call, await openPage(call, pageId), options);
}

/** The page as it looks. */
export async function viewPage(call: Call, pageId: string, region: Box | undefined) {
  const page = await openPage(call, pageId);
  const ink = await inkOf(page);
  const { markdown } = await compute.readPage(page.html);

  async function draw(firstTile: number) {
    const drawn = await drawTiles(call, await wholePage(call, page, region), firstTile);
    const notes = [...damageNotes(ink), ...drawn.notes];
    if (drawn.tileCount === 0) notes.push(`There is nothing to draw ${region ? 'in that region' : 'on this page'}.`);
    return { ...drawn, notes };
  }

  return { about: { ...identify(call, page), ...page.freshness }, version: digest(`${ink.id}${markdown}`), draw };
}
