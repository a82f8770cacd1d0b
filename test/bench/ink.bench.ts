// The built `render` command beside ink-baseline.mjs: whole-process CPU time and peak memory, all tiles written.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';
import { toInkml } from '../../lib/simulator/handwriting.ts';
import { fillOf, lecturePages } from '../ink/lectures.ts';
import { cursivePage, printPage, sketchPage } from '../ink/pages.ts';
import { median, report, timed } from './report.ts';

const RUNS = 3;
const TILES_PER_CALL = 4;
const speed = { atLeast: 3 };
const REPORT_USAGE = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;
const folder = mkdtempSync(join(tmpdir(), 'ink-bench-'));

function usage(args) {
  const { status, stderr } = spawnSync(process.execPath, ['--import', REPORT_USAGE, ...args], { encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
  return { cpu: (userCPUTime + systemCPUTime) / 1e6, memory: maxRSS / 1024 };
}

function compare(name, files, targets = {}) {
  const out = mkdtempSync(join(folder, 'tiles-'));
  const runs = Array.from({ length: RUNS }, () => ({
    baseline: usage([join(import.meta.dirname, 'ink-baseline.mjs'), folder, ...files]),
    ours: usage([join(import.meta.dirname, '../../scripts/onenote-mcp.mjs'), 'render', ...files, '--out', out]),
  }));
  const of = (side, figure) => median(runs.map((run) => run[side][figure]));
  const both = (figure, digits) =>
    `${of('ours', figure).toFixed(digits)} against ${of('baseline', figure).toFixed(digits)}`;
  const sizes = readdirSync(out).map((tile) => statSync(join(out, tile)).size);
  report(`${name}: speed (${both('cpu', 2)} s of CPU)`, of('baseline', 'cpu') / of('ours', 'cpu'), 'x', targets.speed);
  report(
    `${name}: memory (${both('memory', 0)} MiB)`,
    of('ours', 'memory') / of('baseline', 'memory'),
    'x',
    targets.memory,
  );
  report(`${name}: largest of ${sizes.length} tiles`, Math.max(...sizes) / 1000, 'KB', targets.size);
}

function compareEncoders(name, file) {
  const encode = (encoder) =>
    JSON.parse(execFileSync(process.execPath, [join(import.meta.dirname, 'ink-encoder.mjs'), encoder, file]));
  const ours = encode('ours');
  for (const encoder of ['palette', 'truecolour']) {
    const { ms, bytes } = encode(encoder);
    report(`${name}: CPU of sharp's ${encoder} PNG over ours`, ms / ours.ms, 'x', { atLeast: 1.5 });
    report(`${name}: its size over ours`, bytes / ours.bytes, 'x');
  }
}

function saveInkml(name, inkml) {
  const file = join(folder, `${name}.inkml`);
  writeFileSync(file, inkml);
  return file;
}

const save = (name, strokes) => saveInkml(name, toInkml(strokes));

function measureLectures(lectures) {
  const files = lectures.map((inkml, index) => saveInkml(`lecture-${index}`, inkml));
  compare('The lecture pages', files, { speed });
  // Nearer a term's notes, where Node's start is no longer a third of the time.
  compare('The lecture pages, four times over', Array(4).fill(files).flat(), { speed });
  const plans = lectures.map((inkml) => planTiles(parseInk(inkml)));
  report(`The lecture pages: fill of ${plans.flat().length} tiles`, 100 * fillOf(plans.flat()), '%');
  const calls = plans.map((tiles) => Math.ceil(tiles.length / TILES_PER_CALL));
  report('The lecture pages: most calls to read one', Math.max(...calls));
  compareEncoders('A lecture page', files.at(-1));
}

try {
  const size = { atMost: 131 };
  const pages = [505, 2076, 8336, 20_802].map((strokeCount) => save(strokeCount, printPage(strokeCount)));
  compare('505 to 20,802 strokes', pages, { speed: { atLeast: 4 }, memory: { atMost: 0.5 }, size });
  compare('505 strokes alone', pages.slice(0, 1), { size });
  compare('250 lines of cursive', [save('cursive', cursivePage(250))], { speed, size });
  compare('A sketch of 5,000 strokes', [save('sketch', sketchPage(5000))], { speed });
  compareEncoders('8,336 strokes', pages[2]);
  const lectures = lecturePages();
  if (lectures.length > 0) measureLectures(lectures);
  else console.log('Skipped: the lecture pages, as there is no corpus.');
  const largest = readFileSync(pages[3], 'utf8');
  report(
    'Event loop held to parse and plan 20,802 strokes',
    await timed(() => planTiles(parseInk(largest)), RUNS),
    'ms',
  );
} finally {
  rmSync(folder, { recursive: true });
}
