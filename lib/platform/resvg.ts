export function loadResvg() {
  // resvg's loader asks for a diagnostic report, which would otherwise block on a DNS lookup for each open socket.
  Object.assign(process.report, { excludeNetwork: true });
  return import('@resvg/resvg-js');
}

/** An SVG without text as premultiplied RGBA, drawn off the main thread. */
export async function rasterise(svg: string): Promise<{ pixels: Buffer; width: number; height: number }> {
  const { renderAsync } = await loadResvg();
  const { pixels, width, height } = await renderAsync(svg, { font: { loadSystemFonts: false }, logLevel: 'off' });
  return { pixels, width, height };
}
