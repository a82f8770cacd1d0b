import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, test } from 'node:test';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import sharp from 'sharp';
import { openAttachment } from '../../lib/attachments/open.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { assertHolds, changed, compoundFile, fixture, open, textOf } from './files.ts';

describe('Word', () => {
  for (const name of ['quote.docx', 'quote.doc']) {
    test(`${name} gives headings, lists and tables`, async () => {
      const table = '| Item | Price |\n| --- | --- |\n| Sink \\| tap | £320 |\n| Worktop | £1,150 |';
      const sentence = 'in **March**, at the café. 会議は水曜日です。';
      assertHolds(await textOf(name), '# Kitchen quote', sentence, '1. Remove tiles\n2. Fit units', table);
    });
  }

  test('comments, headers, exponents and struck words are kept', async () => {
    const text = await textOf('quote.docx');
    assertHolds(text, '(Comment by Ann: Is that firm?)', 'Page header: Header text', '12 m² ~~old price~~');
  });
});

describe('Excel', () => {
  for (const name of ['budget.xlsx', 'budget.xls']) {
    test(`${name} gives sheet names, dates, formats and the values of formulas`, async () => {
      assertHolds(
        await textOf(name),
        '## Budget 2026\n\n| Item | Due | Cost | Share | Code |',
        '| Café \\| bar | 2026-03-04 | £1,234.50 | 25.6% | 00042 |',
        '2026-12-31 14:30:00',
        '| Total |  | £1,234.60 | #DIV/0! | Café \\| bar! |',
        '## Hours',
        '| 09:15:00 | 26:30:00 |\n| TRUE | 0.3 |',
        '| 12345678901234 | 2026-02-01 |',
      );
    });
  }

  test('hidden sheets, rows and columns, and comments, are kept', async () => {
    assertHolds(await textOf('budget.xlsx'), '## Secret (hidden)', 'hidden value', '- Hours, B4: Starts early');
    assert.equal(await textOf('filtered.xlsx'), '## Data\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |');
  });

  test('an only sheet has its name, 1904 dates are right, and a formula without a value says so', async () => {
    const text = await textOf('uncalculated-1904.xlsx');
    assert.equal(text, '## Only\n\n| When |\n| --- |\n| 2026-03-04 |\n| =1+1 (not calculated) |');
  });

  test('a very long sheet is cut short, and says so first', async () => {
    const row = (_, at) => `<row r="${at + 1}">${' '.repeat(100_000)}<c r="A${at + 1}"><v>${at + 1}</v></c></row>`;
    const rows = `<sheetData>${Array.from({ length: 100 }, row).join('')}</sheetData>`;
    const bytes = changed('filtered.xlsx', 'xl/worksheets/sheet1.xml', (xml) =>
      xml.replace(/<sheetData>.*Data>/, rows),
    );
    const { text } = await open(bytes);
    assert.match(text, /^Sheet Data is too long: only the first 84 of its 100 rows are here\.\n.*\| 84 \|$/s);
  });
});

describe('PowerPoint', () => {
  test('slides are numbered, with their notes, tables and charts', async () => {
    assertHolds(
      await textOf('roadmap.pptx'),
      '# Slide 1\n\n## Roadmap\n\n- Ship in May',
      '> Mention the delay\n\n# Slide 2\n\n## Numbers\n\n| Region | Sales |',
      '# Slide 3\n\nUntitled slide text',
      '| Q2 | 7 |',
    );
  });

  test('a hidden slide is read too', async () => {
    const bytes = changed('roadmap.pptx', 'ppt/slides/slide2.xml', (xml) => xml.replace('<p:sld ', '<p:sld show="0" '));
    assertHolds((await open(bytes)).text, '| North | 120 |');
  });
});

