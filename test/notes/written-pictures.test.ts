import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import sharp from 'sharp';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { openWorld } from '../support/world.ts';

const square = (background, format = 'png') =>
  sharp({ create: { width: 8, height: 8, channels: 3, background } })
    .toFormat(format)
    .toBuffer();
const dataAddress = (bytes, type = 'image/png') => `data:${type};base64,${bytes.toString('base64')}`;
const red = await square('red');
const pdf = Buffer.from('%PDF-1.4 a quote');

const world = await openWorld({
  quirks: MILD_QUIRKS,
  build(account) {
    const section = account.addSection(account.addNotebook('Notes'), 'Pages');
    const picture = `<img src="${account.addResource(red, 'image/png')}" alt="plan" width="80" height="60" />`;
    const file = `<object data="${account.addResource(pdf, 'application/pdf')}" data-attachment="quote.pdf" type="application/pdf" />`;
    return {
      section,
      picture,
      source: account.addPage(section, { title: 'Source', html: `<p>a</p>${picture}${file}` }),
    };
  },
});
after(world.close);
const { account, section, source, call, refusal } = world;

const newPage = (html = '<p>first</p>') => account.addPage(section, { title: 'Page', html }).id;
const read = async (pageId) =>
  (await call('get_page_content', { pageId })).text.replace(/<\/?untrusted[^>]*>/g, '').trim();

/** What OneNote holds for each picture and file of a page. */
function storedOn(pageId) {
  const ids = account.page(pageId).body.matchAll(/ (?:src|data)="[^"]*\/resources\/([^/]+)/g);
  return Array.from(ids, ([, id]) => account.state.resources.get(id));
}

async function appended(content) {
  const pageId = newPage();
  await call('append_to_page', { pageId, ...content });
  return storedOn(pageId);
}

const pixelAt = async ({ bytes }, left, top) => [
  ...(await sharp(bytes).extract({ left, top, width: 1, height: 1 }).removeAlpha().raw().toBuffer()),
];

const CHART =
  '<svg viewBox="0 0 40 20">\n\n    <rect width="50%" height="20" fill="#0000ff" transform="scale(1)"/>\n</svg>';

test('an SVG becomes a PNG, however it is written', async () => {
  for (const content of [
    { markdown: `Sales:\n${CHART}\n\nend` },
    { markdown: `- <?xml version="1.0"?>${CHART.replaceAll('\n', '')} rising` },
    { markdown: `![chart](${dataAddress(Buffer.from(CHART), 'image/svg+xml')})` },
    { markdown: `![chart](data:image/svg+xml;utf8,${CHART.replaceAll('\n', '')})` },
    { markdown: `![chart](data:image/svg+xml,${encodeURIComponent(CHART)})` },
    { htmlFragment: `<p>Sales</p>${CHART}` },
    { htmlFragment: `<object data="${dataAddress(Buffer.from(CHART), 'image/svg+xml')}"></object>` },
  ]) {
    const [picture, ...others] = await appended(content);
    const seen = [picture.type, others.length, await pixelAt(picture, 10, 10), await pixelAt(picture, 70, 10)];
    assert.deepEqual(seen, ['image/png', 0, [0, 0, 255], [255, 255, 255]], JSON.stringify(content));
  }
});

test("an SVG's text is drawn in any font, script and weight that it asks for", async () => {
  async function inkOf(text, style = '') {
    const markdown = `<svg width="90" height="30"><text y="22" style="${style}">${text}</text></svg>`;
    const [{ bytes }] = await appended({ markdown });
    return 255 - (await sharp(bytes).stats()).channels[0].mean;
  }
  const regular = await inkOf('R&amp;D', 'font-family:Unheard Of');
  assert.ok(regular > 3 && (await inkOf('R&D', 'font:bold 16px Arial')) > 1.2 * regular);
  assert.ok((await inkOf('鬱')) > 2 * (await inkOf('一')));
});

test('a new page takes pictures as parts, and leaves out a heading that repeats its title', async () => {
  const webp = dataAddress(await square('lime', 'webp'), 'image/png');
  const markdown = `# trip  PLAN\n\n![a](${dataAddress(red)})\n\n![b](${webp})\n\n![c](https://a.example/x.png?d=1)`;
  const { id: pageId } = await call('create_page', { sectionId: section.id, title: 'Trip plan', markdown });
  assert.equal(await read(pageId), '![a](image-1)\n\n![b](image-2)\n\n[c](https://a.example/x.png?d=1)');
  const [first, second] = storedOn(pageId);
  assert.deepEqual([first.bytes, (await sharp(second.bytes).metadata()).format, account.downloads], [red, 'png', []]);

  for (const [content, expected] of [
    ['# Plan', ''],
    ['# Plan B', '# Plan B'],
    ['Plan\n\n# Plan', 'Plan\n\n# Plan'],
  ]) {
    const created = await call('create_page', { sectionId: section.id, title: 'Plan', markdown: content });
    assert.equal(await read(created.id), expected);
  }
});

