import { compute } from '../../compute/compute.ts';
import { RENDER_VERSION } from '../../ink/render/version.ts';
import type { Tile } from '../../ink/tiling/tiles.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Blobs } from '../../platform/ports.ts';
import { CONTENT_PREFIX, MIRROR_PREFIX } from './blobs.ts';

export interface NamedInk {
  inkml: string;
  inkName: string | undefined;
}

const TILE_PREFIX = `${MIRROR_PREFIX}tiles/${RENDER_VERSION}/`;

const tileName = (inkName: string, index: number) =>
  `${TILE_PREFIX}${inkName.slice(CONTENT_PREFIX.length)}-${index + 1}.png`;

/** The InkML blob that this blob is a current rendering of, if it is one. */
export function inkOfTile(name: string): string | undefined {
  if (!name.startsWith(TILE_PREFIX)) return undefined;
  return CONTENT_PREFIX + name.slice(TILE_PREFIX.length, name.lastIndexOf('-'));
}

/**
 * The tiles from number `first` on, each from the store or else drawn now. Tiles are named by their ink, so an old
 * drawing can never stand in for newer ink. `inkName` is undefined for ink that is not stored.
 */
export async function tileImages(
  blobs: Blobs,
  { inkName, inkml }: NamedInk,
  tiles: Tile[],
  first: number,
): Promise<Buffer[]> {
  if (!inkName) return compute.drawInkTiles(inkml, tiles);
  const load = async (tile: Tile, at: number) => {
    const name = tileName(inkName, first + at);
    return { tile, name, png: await blobs.get(name).catch(ignoring('store-unavailable')) };
  };
  const entries = await Promise.all(tiles.map(load));
  const missing = entries.filter(({ png }) => !png?.length);
  const missingTiles = missing.map(({ tile }) => tile);
  const drawn = missing.length > 0 ? await compute.drawInkTiles(inkml, missingTiles) : [];
  for (const [at, entry] of missing.entries()) entry.png = drawn[at];
  await Promise.all(missing.map(({ name, png }) => png && blobs.put(name, png).catch(ignoring('store-unavailable'))));
  return entries.flatMap(({ png }) => png ?? []);
}
