import { type Ink, parseInk } from '../ink/parse/parse.ts';
import { RENDER_VERSION, renderTile } from '../ink/render/render.ts';
import { planTiles, type Tile } from '../ink/tiling/tiles.ts';
import { ignoring } from '../platform/errors.ts';
import type { Mirror } from './mirror.ts';
import { CONTENT_PREFIX, getText, MIRROR_PREFIX } from './store/blobs.ts';
import { View } from './view.ts';

const TILE_PREFIX = `${MIRROR_PREFIX}tiles/${RENDER_VERSION}/`;
/** Past this, a page's tiles are rendered when someone reads that far. */
const RENDERED_AHEAD = 40;

const tileName = (inkName: string, index: number) =>
  `${TILE_PREFIX}${inkName.slice(CONTENT_PREFIX.length)}-${index + 1}.png`;

/** The InkML blob that this blob is a current rendering of, if it is one. */
export const inkOfTile = (name: string): string | undefined =>
  name.startsWith(TILE_PREFIX) ? CONTENT_PREFIX + name.slice(TILE_PREFIX.length, name.lastIndexOf('-')) : undefined;

/**
 * One tile, from the store or else rendered now. Tiles are named by their ink, so an old rendering can never stand in
 * for newer ink. `inkName` is undefined for ink that is not stored.
 */
export async function tileImage(
  { runtime }: Mirror,
  inkName: string | undefined,
  ink: Ink,
  tile: Tile,
  index: number,
): Promise<Buffer> {
  if (!inkName) return renderTile(ink, tile);
  const name = tileName(inkName, index);
  const stored = await runtime.blobs.get(name).catch(ignoring('store-unavailable'));
  if (stored?.length) return stored;
  const png = await renderTile(ink, tile);
  await runtime.blobs.put(name, png).catch(ignoring('store-unavailable'));
  return png;
}

/** Renders whatever ink the page has now, with no Graph request. */
export async function renderAhead(mirror: Mirror, pageId: string): Promise<void> {
  const { blobs, log } = mirror.runtime;
  const inkName = (await (await View.open(mirror, 'background')).findPage(pageId))?.page.copy?.ink;
  const inkml = inkName && (await getText(blobs, inkName));
  if (!inkml) return log('render-report', { tiles: 0 });
  const ink = parseInk(inkml);
  const tiles = planTiles(ink).slice(0, RENDERED_AHEAD);
  for (const [index, tile] of tiles.entries()) await tileImage(mirror, inkName, ink, tile, index);
  log('render-report', { tiles: tiles.length, strokes: ink.strokes.length, damaged: ink.damage !== undefined });
}
