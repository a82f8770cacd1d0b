import type { Ink } from '../parse/parse.ts';
import type { Tile } from '../tiling/tiles.ts';
import { colorOnPaper } from './paint.ts';
import { encodePng } from './png.ts';
import { inkSvg, strokesIn } from './svg.ts';

/** Raise it whenever the same ink would be cut or drawn differently: stored tiles carry it. */
export const RENDER_VERSION = 1;

export function loadResvg() {
  // resvg's loader asks for a diagnostic report, which would otherwise block on a DNS lookup for each open socket.
  Object.assign(process.report, { excludeNetwork: true });
  return import('@resvg/resvg-js');
}

/** An SVG without text as premultiplied RGBA, drawn off the main thread. */
export async function rasterise(svg: string | Buffer): Promise<{ pixels: Buffer; width: number; height: number }> {
  const { renderAsync } = await loadResvg();
  const { pixels, width, height } = await renderAsync(svg, { font: { loadSystemFonts: false }, logLevel: 'off' });
  return { pixels, width, height };
}

export async function renderTile(ink: Ink, tile: Tile): Promise<Buffer> {
  const strokes = strokesIn(ink, tile);
  const { pixels, width, height } = await rasterise(inkSvg({ ...ink, strokes }, tile));
  const brushes = new Set(strokes.map(({ brush }) => brush));
  return encodePng(pixels, width, height, [...brushes].map(colorOnPaper));
}
