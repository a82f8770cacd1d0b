// Formats that change what a text means, in each kind of file that has them.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as fc from 'fast-check';
import { unzipSync, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { readStreams } from '../../lib/attachments/office/streams.ts';
import { isFailure } from '../../lib/platform/errors.ts';
import { assertHolds, changed, compoundFile, fixture, open } from './files.ts';
import { pdfOfOperators } from './pdf.ts';

const read = async (bytes) => (await open(Buffer.from(bytes))).text;
const words = (...values) => Buffer.from(Uint16Array.from(values).buffer);
const longs = (...values) => Buffer.from(Uint32Array.from(values).buffer);

describe('RTF', () => {
  const head = String.raw`{\rtf1\ansi{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}}\f0 `;
  const field = (instruction) => String.raw`{\field{\*\fldinst ${instruction}}{\fldrslt\f1\fs20}}`;
  for (const [source, text] of [
    [String.raw`5 {\f1 m}g, 10{\super 3} cells`, '5 μg, 10³ cells'],
    [String.raw`H\sub 2\nosupersub O \f1\'b1\u-3987\'3f\plain m x{\up6 n}{\super \'e9}`, 'H₂O ±μm x^(n)^(é)'],
    [String.raw`a{\super\chftn{\footnote In m{\super 2}}}`, 'a[^1]\n\n[^1]: In m²'],
    [`5 ${field(String.raw`SYMBOL 109 \\f "Symbol" \\s 10`)}g`, '5 μg'],
    [field(String.raw`FORMDROPDOWN {\*\formfield{\ffres1{\*\ffl No}{\*\ffl Yes}}}`), 'Yes'],
    [field(String.raw`EQ \\o\\ad(\\s\\up 9(\u12363?),\u28450?)`), '漢'],
  ]) {
    test(text, async () => assert.equal(await read(`${head}${source}\\par}`), text));
  }

  test('any order of control words gives an answer or a refusal', () => {
    const pieces = String.raw`{ } \super \f1 \uc9 \u956 \'b1 \bin3 \field \fldrslt \plain \ m 3`.split(' ');
    const check = async (source) => {
      const opened = await open(Buffer.from(`${head}${source.join('')}}`)).catch((error) => error);
      assert.ok(isFailure(opened) || opened.kind, opened.stack);
    };
    return fc.assert(fc.asyncProperty(fc.array(fc.constantFrom(...pieces), { maxLength: 20 }), check), { seed: 5 });
  });
});

describe('.doc', () => {
  /** quote.doc with its text replaced by runs, each a text and its properties. Font 1 is Symbol. */
  function docOf(runs, encoding) {
    const streams = readStreams(fixture('quote.doc'));
    const document = Buffer.concat([streams.WordDocument], 512 * Math.ceil(streams.WordDocument.length / 512));
    const texts = runs.map(([text]) => iconv.encode(text, encoding));
    const start = document.length + 512;
    const places = [start];
    const page = Buffer.alloc(512);
    for (const [index, [, properties = []]] of runs.entries()) {
      places.push(places[index] + texts[index].length);
      page[4 * (runs.length + 1) + index] = 128 + 8 * index;
      page.set([properties.length, ...properties], 256 + 16 * index);
    }
    page.set(longs(...places));
    page[511] = runs.length;

    const length = runs.map(([text]) => text).join('').length;
    const place = encoding === 'latin1' ? 2 * start + 0x4000_0000 : start;
    const font = (name) => [Buffer.of(41 + 2 * name.length), Buffer.alloc(39), Buffer.from(`${name}\0`, 'utf16le')];
    for (const [at, ...parts] of [
      [0xfa, longs(start, places.at(-1), document.length / 512)],
      [0x112, words(2, 0), ...font('Arial'), ...font('Symbol')],
      [0x1a2, Buffer.of(2), longs(16, 0, length), words(0), longs(place), words(0)],
    ]) {
      document.set(longs(streams['1Table'].length, Buffer.concat(parts).length), at);
      streams['1Table'] = Buffer.concat([streams['1Table'], ...parts]);
    }
    document.set(longs(length, 0, 0, 0, 0, 0), 0x4c);
    return compoundFile({ ...streams, WordDocument: Buffer.concat([document, page, ...texts]) });
  }
  const raised = [0x48, 0x2a, 1];

  test('a price that is struck twice reads as struck, and an embedded equation leaves a mark', async () => {
    const runs = [['90', [0x53, 0x2a, 1]], [' 70, as \x13 EMBED Equation.3 \x14\x01\x15 shows.\r']];
    const text = '~~90~~ 70, as (An equation or other embedded object is left out.) shows.';
    assert.equal(await read(docOf(runs, 'utf16le')), text);
  });

  for (const encoding of ['latin1', 'utf16le']) {
    test(`symbols and exponents in ${encoding}`, async () => {
      const inserted = [0x09, 0x6a, 1, 0, 0x57, 0xf0];
      const runs = [
        ['5 '],
        ['m', [0x4f, 0x4a, 1, 0]],
        ['g, 10'],
        ['-12', raised],
        [' é x'],
        ['n', raised],
        ['(', inserted],
        ['.\r'],
      ];
      assert.equal(await read(docOf(runs, encoding)), '5 μg, 10⁻¹² é x^(n)Ω.');
    });
  }

  test('a word keeps its place under its reading, and a form says what is missing', async () => {
    const source = '\x13 EQ \\* jc2 \\o\\ad(\\s\\up 9(かん),漢)\x15字\x13 FORMDROPDOWN \x15\r';
    const { text, note } = await open(docOf([[source]], 'utf16le'));
    assert.equal(text, '漢字');
    assert.match(note, /lists and checkboxes/);
  });
});

describe('.docx', () => {
  const run = (text, format = '') => `<w:r><w:rPr>${format}</w:rPr><w:t>${text}</w:t></w:r>`;

  test('furigana, lists in forms, and exponents by style', async () => {
    const list = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>';
    const paragraphs = [
      `<w:r><w:ruby><w:rt>${run('かん')}</w:rt><w:rubyBase>${run('漢')}</w:rubyBase></w:ruby></w:r>${run('字')}`,
      `<w:r><w:fldChar w:fldCharType="begin"><w:ffData>${list}</w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>`,
      run('10') +
        run('3', '<w:rStyle w:val="Child"/>') +
        run('4', '<w:rStyle w:val="Up"/><w:vertAlign w:val="baseline"/>'),
    ];
    const styles =
      '<w:style w:type="character" w:styleId="Up"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style>' +
      '<w:style w:type="character" w:styleId="Child"><w:basedOn w:val="Up"/></w:style>';
    const parts = unzipSync(
      changed('quote.docx', 'word/styles.xml', (xml) => xml.replace('</w:styles>', `${styles}$&`)),
    );
    const body = paragraphs.map((paragraph) => `<w:p>${paragraph}</w:p>`).join('');
    parts['word/document.xml'] = Buffer.from(
      `${Buffer.from(parts['word/document.xml'])}`.replace('<w:body>', `$&${body}`),
    );
    assertHolds(await read(zipSync(parts)), '漢字\n\nYes\n\n10³4\n');
  });

  test('a header keeps its tabs and exponents', async () => {
    const runs = `${run('Invoice 12')}<w:r><w:tab/></w:r>${run('2026 m')}${run('2', '<w:vertAlign w:val="superscript"/>')}`;
    const bytes = changed('quote.docx', 'word/header1.xml', (xml) => xml.replace('</w:p>', `$&<w:p>${runs}</w:p>`));
    assertHolds(await read(bytes), 'Invoice 12 2026 m²');
  });
});

describe('OpenDocument', () => {
  function openDocument(kind, body) {
    const namespaces = ['office', 'style', 'text', 'table'].map(
      (name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`,
    );
    const styles =
      '<office:font-face-decls><style:font-face style:name="F" xmlns:svg="s" svg:font-family="Symbol"/></office:font-face-decls>' +
      '<office:automatic-styles><style:style style:name="Greek"><style:text-properties style:font-name="F"/></style:style>' +
      '<style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>' +
      '<style:style style:name="Child" style:parent-style-name="Up"/></office:automatic-styles>';
    const content = `${styles}<office:body><office:${kind}>${body}</office:${kind}></office:body>`;
    return zipSync({
      mimetype: [Buffer.from(`application/vnd.oasis.opendocument.${kind}`), { level: 0 }],
      'content.xml': Buffer.from(
        `<office:document-content ${namespaces.join(' ')}>${content}</office:document-content>`,
      ),
    });
  }

  test('symbols and exponents', async () => {
    const span = (style, text) => `<text:span text:style-name="${style}">${text}</text:span>`;
    const body = `<text:p>5 ${span('Greek', 'm')}g &amp; 10${span('Child', '3')} cells</text:p>`;
    assert.equal(await read(openDocument('text', body)), '5 μg & 10³ cells');
  });

  test('an only sheet has its name, and a red number its sign', async () => {
    const cell = (text) =>
      `<table:table-cell office:value-type="float" office:value="-5"><text:p>${text}</text:p></table:table-cell>`;
    const body = `<table:table table:name="Costs"><table:table-row>${cell('5')}${cell('(5)')}</table:table-row></table:table>`;
    assertHolds(await read(openDocument('spreadsheet', body)), '## Costs\n\n', '| -5 | (5) |');
  });
});

describe('.xlsx', () => {
  /** One row of cells, each a value, a number format and whether it is struck. The first has a link. */
  function workbookOf(cells) {
    const parts = unzipSync(fixture('filtered.xlsx'));
    const namespace = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
    const relationships = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
    let [formats, styles, row] = ['', '', ''];
    for (const [index, [value, format = 0, isStruck = false]] of cells.entries()) {
      const id = typeof format === 'number' ? format : 164 + index;
      if (id !== format) formats += `<numFmt numFmtId="${id}" formatCode="${format}"/>`;
      styles += `<xf numFmtId="${id}" fontId="${Number(isStruck)}"/>`;
      const content = typeof value === 'number' ? `><v>${value}</v>` : ` t="inlineStr"><is>${value}</is>`;
      row += `<c r="${'ABCDEFGHIJ'[index]}1" s="${index}"${content}</c>`;
    }
    parts['xl/styles.xml'] = Buffer.from(
      `<styleSheet ${namespace}><numFmts>${formats}</numFmts><fonts><font/><font><strike/></font></fonts><cellXfs>${styles}</cellXfs></styleSheet>`,
    );
    parts['xl/worksheets/sheet1.xml'] = Buffer.from(
      `<worksheet ${namespace} xmlns:r="${relationships}"><sheetData><row r="1">${row}</row></sheetData><hyperlinks><hyperlink ref="A1" r:id="l"/></hyperlinks></worksheet>`,
    );
    parts['xl/worksheets/_rels/sheet1.xml.rels'] = Buffer.from(
      `<Relationships><Relationship Id="l" Type="${relationships}/hyperlink" Target="https://example.com/a_b" TargetMode="External"/></Relationships>`,
    );
    return zipSync(parts);
  }

  test('links, signs, East Asian dates and tenths', async () => {
    const cells = [
      ['<t>Shop</t>'],
      [-5, '#,##0;[Red]#,##0'],
      [-5, '0;[Red](0)'],
      [46000, 31],
      [46000, 57],
      [0.00105, 'mm:ss.0'],
      [0.00105, 47],
    ];
    const row = '| [Shop](https://example.com/a_b) | -5 | (5) | 2025-12-09 | 2025-12-09 | 00:01:30.7 | 00:01:30.7 |';
    assertHolds(await read(workbookOf(cells)), row);
  });

  test('strike-through of words, numbers, dates and parts of a cell', async () => {
    const runs = '<r><rPr><strike/></rPr><t>90 </t></r><r><t>70</t></r>';
    const cells = [[1], ['<t>old</t>', 0, true], [1234.5, '#,##0.00', true], [46000, 14, true], [runs]];
    assertHolds(await read(workbookOf(cells)), '| ~~old~~ | ~~1,234.50~~ | ~~2025-12-09~~ | ~~90~~ 70 |');
  });
});

describe('.xls', () => {
  const record = (type, ...data) => Buffer.concat([words(type, Buffer.concat(data).length), ...data]);
  const start = (kind) => record(0x809, words(0x600, kind, 0, 0, 0, 0, 0, 0));
  const style = (format) => record(0xe0, words(0, format), Buffer.alloc(16));
  const number = (row, column, styleIndex, value) =>
    record(0x203, words(row, column, styleIndex), Buffer.from(Float64Array.of(value).buffer));

  function workbookOf(...more) {
    const globals = (sheetStart) =>
      Buffer.concat([
        start(5),
        ...more,
        record(0x41e, words(164, 8), Buffer.from('\x000;[Red]0')),
        ...[0, 164, 31].map(style),
        record(0x85, longs(sheetStart), Buffer.from('\0\0\x05\0Costs')),
        record(0x0a),
      ]);
    const hiddenColumn = record(0x7d, words(1, 1, 2000, 0, 1, 0));
    const hiddenRow = record(0x208, words(1, 0, 2, 255, 0, 0, 0x120, 0));
    const cells = [number(0, 0, 0, 500), number(0, 1, 2, 46000), number(1, 0, 1, -5), number(1, 1, 0, 7)];
    const sheet = [start(0x10), hiddenColumn, hiddenRow, ...cells, record(0x0a)];
    return compoundFile({ Workbook: Buffer.concat([globals(globals(0).length), ...sheet]) });
  }

  test('hidden rows and columns, the name of an only sheet, signs and East Asian dates', async () => {
    const { text, note } = await open(workbookOf());
    assertHolds(text, '## Costs\n\n', '| 500 | 2025-12-09 |', '| -5 | 7 |');
    assert.equal(note, undefined);
    assertHolds(await read(fixture('budget.xls')), '## Secret (hidden)');
  });

  test('formats that are lost are named', async () => {
    const font = record(0x31, words(200, 8, 0, 400, 1, 0, 0), Buffer.from('\x06\0Symbol'));
    assert.match((await open(workbookOf(font))).note, /strike-through, superscripts.*symbol fonts/);
  });
});

describe('mail and text', () => {
  const alternatives = (text, html) =>
    'MIME-Version: 1.0\nSubject: s\nContent-Type: multipart/alternative; boundary=b\n\n' +
    `--b\nContent-Type: text/plain\n\n${text}\n--b\nContent-Type: text/html\n\n${html}\n--b--\n`;

  test('the HTML body is read, with its formats', async () => {
    const html =
      '10<sup>3</sup> &lt; 5 <font face="Symbol">m</font>g, <s>$90</s> <span style="text-decoration:line-through">$80 </span>$70';
    assert.equal(
      await read(alternatives('Please view this in HTML.', html)),
      'Subject: s\n\n10³ < 5 μg, ~~$90~~ ~~$80~~ $70',
    );
  });

  test('the plain body is read when the HTML is only a picture', async () => {
    assert.equal(await read(alternatives('Gate 12', '<img src="cid:a">')), 'Subject: s\n\nGate 12');
  });

  test('ISO-2022-JP is not taken for UTF-8, nor a coloured log for ISO-2022-JP', async () => {
    const { text, encoding } = await open(Buffer.from('\x1b$B2q5D\x1b(B 10'));
    assert.deepEqual([text, encoding], ['会議 10', 'iso-2022-jp']);
    assert.equal((await open(Buffer.from('\x1b[31mfailed\x1b(B\x1b[m'))).encoding, 'utf-8');
  });
});

describe('exponents in a PDF', () => {
  const small = (text, rise, size = 8) => `/F ${size} Tf ${rise} Ts (${text}) Tj /F 12 Tf 0 Ts`;
  for (const [content, text] of [
    [`(Dose 10) Tj ${small('3', 4)} ( cells) Tj`, 'Dose 10³ cells'],
    [`(H) Tj ${small('2', -2)} (O, 2.08) Tj ${small('4,5', 5)} (, x) Tj ${small('n', 5)}`, 'H₂O, 2.08^(4,5), x^(n)'],
    [`(10) Tj ${small('-', 5)} ${small('6', 5)} [-300 (mol)] TJ 0 -14 Td (next) Tj`, '10⁻⁶ mol\nnext'],
    [`(5 m) Tj ${small('2', 5)} 0 -14 Td (wide) Tj`, '5 m²\nwide'],
    [`0 1 -1 0 100 20 Tm (7 km) Tj ${small('2', 4)}`, '7 km²'],
    [`(Room 1) Tj ${small('2', 0)}`, 'Room 12'],
    [`(Room 1) Tj ${small('2', 2, 12)}`, 'Room 12'],
    [`(Total) Tj 40 0 Td ${small('42', 3)}`, 'Total 42'],
    [`3 Tr (Scan 1) Tj ${small('2', 2)}`, 'Scan 12'],
  ]) {
    test(content, async () => assert.equal(await read(pdfOfOperators(content)), `## Page 1\n\n${text}`));
  }
});

describe('right-to-left PDF', () => {
  /** One line of glyphs from left to right, each standing for the letters given. */
  function pdfOfGlyphs(glyphs) {
    const hex = (text) => iconv.encode(text, 'utf-16be').toString('hex');
    const map = glyphs.map((letters, index) => `<${(65 + index).toString(16)}> <${hex(letters)}>`).join('\n');
    return pdfOfOperators(
      `(${'ABCDEFGH'.slice(0, glyphs.length)}) Tj`,
      `${glyphs.length} beginbfchar\n${map}\nendbfchar`,
    );
  }

  for (const [glyphs, word] of [
    [['م', 'لا', 'س', 'ل', 'ا'], 'السلام'],
    [['م', '\ufefc', 'س'], 'سلام'],
    [['م', 'ل', 'ا', 'س'], 'سالم'],
    [['في'], 'في'],
  ]) {
    test(`the letters of ${word} are in order`, async () => {
      assert.deepEqual(await open(pdfOfGlyphs(glyphs)), { kind: 'text', text: `## Page 1\n\n${word}`, pages: 1 });
    });
  }

  test('a line of mixed directions gets a warning', async () => {
    assert.match((await open(pdfOfGlyphs(['a', ' ', 'م', 'س']))).note, /out of order/);
  });
});
