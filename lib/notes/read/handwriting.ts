// A page's ink, and the text that stands for it: a model's transcript, or the words that OneNote recognised.
import { compute } from '../../compute/compute.ts';
import type { InkSummary } from '../../compute/ink.ts';
import type { OpenPage } from '../../mirror/session.ts';
import { isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

const NO_INK: InkSummary = { id: null, strokeCount: 0, strokeBottoms: [], damage: undefined };

const TRANSCRIPT_LABEL = '[Model-transcribed handwriting, which may have errors]';
/** For a result with many pages, where the long one would crowd a page out. */
const BRIEF_LABEL = '[Model-transcribed]';
const RECOGNITION_LABEL = "[OneNote's recognition of the handwriting, which is rough]";

export async function inkOf(page: OpenPage): Promise<InkSummary> {
  const ink = page.ink ? await compute.parseInk(page.ink) : NO_INK;
  if (ink.strokeCount > 0 || ink.damage) return ink;
  const { hasInkMarker } = await compute.readPage(page.html);
  return hasInkMarker ? { ...ink, damage: 'OneNote marks ink on this page but sent no strokes' } : ink;
}

export function damageNotes({ damage }: InkSummary): string[] {
  if (!damage) return [];
  return [
    `The handwriting is damaged (${damage}), so some or all of it is not shown. The page in OneNote may be fine.`,
  ];
}

export interface PageTranscript {
  state: 'unavailable' | 'missing' | 'outdated' | 'partial' | 'current';
  /** Under a line that says what it is. */
  text?: string;
  missingTiles?: number[];
  isRetiled?: boolean | undefined;
}

export async function transcriptOf(
  call: Call,
  pageId: string,
  inkId: string,
  isBrief = false,
): Promise<PageTranscript> {
  try {
    const transcript = await call.transcripts.find({ pageId, inkId });
    if (!transcript) return { state: 'missing' };
    const { outdated, missingTiles, isRetiled } = transcript;
    const text = `${isBrief ? BRIEF_LABEL : TRANSCRIPT_LABEL}\n${transcript.text}`;
    if (outdated) return { state: 'outdated', text };
    return missingTiles.length > 0 ? { state: 'partial', text, missingTiles, isRetiled } : { state: 'current', text };
  } catch (error) {
    if (isFailure(error, 'store-unavailable')) return { state: 'unavailable' };
    throw error;
  }
}

/** OneNote's first reading of each word, line by line, under a line that says what it is. */
export async function recognisedText(call: Call, page: OpenPage): Promise<string | undefined> {
  const recognised = (await call.mirror.recognisedWords(page)) ?? [];
  const lines = recognised.map((words) => words.map(([first]) => first).join(' '));
  return lines.some((line) => line.trim()) ? [RECOGNITION_LABEL, ...lines].join('\n') : undefined;
}

/** What to do about a transcript that is not current. */
export function adviceOn({ state }: PageTranscript, hasPictures: boolean): string | undefined {
  if (state === 'current' || state === 'unavailable') return undefined;
  if (!hasPictures) return 'Handwriting without a current transcript is only fully shown with ink "tiles".';
  if (state === 'outdated')
    return 'The ink has changed since it was transcribed. Trust the tiles, and call save_transcript again.';
  if (state === 'partial') return undefined;
  return 'This handwriting has no transcript. To make it searchable, read every tile (nextCursor has any more) and call save_transcript.';
}