test("another page's picture and file are carried over by a create, an append and an edit", async () => {
  const markdown = `![plan](${source.id}/image-1)\n\n[the quote](${source.id}/file-1)`;
  const created = await call('create_page', { sectionId: section.id, title: 'Merged', markdown });
  const [extended, edited] = [newPage(), newPage()];
  await call('append_to_page', { pageId: extended, markdown });
  await call('edit_page', { pageId: edited, edits: [{ oldText: 'first', newText: `first\n\n${markdown}` }] });
  for (const pageId of [created.id, extended, edited]) {
    assert.match(await read(pageId), /!\[plan\]\(image-1\)\n\n\[quote\.pdf\]\(file-1\)$/);
    const stored = storedOn(pageId).map(({ bytes, type }) => [bytes, type]);
    assert.deepEqual(stored, [
      [red, 'image/png'],
      [pdf, 'application/pdf'],
    ]);
    assert.match(account.page(pageId).body, /width="80" height="60"/);
  }
});

test("an edit copies the page's own picture, and puts a new one beside words that resemble its Markdown", async () => {
  const pageId = newPage(`<p>the plan image</p>${world.picture}<p>end</p>`);
  const edits = [
    { oldText: 'end', newText: 'end\n\n![copy](image-1)' },
    { oldText: 'the plan image', newText: `the ![plan](${dataAddress(await square('blue'))})` },
  ];
  await call('edit_page', { pageId, edits });
  assert.equal(await read(pageId), 'the\n\n![plan](image-1)\n\n![plan](image-2)\n\nend\n\n![copy](image-3)');
  assert.deepEqual(storedOn(pageId)[2].bytes, red);
});

test('an update sends the pictures that get no part as data: addresses, and a new page refuses them', async () => {
  const squares = await Promise.all(Array.from({ length: 7 }, (_, index) => square(`#00000${index}`)));
  const markdown = squares.map((bytes) => `![](${dataAddress(bytes)})`).join('\n\n');
  assert.deepEqual(
    (await appended({ markdown })).map(({ bytes }) => bytes),
    squares,
  );
  assert.match(await refusal('create_page', { sectionId: section.id, title: 'Many', markdown }), /takes 5 .* append/);
});

test('what cannot be sent is refused with its cause, and nothing is written', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'pictures-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const path = join(folder, 'secret.png');
  writeFileSync(path, red);
  const large = account.addResource(Buffer.alloc(4_000_001), 'application/zip');
  const heavy = newPage(`<object data="${large}" data-attachment="a.zip" />`);
  const svg = (content) => `<svg width="8" height="8">${content}</svg>`;
  const nested = dataAddress(Buffer.from(svg(`<image href="${path}"/>`)), 'image/svg+xml');

  const pageId = newPage();
  for (const [markdown, cause] of [
    [`![x](${path})`, /local files are never read/],
    ['![x](C:\\My Pictures\\a (1).png)', /local files/],
    ['![x](file:///a.png)', /local files/],
    ['![x][y]\n\n[y]: ./a.png', /local files/],
    ['see [report](./report.pdf)', /"\.\/report\.pdf" .* local files/],
    ['[report](My report.pdf "Q1")', /local files/],
    ['[report](C:\\Users\\a)', /local files/],
    ['[report](sandbox:/mnt/data/a.csv)', /local files/],
    ['![[photo.png|300]]', /local files/],
    ['<img src="a.png">', /local files/],
    ['<object data="report.pdf"></object>', /local files/],
    ['![x]()', /no source/],
    [`![x](${source.id}/image-2)`, /no image-2\. It has image-1, file-1/],
    [`[x](${heavy}/file-1)`, /over 4 MB/],
    ['![x](data:image/png;base64,AAAA)', /not those of any picture/],
    [`![x](${dataAddress(red.subarray(0, 60))})`, /damaged or cut short/],
    ['![x](data:image/png;base64,iVBOR...)', /damaged or cut short/],
    [svg(`<image href="${path}" width="8" height="8"/>`), /outside it/],
    [svg(`<filter id="f"><feImage xlink:href="${path}"/></filter>`), /outside it/],
    [svg(`<image href="${nested}" width="8" height="8"/>`), /outside it/],
    [svg(`<image xmlns:l="http://www.w3.org/1999/xlink" l:href="${path}" width="8" height="8"/>`), /draws nothing/],
    [svg('<foreignObject><p>a</p></foreignObject>'), /foreignObject/],
    ['<svg width="8" height="8"><rect width="8" height="8"/>', /no closing <\/svg>/],
  ]) {
    assert.match(await refusal('append_to_page', { pageId, markdown }), cause, markdown);
    assert.match(await refusal('edit_page', { pageId, edits: [{ oldText: 'first', newText: markdown }] }), cause);
  }
  assert.match(await refusal('append_to_page', { pageId, markdown: '![x](image-1)' }), /PAGE_ID\/image-1/);
  assert.equal(await read(pageId), 'first');
});
