import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import iconv from 'iconv-lite';
import sharp from 'sharp';
import { openBackgroundContext } from '../../lib/mirror/check/context.ts';
import { contentName, putText } from '../../lib/mirror/store/blobs.ts';
import { noteDownload } from '../../lib/mirror/store/updates.ts';
import { openWorld } from '../support/world.ts';
import { pdfBomb, pdfOf } from './pdf.ts';

const fixture = (name) => readFileSync(new URL(`../fixtures/attachments/${name}`, import.meta.url));
const plain = (width, height, background) => sharp({ create: { width, height, channels: 3, background } });

/** White, with a red square in its last corner. */
async function strip(width, height) {
  const input = await plain(100, 100, 'red').png().toBuffer();
  return plain(width, height, 'white')
    .composite([{ input, gravity: 'southeast' }])
    .png()
    .toBuffer();
}

const squares = await Promise.all(['red', 'blue'].map((colour) => plain(50, 50, colour).jpeg().toBuffer()));
const files = {
  'budget.xlsx': fixture('budget.xlsx'),
  'form.pdf': fixture('form.pdf'),
  'scan.pdf': await pdfOf(squares),
  'scan.tiff': await sharp(squares, { join: { animated: true } })
    .tiff()
    .toBuffer(),
  'long.pdf': await pdfOf(Array.from({ length: 30 }, (_, page) => `Sheet ${page} `.repeat(200))),
  'bomb.pdf': await pdfBomb(),
  'tall.png': await strip(1200, 14_000),
  'wide.png': await strip(9000, 500),
  'short.txt': iconv.encode('Łódź 3', 'windows-1250'),
};

function build(account) {
  const object = ([name, bytes]) =>
    `<object data-attachment="${name}" data="${account.addResource(bytes, 'application/octet-stream')}" />`;
  const section = account.addSection(account.addNotebook('Home'), 'Files');
  return { page: account.addPage(section, { title: 'Files', html: Object.entries(files).map(object).join('') }) };
}

const world = await openWorld({ build });
after(world.close);
await world.sync();
const argsFor = (attachment, more) => ({ pageId: world.page.id, attachment, ...more });
const get = (attachment, more) => world.call('get_attachment', argsFor(attachment, more));
const refusal = (attachment, more) => world.refusal('get_attachment', argsFor(attachment, more));

async function allParts(attachment) {
  const parts = [await get(attachment)];
  while (parts.at(-1).nextCursor) parts.push(await get(attachment, { cursor: parts.at(-1).nextCursor }));
  return parts;
}

/** Which of red, green and blue are bright at a point. */
async function colourAt(image, left, top) {
  const pixel = await sharp(image).extract({ left, top, width: 1, height: 1 }).raw().toBuffer();
  return [...'rgb'].filter((_, channel) => pixel[channel] > 128).join('');
}

test('a workbook and a filled form are read, and then found by search', async () => {
  assert.match((await get('budget.xlsx')).text, /## Budget 2026\n\n\| Item/);
  assert.match((await get('form.pdf')).text, /Müller/);
  assert.equal((await world.call('search_pages', { query: 'Müller merged' })).total, 1);
});

test('a scan offers its pages as pictures, and draws them', async () => {
  const offer = await get('scan.pdf');
  assert.match(offer.note, /scanned.*`page`/);
  assert.equal(offer.pages, 2);
  for (const name of ['scan.pdf', 'scan.tiff']) {
    assert.equal(await colourAt((await get(name, { page: 1 })).images[0], 20, 20), 'r');
    assert.equal(await colourAt((await get(name, { page: 2 })).images[0], 20, 20), 'b');
    assert.match(await refusal(name, { page: 3 }), /no page 3: the last is page 2/);
  }
  assert.match(await refusal('scan.pdf', { page: 0 }), /page.*whole number/);
  assert.match(await refusal('budget.xlsx', { page: 1 }), /Only a page of a PDF/);
});

for (const [name, along, length] of [
  ['tall.png', ['y', 'height'], 14_000],
  ['wide.png', ['x', 'width'], 9000],
]) {
  test(`${name} comes at full size, in overlapping tiles that reach its end`, async () => {
    const parts = await allParts(name);
    const tiles = parts.flatMap((part) => part.tiles);
    const images = parts.flatMap((part) => part.images);
    assert.deepEqual([tiles.length, images.length], [parts[0].tileCount, parts[0].tileCount]);
    assert.ok(parts.every((part) => part.images.length <= world.runtime.settings.MCP_IMAGE_BUDGET_TILES));
    let end = 1;
    for (const [index, tile] of tiles.entries()) {
      const { width, height } = await sharp(images[index]).metadata();
      assert.deepEqual([tile.tile, width, height], [index + 1, tile.width, tile.height]);
      assert.ok(tile[along[0]] < end);
      end = tile[along[0]] + tile[along[1]];
    }
    assert.equal(end, length);
    assert.equal(await colourAt(images.at(-1), tiles.at(-1).width - 5, tiles.at(-1).height - 5), 'r');
  });
}

test('a guessed encoding is called a guess, and can be set', async () => {
  const guessed = await get('short.txt');
  assert.match(guessed.note, new RegExp(`${guessed.encoding} is a guess`));
  const chosen = await get('short.txt', { encoding: ' Windows-1250 ' });
  assert.deepEqual([chosen.encoding, chosen.note], ['windows-1250', undefined]);
  assert.match(chosen.text, /Łódź 3/);
  assert.equal((await get('short.txt')).note, guessed.note);
  assert.match(await refusal('short.txt', { encoding: 'klingon' }), /encoding is not known/);
});

test('later parts come from the stored text, even in another process', async () => {
  const first = await get('long.pdf');
  // Sync kept only the text, so extracting it again would take a download.
  const stored = await Array.fromAsync(world.runtime.blobs.list(''));
  const pdfName = await contentName(files['long.pdf']);
  assert.ok(!stored.some(({ name }) => name.endsWith(pdfName)));
  const other = await world.another();
  const before = world.simulator.requests.length;
  const second = await other.call('get_attachment', argsFor('long.pdf', { cursor: first.nextCursor }));
  const requests = world.simulator.requests.length - before;
  assert.deepEqual([requests, second.pages, second.size], [0, 30, files['long.pdf'].length]);
  assert.match(second.text, /## Page 30\n\nSheet 29/);
});

test('a small PDF that inflates to a gigabyte is refused, and the next file opens', async () => {
  assert.match(await refusal('bomb.pdf'), /more than the limit of 512 MB of memory/);
  assert.equal((await get('scan.pdf')).pages, 2);
});

test('text that an earlier release stored, without form fields, is extracted again', async () => {
  await get('form.pdf');
  const { view, runtime } = await openBackgroundContext(await world.mirror.ofAccount());
  const located = await view.findPage(world.page.id);
  const isForm = ([, download]) => download.extraction?.size === files['form.pdf'].length;
  const [resource] = Object.entries(located.page.downloads).find(isForm);
  await putText(runtime.blobs, await contentName('Claim form'), 'Claim form');
  await view.commit(noteDownload(located, resource, { text: await contentName('Claim form'), extraction: undefined }));
  const search = () => world.call('search_pages', { query: '"Müller"' });
  assert.equal((await search()).total, 0);

  assert.match((await get('form.pdf')).text, /Müller/);
  assert.equal((await search()).total, 1);
});
