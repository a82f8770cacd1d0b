import assert from 'node:assert/strict';
import { createCipheriv } from 'node:crypto';
import { describe, test } from 'node:test';
import { crc32, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import sharp from 'sharp';
import { MAX_ATTACHMENT_BYTES } from '../../lib/attachments/limits.ts';
import { openAttachment } from '../../lib/attachments/open.ts';
import { pdfOf } from './pdf.ts';

/** A picture stands for its first tile. */
async function open(bytes, declared = {}, maxImageBytes = 500_000) {
  const opened = await openAttachment(bytes, declared, { maxImageBytes });
  return { ...opened, ...opened.tiles?.[0] };
}

const plain = (width, height, background = 'red') => sharp({ create: { width, height, channels: 4, background } });
const noise = (length) =>
  createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(length));
const dotted = async (ground, dot) =>
  ground.composite([{ input: await plain(20, 20, dot).png().toBuffer(), left: 0, top: 0 }]);

async function assertColour({ bytes }, left, top, expected) {
  const pixel = await sharp(bytes).extract({ left, top, width: 1, height: 1 }).raw().toBuffer();
  assert.ok(
    expected.every((value, channel) => Math.abs(pixel[channel] - value) < 20),
    `${[...pixel]} is not ${expected}`,
  );
}

describe('images', () => {
  for (const format of ['png', 'jpeg', 'gif', 'webp', 'tiff', 'avif']) {
    test(`${format} is shown at its own size, whatever it is declared to be`, async () => {
      const opened = await open(await plain(60, 40).toFormat(format).toBuffer(), { name: 'a.txt', type: 'text/plain' });
      const actual = await sharp(opened.bytes).metadata();
      assert.deepEqual([opened.width, opened.height, actual.width, actual.height], [60, 40, 60, 40]);
      assert.equal(opened.mimeType, `image/${actual.format}`);
      assert.match(opened.mimeType, /png|jpeg/);
      await assertColour(opened, 30, 20, [255, 0, 0]);
    });
  }

  test('a large image gets the largest size within 1568 px and 1568 tokens', async () => {
    for (const [size, expected] of [
      [
        [2000, 2000],
        [1092, 1092],
      ],
      [
        [2400, 1800],
        [1269, 952],
      ],
      [
        [1170, 2532],
        [724, 1568],
      ],
      [
        [9000, 1],
        [1568, 1],
      ],
    ]) {
      const { width, height } = await open(
        await plain(...size)
          .jpeg()
          .toBuffer(),
      );
      assert.deepEqual([width, height], expected);
    }
  });

  test('a photo is turned as its EXIF says, and loses its metadata', async () => {
    const photo = await dotted(plain(80, 40), 'blue');
    const opened = await open(await photo.withMetadata({ orientation: 6 }).jpeg().toBuffer());
    assert.deepEqual([opened.width, opened.height], [40, 80]);
    await assertColour(opened, 30, 10, [0, 0, 255]);
    assert.equal((await sharp(opened.bytes).metadata()).exif, undefined);
  });

  test('transparency becomes white, or dark grey behind white marks', async () => {
    const cutOut = async (colour) => open(await (await dotted(plain(60, 60, '#0000'), colour)).png().toBuffer());
    await assertColour(await cutOut('black'), 50, 50, [255, 255, 255]);
    await assertColour(await cutOut('white'), 50, 50, [64, 64, 64]);
  });

  test('CMYK, 16-bit and grey images keep their colours', async () => {
    await assertColour(await open(await plain(9, 9).toColourspace('rgb16').png().toBuffer()), 4, 4, [255, 0, 0]);
    for (const space of ['cmyk', 'b-w']) {
      const bytes = await plain(9, 9, '#808080').removeAlpha().toColourspace(space).tiff().toBuffer();
      await assertColour(await open(bytes), 4, 4, [128, 128, 128]);
    }
  });

  test('an animation shows its first frame and counts the others', async () => {
    const frames = await Promise.all(['red', 'blue'].map((colour) => plain(20, 20, colour).png().toBuffer()));
    const opened = await open(
      await sharp(frames, { join: { animated: true } })
        .gif()
        .toBuffer(),
    );
    assert.deepEqual([opened.frames, opened.height], [2, 20]);
    await assertColour(opened, 5, 5, [255, 0, 0]);
  });

  test('a busy image is compressed, then shrunk, to fit the byte budget', async () => {
    const busy = await sharp(noise(500 * 500 * 3), { raw: { width: 500, height: 500, channels: 3 } })
      .png()
      .toBuffer();
    const compressed = await open(busy, {}, 200_000);
    assert.deepEqual([compressed.mimeType, compressed.width], ['image/jpeg', 500]);
    const shrunk = await open(busy, {}, 20_000);
    assert.ok(shrunk.bytes.length <= 20_000 && shrunk.width < 500);
    await assert.rejects(open(busy, {}, 10), { kind: 'too-large' });
  });

  test('too many pixels are refused from the header alone', async () => {
    const png = await plain(1, 1).png().toBuffer();
    png.writeUInt32BE(30_000, 16);
    png.writeUInt32BE(30_000, 20);
    png.writeUInt32BE(crc32(png.subarray(12, 29)), 29);
    await assert.rejects(open(png), { kind: 'too-large', message: /30000 × 30000.*80 megapixels/ });
  });

  test('a cut-off image is reported as damaged', async () => {
    const image = sharp(noise(200 * 200 * 3), { raw: { width: 200, height: 200, channels: 3 } });
    for (const format of ['png', 'jpeg']) {
      const opened = await open((await image.toFormat(format).toBuffer()).subarray(0, 5000));
      assert.match(opened.reason, /damaged/);
    }
  });

  test('SVG is text, and is never drawn', async () => {
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="other.png"/></svg>';
    assert.deepEqual(await open(Buffer.from(svg), { type: 'image/png' }), {
      kind: 'text',
      text: svg,
      encoding: 'utf-8',
    });
    assert.equal((await open(gzipSync(svg), { type: 'image/svg+xml' })).kind, 'other');
  });
});

