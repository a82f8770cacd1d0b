import type { Ink } from '../../ink/parse/parse.ts';
import { RENDER_VERSION, renderTile } from '../../ink/render/render.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Blobs } from '../../platform/ports.ts';
import { CONTENT_PREFIX, MIRROR_PREFIX } from './blobs.ts';

const TILE_PREFIX = `${MIRROR_PREFIX}tiles/${RENDER_VERSION}/`;

const tileName = (inkName: string, index: number) =>
  `${TILE_PREFIX}${inkName.slice(CONTENT_PREFIX.length)}-${index + 1}.png`;

/** The InkML blob that this blob is a current rendering of, if it is one. */
export function inkOfTile(name: string): string | undefined {
  if (!name.startsWith(TILE_PREFIX)) return undefined;
  return CONTENT_PREFIX + name.slice(TILE_PREFIX.length, name.lastIndexOf('-'));
}

/**
 * One tile, from the store or else rendered now. Tiles are named by their ink, so an old rendering can never stand in
 * for newer ink. `inkName` is undefined for ink that is not stored.
 */
export async function tileImage(
  blobs: Blobs,
  inkName: string | undefined,
  ink: Ink,
  tile: Tile,
  index: number,
): Promise<Buffer> {
  if (!inkName) return renderTile(ink, tile);
  const name = tileName(inkName, index);
  const stored = await blobs.get(name).catch(ignoring('store-unavailable'));
  if (stored?.length) return stored;
  const png = await renderTile(ink, tile);
  await blobs.put(name, png).catch(ignoring('store-unavailable'));
  return png;
}
