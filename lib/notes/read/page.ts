import { compute } from '../../compute/compute.ts';
import type { InkSummary } from '../../compute/ink.ts';
import type { Box } from '../../ink/parse/box.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { Failure, ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { identify } from './entries.ts';
import { openPage } from './locate.ts';
import { drawTiles, missingTileNotes, picturesOfInk, wholePage } from './pictures.ts';

const NO_INK: InkSummary = { id: null, strokeCount: 0, strokeBottoms: [], damage: undefined };

async function inkOf(page: OpenPage): Promise<InkSummary> {
  const ink = page.ink ? await compute.parseInk(page.ink) : NO_INK;
  const withheld = ink.strokeCount === 0 && !ink.damage && (await compute.readPage(page.html)).hasInkMarker;
  return withheld ? { ...ink, damage: 'OneNote marks ink on this page but sent no strokes' } : ink;
}

const damageNotes = ({ damage }: InkSummary): string[] =>
  damage
    ? [`The handwriting is damaged (${damage}), so some or all of it is not shown. The page in OneNote may be fine.`]
    : [];

async function transcriptOf(call: Call, pageId: string, id: string) {
  const found = await call.transcripts
    .find({ pageId, inkId: id })
    .then((transcript) => ({ transcript }), ignoring('store-unavailable'));
  if (!found) return { state: 'unavailable', notes: [] };
  const { transcript } = found;
  if (!transcript)
    return {
      state: 'missing',
      notes: [
        'This handwriting has no transcript. To make it searchable, read every tile (nextCursor has any more) and call save_transcript.',
      ],
    };
  const { text, outdated, missingTiles } = transcript;
  if (outdated)
    return {
      state: 'outdated',
      text,
      notes: ['The ink has changed since it was transcribed. Trust the tiles, and call save_transcript again.'],
    };
  if (missingTiles.length > 0) return { state: 'partial', text, missingTiles, notes: [] };
  return { state: 'current', text, notes: [] };
}

/** A page's text and handwriting. The tiles are drawn on demand, from any one onward. */
export async function readPageWithInk(call: Call, pageId: string, format: 'markdown' | 'html') {
  const page = await openPage(call, pageId);
  const text = format === 'html' ? await compute.trimmedHtml(page.html) : (await compute.readPage(page.html)).markdown;
  const ink = await inkOf(page);
  const { id } = ink;
  const transcript = id ? await transcriptOf(call, page.page.id, id) : undefined;
  return {
    about: { ...identify(call, page), ...page.freshness },
    text,
    transcript,
    /** Changes when a cursor into this page would no longer fit it. */
    version: digest(`${id}${text}`),
    async draw(firstTile: number) {
      if (!id)
        return {
          ink: ink.damage ? { id, strokeCount: 0, tiles: [], damaged: true } : null,
          images: [],
          tileCount: 0,
          notes: damageNotes(ink),
        };
      const { tiles, tileCount, images, notes } = await drawTiles(call, await picturesOfInk(call, page), firstTile);
      const about = {
        id,
        strokeCount: ink.strokeCount,
        tileCount,
        tiles,
        transcript: transcript?.state,
        ...(ink.damage && { damaged: true }),
      };
      return {
        ink: about,
        images,
        tileCount,
        notes: [
          ...damageNotes(ink),
          ...notes,
          ...(transcript?.notes ?? []),
          ...missingTileNotes(transcript?.missingTiles ?? [], tileCount),
        ],
      };
    },
  };
}

/** The page as it looks. */
export async function viewPage(call: Call, pageId: string, region: Box | undefined) {
  const page = await openPage(call, pageId);
  const ink = await inkOf(page);
  return {
    about: { ...identify(call, page), ...page.freshness },
    version: digest(`${ink.id}${(await compute.readPage(page.html)).markdown}`),
    async draw(firstTile: number) {
      const drawn = await drawTiles(call, await wholePage(call, page, region), firstTile);
      const empty =
        drawn.tileCount === 0 ? [`There is nothing to draw ${region ? 'in that region' : 'on this page'}.`] : [];
      return { ...drawn, notes: [...damageNotes(ink), ...drawn.notes, ...empty] };
    },
  };
}

export async function saveTranscript(
  call: Call,
  save: { pageId: string; inkId: string; text: string; tile?: number | undefined },
) {
  let page = await openPage(call, save.pageId);
  const inkId = save.inkId.toLowerCase();
  // The model may have read newer ink than the mirror holds.
  if ((await inkOf(page)).id !== inkId) page = await openPage(call, page.page.id, { fresh: true });
  const ink = await inkOf(page);
  if (ink.strokeCount === 0)
    throw new Failure('invalid', 'This page has no handwriting to transcribe. Nothing was saved.');
  if (ink.id !== inkId) {
    throw new Failure(
      'conflict',
      "The page's ink has changed since that inkId, so nothing was saved. Read it again with get_page_content.",
    );
  }
  const { tiles } = await picturesOfInk(call, page);
  const { missingTiles, replacedCharacters } = await call.transcripts.save({
    ...save,
    inkId,
    pageId: page.page.id,
    tileCount: tiles.length,
  });
  return {
    saved: true,
    ...(!call.mirror.isMirrored(page.section) && {
      note: 'This notebook is not mirrored, so the transcript comes with the page but is not searched.',
    }),
    ...identify(call, page),
    ...(missingTiles.length > 0 && { missingTiles }),
    ...(replacedCharacters > 0 && { replacedCharacters }),
  };
}
