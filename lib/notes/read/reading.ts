import type { Box, Ink } from '../../ink/parse/parse.ts';
import type { View } from '../../mirror/view.ts';
import { trimmedHtml } from '../../page/read/read.ts';
import { Failure, ignoring } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import { parsedInk, parsedPage } from '../parsed.ts';
import { identify, type OpenPage, openPage } from './content.ts';
import { drawTiles, picturesOfInk, wholePage } from './pictures.ts';

const NO_INK = { strokes: [], bounds: undefined, damage: undefined, id: null };

function inkOf(page: OpenPage): ReturnType<typeof parsedInk> {
  const ink = page.ink ? parsedInk(page.ink) : NO_INK;
  const withheld = ink.strokes.length === 0 && !ink.damage && parsedPage(page.html).hasInkMarker;
  return withheld ? { ...ink, damage: 'OneNote marks ink on this page but sent no strokes' } : ink;
}

const damageNotes = ({ damage }: Ink): string[] =>
  damage
    ? [`The handwriting is damaged (${damage}), so some or all of it is not shown. The page in OneNote may be fine.`]
    : [];

async function transcriptOf(view: View, pageId: string, id: string) {
  const found = await view.mirror.transcripts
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
  if (missingTiles.length > 0)
    return { state: 'partial', text, notes: [`Not transcribed yet: tiles ${missingTiles.join(', ')}.`] };
  return { state: 'current', text, notes: [] };
}

/** A page's text and handwriting. The tiles are drawn on demand, from any one onward. */
export async function readPageWithInk(view: View, pageId: string, format: 'markdown' | 'html') {
  const page = await openPage(view, pageId);
  const text = format === 'html' ? trimmedHtml(page.html) : parsedPage(page.html).markdown;
  const ink = inkOf(page);
  const { id } = ink;
  const transcript = id ? await transcriptOf(view, page.page.id, id) : undefined;
  return {
    about: { ...identify(view, page), ...page.source },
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
      const { tiles, tileCount, images, notes } = await drawTiles(
        view,
        await picturesOfInk(view, page, ink),
        firstTile,
      );
      const about = {
        id,
        strokeCount: ink.strokes.length,
        tileCount,
        tiles,
        transcript: transcript?.state,
        ...(ink.damage && { damaged: true }),
      };
      return { ink: about, images, tileCount, notes: [...damageNotes(ink), ...notes, ...(transcript?.notes ?? [])] };
    },
  };
}

/** The page as it looks. */
export async function viewPage(view: View, pageId: string, region: Box | undefined) {
  const page = await openPage(view, pageId);
  const ink = inkOf(page);
  return {
    about: { ...identify(view, page), ...page.source },
    version: digest(`${ink.id}${parsedPage(page.html).markdown}`),
    async draw(firstTile: number) {
      const drawn = await drawTiles(view, await wholePage(view, page, ink, region), firstTile);
      const empty =
        drawn.tileCount === 0 ? [`There is nothing to draw ${region ? 'in that region' : 'on this page'}.`] : [];
      return { ...drawn, notes: [...damageNotes(ink), ...drawn.notes, ...empty] };
    },
  };
}

export async function saveTranscript(
  view: View,
  save: { pageId: string; inkId: string; text: string; tile?: number | undefined },
) {
  let page = await openPage(view, save.pageId);
  const isCurrent = () => inkOf(page).id === save.inkId.toLowerCase();
  // The model may have read newer ink than the mirror holds.
  if (!isCurrent() && !view.live) {
    view.live = true;
    page = await openPage(view, page.page.id);
  }
  if (inkOf(page).strokes.length === 0)
    throw new Failure('invalid', 'This page has no handwriting to transcribe. Nothing was saved.');
  if (!isCurrent()) {
    throw new Failure(
      'conflict',
      "The page's ink has changed since that inkId, so nothing was saved. Read it again with get_page_content.",
    );
  }
  const { tiles } = await picturesOfInk(view, page, inkOf(page));
  const { missingTiles, replacedCharacters } = await view.mirror.transcripts.save({
    ...save,
    inkId: save.inkId.toLowerCase(),
    pageId: page.page.id,
    tileCount: tiles.length,
  });
  return {
    saved: true,
    ...(view.policy(page.section) === 'unmirrored' && {
      note: 'This notebook is not mirrored, so the transcript comes with the page but is not searched.',
    }),
    ...identify(view, page),
    ...(missingTiles.length > 0 && { missingTiles }),
    ...(replacedCharacters > 0 && { replacedCharacters }),
  };
}
