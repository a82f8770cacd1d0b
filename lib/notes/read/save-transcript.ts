import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from './entries.ts';
import { inkOf } from './handwriting.ts';
import { openPage } from './locate.ts';
import { picturesOfInk } from './pictures.ts';

interface Save {
  pageId: string;
  inkId: string;
  text: string;
  tile?: number | undefined;
}

const NOT_SEARCHED = 'This notebook is not mirrored, so the transcript comes with the page but is not searched.';

export async function saveTranscript(call: Call, save: Save) {
  const inkId = save.inkId.toLowerCase();
  let page = await openPage(call, save.pageId);
  let ink = await inkOf(page);
  // The model may have read newer ink than the mirror holds.
  if (ink.id !== inkId) {
    page = await openPage(call, page.page.id, { fresh: true });
    ink = await inkOf(page);
  }
  if (ink.strokeCount === 0)
    throw new Failure('invalid', 'This page has no handwriting to transcribe. Nothing was saved.');
  if (ink.id !== inkId) {
    throw new Failure(
      'conflict',
      "The page's ink has changed since that inkId, so nothing was saved. Read it again with get_page_content.",
    );
  }
  const { tiles } = await picturesOfInk(call, page);
  const saved = await call.transcripts.save({ ...save, inkId, pageId: page.page.id, tileCount: tiles.length });
  return {
    saved: true,
    note: call.mirror.isMirrored(page.section) ? undefined : NOT_SEARCHED,
    ...identify(call, page),
    missingTiles: saved.missingTiles.length > 0 ? saved.missingTiles : undefined,
    replacedCharacters: saved.replacedCharacters || undefined,
  };
}

/** Each page is saved or refused by itself, so that one changed page loses none of the others' work. */
export async function saveTranscripts(call: Call, saves: Save[]) {
  const pages = [];
  const failures: { pageId: string; failure: Failure }[] = [];
  for (const save of saves) {
    try {
      const { path: _path, webUrl: _webUrl, ...saved } = await saveTranscript(call, save);
      pages.push(saved);
    } catch (error) {
      if (!isFailure(error)) throw error;
      failures.push({ pageId: save.pageId, failure: error });
    }
  }
  const [first] = failures;
  if (first && pages.length === 0) {
    throw new Failure(first.failure.kind, `No page was saved. For ${first.pageId}: ${first.failure.message}`);
  }
  const refused = failures.map(({ pageId, failure }) => ({ pageId, error: failure.kind, message: failure.message }));
  return { saved: refused.length === 0, pages, refused: refused.length > 0 ? refused : undefined };
}