describe('PDFs', () => {
  const scan = plain(50, 50).jpeg().toBuffer();

  test('text comes page by page, a scanned page is marked, and the bytes stay usable', async () => {
    const bytes = await pdfOf(['Café budget\nSecond line', await scan, 'The end']);
    assert.deepEqual(await open(bytes, { type: 'application/octet-stream' }), {
      kind: 'text',
      pages: 3,
      note: 'No text was found on 1 page. Set `page` to a page number to see it as a picture.',
      text: '## Page 1\n\nCafé budget\nSecond line\n\n## Page 2\n\n[No text: blank or scanned]\n\n## Page 3\n\nThe end',
    });
    assert.equal(bytes.toString('latin1', 0, 4), '%PDF');
  });

  test('scanned, encrypted and damaged files say which they are', async () => {
    assert.match((await open(await pdfOf([await scan]))).reason, /scanned/);
    assert.match((await open(await pdfOf(['Secret'], { userPassword: 'x' }))).reason, /password/);
    assert.match((await open((await pdfOf(['Cut'])).subarray(0, 200))).reason, /damaged/);
  });

  test('a file that is only protected against changes is read', async () => {
    const bytes = await pdfOf(['Statement'], { ownerPassword: 'x', pdfVersion: '1.7' });
    assert.match((await open(bytes)).text, /Statement/);
  });
});

describe('text files', () => {
  const french = 'Réunion à Genève : le café coûte 3 €.\nDeuxième ligne, “très” importante pour les élèves.\n';
  const russian = 'Встреча перенесена на среду, потому что в понедельник все будут заняты подготовкой отчёта.\n';
  const japanese = '会議は水曜日に変更されました。資料を準備してください。よろしくお願いします。\n';
  for (const [encoding, addBOM, text] of [
    ['utf-8', false, `${french}🙂`],
    ['utf-8', true, french],
    ['utf-16le', true, french],
    ['utf-16le', false, 'Plain words, with no mark\n'],
    ['utf-16be', true, japanese],
    ['windows-1252', false, french],
    ['windows-1251', false, russian],
    ['shift_jis', false, japanese],
    ['iso-8859-2', false, 'Dzień dobry, proszę przesłać fakturę za wrzesień. Dziękuję i pozdrawiam serdecznie.\n'],
    ['iso-8859-9', false, 'Bugün hava çok güzel, dışarı çıkalım ve bir şeyler içelim\n'],
  ]) {
    test(`${encoding}${addBOM ? ' with a byte order mark' : ''} and CRLF`, async () => {
      const bytes = iconv.encode(text.replaceAll('\n', '\r\n'), encoding, { addBOM });
      const opened = await open(bytes);
      assert.deepEqual([opened.text, opened.encoding], [text, encoding]);
      assert.equal(/is a guess/.test(opened.note), encoding !== 'utf-8');
    });
  }

  test('a short Western file keeps its pound signs and accents', async () => {
    for (const text of [
      '£3.20',
      'Tea £3.20',
      'Año 2026, señor, mañana',
      'Crème brûlée à la carte',
      'Coffee £3.20\n',
      'item,price\ntea,£3.20\ncake,£4.10\n',
      'Größe: 5 m², 3 €',
    ]) {
      assert.equal((await open(iconv.encode(text, 'windows-1252'))).text, text);
    }
  });

  test('accents that come late in a long file decide its encoding', async () => {
    const text = `${'1,2,3\n'.repeat(30_000)}${french}`;
    assert.ok((await open(iconv.encode(text, 'windows-1252'))).text.endsWith(french));
  });

  test('one bad byte in UTF-8 costs one character', async () => {
    for (const byte of [0xff, 0xe9, 0x92]) {
      const bytes = Buffer.concat([Buffer.from('INFO café opened\n'), Buffer.of(byte), Buffer.from(' résumé saved\n')]);
      assert.equal((await open(bytes)).text, 'INFO café opened\n\ufffd résumé saved\n');
    }
  });

  test('text that starts like a binary format is text', async () => {
    for (const text of [
      'BMI,weight\n22,70',
      'MZ notes',
      'ID3 tags to fix',
      'GIF ideas for the party',
      'II* note',
      'a stray \0 byte',
    ]) {
      assert.deepEqual(await open(Buffer.from(text)), { kind: 'text', text, encoding: 'utf-8' });
    }
  });

  test('any UTF-8 text comes back unchanged', () =>
    fc.assert(
      fc.asyncProperty(fc.string({ unit: 'grapheme' }), async (rest) => {
        assert.deepEqual(await open(Buffer.from(`Note ${rest}`)), {
          kind: 'text',
          text: `Note ${rest}`,
          encoding: 'utf-8',
        });
      }),
      { seed: 7 },
    ));
});

describe('other files', () => {
  test('binary content is not passed off as text', async () => {
    assert.deepEqual(await open(noise(4000), { name: 'a.txt', type: 'text/plain' }), { kind: 'other' });
    assert.match((await open(gzipSync('words'))).reason, /application\/gzip/);
    assert.match((await open(noise(4000), { type: 'application/pdf' })).reason, /damaged/);
    assert.match((await open(Buffer.alloc(0))).reason, /empty/);
  });

  test('an oversized file is refused', () =>
    assert.rejects(open(Buffer.allocUnsafe(MAX_ATTACHMENT_BYTES + 1)), { kind: 'too-large', message: /50 MB/ }));
});
