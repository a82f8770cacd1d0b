import { compute } from '../../compute/compute.ts';
import { planTiles } from '../../ink/tiling/tiles.ts';
import { type Mirrors, openBackgroundContext } from '../check/context.ts';
import { getText } from '../store/blobs.ts';
import { tileImage } from '../store/tiles.ts';

/** Past this, a page's tiles are rendered when someone reads that far. */
const RENDERED_AHEAD = 40;

/** Renders whatever ink the page has now, with no Graph request. */
export async function renderAhead(mirror: Mirrors, pageId: string): Promise<void> {
  const { view, runtime } = await openBackgroundContext(await mirror.ofAccount());
  const { blobs, log } = runtime;
  const inkName = (await view.findPage(pageId))?.page.copy?.ink;
  const inkml = inkName && (await getText(blobs, inkName));
  if (!inkml) return log('render-report', { tiles: 0 });
  const ink = await compute.parseInk(inkml);
  const tiles = planTiles(ink).slice(0, RENDERED_AHEAD);
  for (const [index, tile] of tiles.entries()) await tileImage(blobs, inkName, ink, tile, index);
  log('render-report', { tiles: tiles.length, strokes: ink.strokes.length, damaged: ink.damage !== undefined });
}
