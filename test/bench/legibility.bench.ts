// How many words Tesseract reads back from the tiles of generated print.
import { execFileSync, spawnSync } from 'node:child_process';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { renderTile } from '../../lib/ink/render/render.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { proseLines } from '../ink/pages.ts';
import { report } from './report.ts';

function wordsIn(png) {
  const options = { input: png, stdio: 'pipe', env: { ...process.env, OMP_THREAD_LIMIT: '1' } };
  return String(execFileSync('tesseract', ['stdin', 'stdout', '--psm', '6'], options)).split(/\s+/);
}

function recovered(lineCount, style) {
  const lines = proseLines(lineCount, { seed: lineCount });
  const ink = parseInk(toInkml(writeLines(lines, { x: 48, y: 120, ...style })));
  const unread = Map.groupBy(lines.join(' ').split(' '), (word) => word);
  let found = 0;
  for (const tile of planTiles(ink)) {
    found += wordsIn(renderTile(ink, tile)).filter((word) => unread.get(word)?.pop()).length;
  }
  return (100 * found) / lines.join(' ').split(' ').length;
}

if (spawnSync('tesseract', ['--version']).error) console.log('Skipped: tesseract is not installed.');
else {
  for (const lineCount of [25, 100, 250]) {
    report(`Words recovered from ${lineCount} lines`, recovered(lineCount, {}), '%', { atLeast: 97 });
  }
  const styles = { tiny: { size: 10, width: 0.9 }, large: { size: 60, width: 2.6 }, white: { color: '#FFFFFF' } };
  for (const [name, style] of Object.entries(styles)) {
    report(`Words recovered from 25 lines of ${name} writing`, recovered(25, style), '%', { atLeast: 97 });
  }
}
