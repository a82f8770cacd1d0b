import {
  closeSync,
  existsSync,
  globSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  statSync,
  writeSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { listFilePages, readFilePage } from '../../lib/compute/section-files.ts';
import { bytesOf, openSection } from '../../lib/section-file/section-file.ts';
import { Account } from '../../lib/simulator/account.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { typedPage } from '../../lib/simulator/reference.ts';
import { writePackage } from '../../lib/simulator/section-file/package.ts';
import { pageSpace, sectionSpace, writeSection } from '../../lib/simulator/section-file/write.ts';
import { median, report } from './report.ts';

const account = new Account();
const notebook = account.addNotebook('Bench');

function sectionOf(count, page) {
  const section = account.addSection(notebook, 'Section');
  for (let index = 0; index < count; index++) account.addPage(section, { title: `Page ${index}`, ...page(index) });
  return section;
}

/** Embedded files are most of a real section's bytes, and none of its work. */
function reportLargeSection() {
  const recording = account.addResource(Buffer.alloc(2_500_000), 'audio/mpeg');
  const attachment = `<object data-attachment="talk.mp3" data="${recording}" style="position:absolute" />`;
  const pages = sectionOf(200, (index) => ({ html: typedPage(index) + attachment })).pages;
  const spaces = pages.map((page) => pageSpace(account, page));
  const folder = mkdtempSync(join(tmpdir(), 'onenote-mcp-bench-'));
  const path = join(folder, 'Large.one');
  try {
    const descriptor = openSync(path, 'w');
    for (const part of writePackage(sectionSpace('large', spaces), spaces)) writeSync(descriptor, part);
    closeSync(descriptor);
    const before = process.memoryUsage.rss();
    let peak = before;
    const ms = cpu(() => {
      for (const { key } of listFilePages(path)) {
        readFilePage(path, key, '');
        peak = Math.max(peak, process.memoryUsage.rss());
      }
    });
    const label = `A section of ${Math.round(statSync(path).size / 1e6)} MB and 200 pages, from disk`;
    report(label, ms, 'ms CPU');
    report(`${label}: growth in memory`, (peak - before) / 1e6, 'MB', { atMost: 100 });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function cpu(work) {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** MB a second of CPU, and ms of CPU a page. */
function measure(files, { points = false } = {}) {
  let pages = 0;
  const readAll = () => {
    pages = 0;
    for (const file of files) {
      for (const page of openSection(bytesOf(file)).pages()) {
        const { ink } = page.content();
        if (points) ink();
        pages++;
      }
    }
  };
  const ms = median(Array.from({ length: 21 }, () => cpu(readAll)));
  return { speed: files.reduce((sum, file) => sum + file.length, 0) / 1000 / ms, perPage: ms / pages };
}

reportLargeSection();

const typed = writeSection(
  account,
  sectionOf(100, (index) => ({ html: typedPage(index) })),
);
report('A simulated typed page, with no history and no embedded file', measure([typed]).perPage, 'ms CPU');

const lines = Array(20).fill('the quick brown fox jumps over the lazy dog');
const recognised = lines.map((line) => line.split(' ').map((word) => Array(5).fill(word)));
const ink = toInkml(writeLines(lines, { x: 48, y: 120 }));
const handwritten = writeSection(
  account,
  sectionOf(5, () => ({ ink, recognised })),
);
report('A simulated page of dense ink: text and recognised words', measure([handwritten]).perPage, 'ms CPU');
report(
  'A simulated page of dense ink: with every point as InkML',
  measure([handwritten], { points: true }).perPage,
  'ms CPU',
);

const corpus = join(import.meta.dirname, '../../../shared/corpus/notebooks');
if (existsSync(corpus)) {
  const files = globSync('{Lectures,Office,Samples}/**/*.one', { cwd: corpus }).map((name) =>
    readFileSync(join(corpus, name)),
  );
  report('Files that OneNote wrote: text, tags and recognised words', measure(files).speed, 'MB/s of CPU', {
    atLeast: 160,
  });
  report('Files that OneNote wrote: with every point as InkML', measure(files, { points: true }).speed, 'MB/s of CPU');
} else console.log('The speed on files that OneNote wrote needs ../shared/corpus.');
