// How long a ping waits while one heavy call runs, through the built command over stdio. ONLY=word picks calls,
// and LOG=1 shows the server's log.

import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { Account } from '../../lib/simulator/account.ts';
import { HOUR } from '../../lib/simulator/clock.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { typedPage } from '../../lib/simulator/reference.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { pdfBomb, pdfOf } from '../attachments/pdf.ts';
import { toolsOf, UNLIMITED } from '../support/world.ts';
import { report } from './report.ts';

const CLI = join(import.meta.dirname, '../../scripts/onenote-mcp.mjs');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function handwriting(strokeCount, y) {
  const lines = times(strokeCount / 20, (line) => `line ${line} of some ordinary writing`);
  return toInkml(writeLines(lines, { x: 40, y }).slice(0, strokeCount));
}

/** OneNote has a thread of its own, so that its work does not delay the pings' answers here. */
async function serveOneNote() {
  let ago = HOUR;
  const account = new Account({ now: () => Date.now() - ago }, BRISK_QUIRKS);
  const notebook = account.addNotebook('Bench');
  const [section, many] = ['Heavy', 'Many'].map((name) => account.addSection(notebook, name));
  const page = (html, ink) => account.addPage(section, { title: 'Page', html, ink }).id;
  const file = (bytes) => page(`<object data-attachment="a" data="${account.addResource(bytes, 'text/plain')}" />`);
  const paragraph = (index) => `<p>Paragraph ${index}. ${'Some ordinary typed words. '.repeat(6)}</p>`;
  const row = (index) => `<tr><td>Item ${index}.</td><td>${index * 3}</td><td>A remark</td></tr>`;
  for (let index = 0; index < 600; index++) account.addPage(many, { title: `Entry ${index}`, html: typedPage(index) });
  const ids = {
    sectionId: section.id,
    small: page(typedPage(1)),
    huge: page(times(11_000, paragraph).join('')),
    table: page(`<table>${times(2000, row).join('')}</table>`),
    ink: page('', handwriting(20_000, 200)),
    annotated: page(typedPage(2), handwriting(20_000, 100)),
    japanese: page('<p>会議は水曜日に変更されました。</p>'.repeat(30)),
    pdf: file(await pdfOf(times(300, (index) => paragraph(index).repeat(15)))),
    bomb: file(await pdfBomb()),
    log: file(Buffer.from('a line of a long log, café\n'.repeat(1_500_000))),
  };
  ago = 0;
  const simulator = await startSimulator({ account, clock: { now: Date.now }, quirks: BRISK_QUIRKS, limits: false });
  parentPort.postMessage({ ids, graphUrl: simulator.graphUrl, accessToken: simulator.accessToken });
}

function heavyCalls({ sectionId, small, huge, table, ink, annotated, japanese, pdf, bomb, log }) {
  const edit = (pageId, oldText, newText) => ['edit_page', { pageId, edits: [{ oldText, newText }] }];
  const create = (markdown) => ['create_page', { sectionId, title: 'New', markdown }];
  const open = (pageId, more) => ['get_attachment', { pageId, attachment: 'file-1', ...more }];
  return {
    'read a 2 MB page': ['get_page_content', { pageId: huge }],
    'draw a 2 MB page': ['view_page', { pageId: huge }],
    'draw a Japanese page': ['view_page', { pageId: japanese }],
    'append to a 2 MB page': ['append_to_page', { pageId: huge, markdown: 'More' }],
    'edit a 2,000-row table': edit(table, 'Item 1500.', 'Thing 1500.'),
    'edit with 190,000 spaces, refused': edit(small, `a${' '.repeat(190_000)}b`, 'c'),
    'read 20,000 strokes': ['get_page_content', { pageId: ink }],
    'draw 20,000 strokes over text': ['view_page', { pageId: annotated }],
    'write 500 KB of Markdown': create('Some **ordinary** words, and a few more words after those.\n\n'.repeat(8500)),
    'write 3 MB of one-letter lines, refused': create('a\n'.repeat(1_500_000)),
    'read a 300-page PDF': open(pdf),
    'draw a PDF page': open(pdf, { page: 2 }),
    'read a PDF that inflates to 1 GB, refused': open(bomb),
    'read a 40 MB text file': open(log),
    'search all of that and 600 more pages': ['search_pages', { query: 'ordinary words paragraph' }],
  };
}

async function longestPing(client, work) {
  let isDone = false;
  const result = work.finally(() => (isDone = true));
  let longest = 0;
  while (!isDone) {
    const start = performance.now();
    await client.ping();
    longest = Math.max(longest, performance.now() - start);
    await sleep(5);
  }
  return { longest, result: await result };
}

async function measure() {
  const oneNote = new Worker(import.meta.filename);
  const [{ ids, graphUrl, accessToken }] = await once(oneNote, 'message');
  const folder = mkdtempSync(join(tmpdir(), 'onenote-mcp-bench-'));
  const env = {
    ...UNLIMITED,
    GRAPH_BASE_URL: graphUrl,
    ONENOTE_ACCESS_TOKEN: accessToken,
    ONENOTE_MCP_DATA_DIR: folder,
  };
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'stdio'],
      env,
      stderr: process.env.LOG ? 'inherit' : 'ignore',
    }),
  );
  const { attempt, call } = toolsOf(client);
  try {
    const firstSync = await longestPing(client, untilMirrored(call));
    report('Longest ping: the first sync', firstSync.longest, 'ms', { atMost: 100 });
    for (const [label, [tool, args]] of Object.entries(heavyCalls(ids))) {
      if (!label.includes(process.env.ONLY ?? '')) continue;
      const start = performance.now();
      const { longest, result } = await longestPing(client, attempt(tool, args));
      if (result.isError !== label.endsWith('refused')) throw new Error(`${label}: ${result.blocks[0]}`);
      const seconds = ((performance.now() - start) / 1000).toFixed(1);
      report(`Longest ping: ${label} (${seconds} s)`, longest, 'ms', { atMost: 100 });
    }
  } finally {
    await client.close();
    await oneNote.terminate();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function untilMirrored(call) {
  while ((await call('search_pages', { query: 'entry' })).total < 600) await sleep(1000);
}

await (isMainThread ? measure() : serveOneNote());
