import { compute } from '../../compute/compute.ts';
import { type Mirrors, openBackgroundContext } from '../check/context.ts';
import { getText } from '../store/blobs.ts';
import { tileImages } from '../store/tiles.ts';

/** Past this, a page's tiles are rendered when someone reads that far. */
const RENDERED_AHEAD = 40;
const TILES_AT_ONCE = 4;

/** Renders whatever ink the page has now, with no Graph request. */
export async function renderAhead(mirror: Mirrors, pageId: string): Promise<void> {
  const { view, runtime } = await openBackgroundContext(await mirror.ofAccount());
  const { blobs, log } = runtime;
  const inkName = (await view.findPage(pageId))?.page.copy?.ink;
  const inkml = inkName && (await getText(blobs, inkName));
  if (!inkml) return log('render-report', { tiles: 0 });
  const { strokeCount, damage } = await compute.parseInk(inkml);
  const tiles = (await compute.planInkTiles(inkml)).slice(0, RENDERED_AHEAD);
  for (let first = 0; first < tiles.length; first += TILES_AT_ONCE) {
    await tileImages(blobs, { inkName, inkml }, tiles.slice(first, first + TILES_AT_ONCE), first);
  }
  log('render-report', { tiles: tiles.length, strokes: strokeCount, damaged: damage !== undefined });
}