describe('formats that change the meaning', () => {
  test('Word: symbols, unbreakable hyphens and the checkboxes of a form', async () => {
    const run = (text, format = '') => `<w:r><w:rPr>${format}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
    const field = (type, data = '') => `<w:r><w:fldChar w:fldCharType="${type}">${data}</w:fldChar></w:r>`;
    const checkbox = (state) =>
      field('begin', `<w:ffData><w:checkBox>${state}</w:checkBox></w:ffData>`) +
      `<w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r>${field('end')}`;
    const paragraph = [
      run('5 ') + run('m', '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>') + run('g &amp; 6 '),
      `<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>${run('g, 10')}<w:r><w:noBreakHyphen/></w:r>${run('20 ')}`,
      checkbox('<w:default w:val="0"/><w:checked/>') + checkbox('<w:default w:val="1"/><w:checked w:val="0"/>'),
    ].join('');
    const bytes = changed('quote.docx', 'word/document.xml', (xml) =>
      xml.replace('<w:body>', `$&<w:p>${paragraph}</w:p>`),
    );
    assertHolds((await open(bytes)).text, '5 μg & 6 μg, 10-20 ☒☐');
  });

  test('Excel: symbols and exponents inside a cell, and whole cells in Wingdings', async () => {
    const parts = unzipSync(fixture('budget.xlsx'));
    const change = (path, from, to) => {
      parts[path] = Buffer.from(Buffer.from(parts[path]).toString().replace(from, to));
    };
    const runs =
      '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r><r><rPr><rFont val="Symbol"/></rPr><t>W</t></r>';
    change('xl/sharedStrings.xml', /<t [^>]*>Item<\/t>/, runs);
    change('xl/sharedStrings.xml', '>Due<', '>ü<');
    change('xl/styles.xml', '<name val="Arial"/>', '<name val="Wingdings"/>');
    change('xl/styles.xml', /(<cellXfs.*?<\/xf><xf [^>]*fontId=)"0"/, '$1"1"');
    change('xl/worksheets/sheet1.xml', 'r="B1" s="0"', 'r="B1" s="1"');
    assertHolds((await open(zipSync(parts))).text, '| 10³Ω | ✓ | Cost |', '| 2026-03-04 |');
  });

  test('PowerPoint: symbols that were typed or inserted', async () => {
    const runs =
      '<a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>5 \uf06dm </a:t></a:r>' +
      '<a:r><a:rPr><a:latin typeface="Symbol"/></a:rPr><a:t>D</a:t></a:r>';
    const bytes = changed('roadmap.pptx', 'ppt/slides/slide3.xml', (xml) => xml.replace('<a:r>', `${runs}$&`));
    assertHolds((await open(bytes)).text, '5 μm Δ');
  });
});

describe('documents that cannot be read', () => {
  test('encrypted and cut-off documents, and other archives, say which they are', async () => {
    const encrypted = compoundFile({ EncryptionInfo: Buffer.alloc(200), EncryptedPackage: Buffer.alloc(200) });
    assert.match((await open(encrypted)).reason, /password/);
    assert.match((await open(fixture('quote.docx').subarray(0, 9000), { name: 'quote.docx' })).reason, /damaged/);
    assert.match((await open(zipSync({ 'a.txt': Buffer.from('words') }))).reason, /application\/zip/);
  });

  test('a document that would unpack to 150 MB is refused unopened', async () => {
    const bytes = Buffer.from(
      zipSync({ ...unzipSync(fixture('quote.docx')), 'word/document.xml': randomBytes(200_000) }),
    );
    // The unpacked size, in the archive's directory.
    bytes.writeUInt32LE(150e6, bytes.lastIndexOf('word/document.xml') - 22);
    await assert.rejects(open(bytes, { name: 'quote.docx' }), { kind: 'too-large' });
  });

  test('damage anywhere gives an answer or a refusal, never a bug', () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom('quote.docx', 'budget.xlsx', 'budget.xls', 'quote.doc', 'form.pdf'),
        fc.nat(),
        fc.uint8Array({ minLength: 4, maxLength: 40 }),
        async (name, place, junk) => {
          const bytes = fixture(name);
          bytes.set(junk, place % (bytes.length - junk.length));
          const opened = await open(bytes, { name }).catch((error) => error);
          assert.ok(isFailure(opened) || ['text', 'other'].includes(opened.kind), opened.stack);
        },
      ),
      { seed: 3, numRuns: 25 },
    ));
});

describe('PDF', () => {
  test('what was typed into a form, and comments, follow the page', async () => {
    assertHolds(
      await textOf('form.pdf'),
      'Sign below\n\n### Form fields\n\n- Surname (f1): Müller\n- Country: Germany\n- Insured: checked\n- Smoker: not checked\n- Plan: Gold\n\n',
      '### Comments\n\n- Highlight on "rent": Check this\n- Note: Send by Friday',
    );
  });

  test('Japanese is read without an embedded font', async () => {
    assert.equal(await textOf('japanese.pdf'), '## Page 1\n\n会議は水曜日です。');
  });

  test('and is drawn where it stands', async () => {
    const { tiles, note } = await openAttachment(fixture('japanese.pdf'), {}, { maxImageBytes: 500_000, page: 1 });
    const { info } = await sharp(tiles[0].bytes).trim().toBuffer({ resolveWithObject: true });
    const inPoints = (pixels) => (pixels * 595) / tiles[0].width;
    // Eight characters of 18 points and a full stop, from 72 points in, on a baseline 92 points down.
    const found = [-info.trimOffsetLeft, info.width, info.height - info.trimOffsetTop].map(inPoints);
    for (const [at, expected] of [72, 150, 93].entries()) assert.ok(Math.abs(found[at] - expected) < 3, `${found}`);
    assert.equal(note, undefined);
  });
});

describe('mail', () => {
  const head =
    'From: =?ISO-8859-1?Q?Ren=E9?= <rene@example.com>\nTo: a@example.com, Bo <b@example.com>\nMIME-Version: 1.0\n';
  const mail = (rest) => Buffer.from(`${head}${rest}`.replaceAll('\n', '\r\n'));

  test('headers and body are decoded, and attached files are named', async () => {
    const { text } = await open(
      mail(`Date: Wed, 4 Mar 2026 23:30:00 -0800
Subject: =?UTF-8?B?5Lya6K2w?=
Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

Caf=E9 costs =A33.=
20
--b
Content-Type: application/pdf
Content-Disposition: attachment; filename="bill.pdf"
Content-Transfer-Encoding: base64

JVBERi0=
--b--
`),
    );
    const lines = [
      'From: René <rene@example.com>',
      'To: a@example.com, Bo <b@example.com>',
      'Date: Wed, 4 Mar 2026 23:30:00 -0800',
      'Subject: 会議',
      'Attached, and not shown: bill.pdf',
    ];
    assert.equal(text, `${lines.join('\n')}\n\nCafé costs £3.20`);
  });

  test('an HTML body is read as text, with cells apart and headings in their own case', async () => {
    const html = '<style>p{}</style><h1>Your bill</h1><table><tr><td>Tea<td>3<td>20<tr><td>A &amp; B<td>4</table>';
    assertHolds((await open(mail(`Content-Type: text/html\n\n${html}`))).text, '\n\nYour bill\n\nTea\t3\t20\nA & B\t4');
  });

  test('a note that only looks like a mail stays as it is', async () => {
    const note = 'From: the station\nTo: the hotel\nFare: 12\n\nTake line 4.';
    assert.equal((await open(Buffer.from(note), { name: 'route.txt' })).text, note);
  });

  test('an Outlook message gives its headers and body', async () => {
    const properties = {
      '001A': 'IPM.Note',
      '0037': 'Réunion',
      '0C1A': 'René',
      '0C1F': 'r@example.com',
      1000: 'À\r\n10h',
    };
    const streams = Object.entries(properties).map(([id, text]) => [
      `__substg1.0_${id}001F`,
      Buffer.from(text, 'utf16le'),
    ]);
    const { text } = await open(compoundFile(Object.fromEntries(streams)));
    assert.equal(text, 'From: René <r@example.com>\nSubject: Réunion\n\nÀ\n10h');
  });
});
