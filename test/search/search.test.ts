import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { setUp } from './fixture.ts';

// Each row: the page's text, queries that find it, queries that do not find it whole.
const LANGUAGE = [
  ['Le Café de Zoë', ['cafe', 'CAFÉ', 'cafe\u0301', 'zoe'], ['cafeteria']],
  ['Die Straße nach Łódź, Øresund, İstanbul', ['strasse', 'lodz', 'oresund', 'istanbul'], []],
  ['the ﬁnal co\u00adoperation ＡＢＣ', ['final', 'cooperation', 'abc'], ['operation']],
  [
    'She was running and happily planned meetings',
    ['runs', 'plan', 'meeting', 'runn*', 'happily*', 'meetin*'],
    ['ran', 'unn*'],
  ],
  ['John’s notes on l’école', ['john', "John's", 'ecole', "l'ecole"], []],
  [
    'the quick brown fox',
    ['"quick brown"', '“quick brown”', '«brown fox»', '"quick bro*"', '"quick bro"*', 'fox quick', '"fox quick'],
    ['"brown quick"', '“quick fox”', 'quick wolf'],
  ],
  ['a long running job', ['"long runn"*'], ['"job runn"*']],
  [
    'cats only',
    ['cats OR dogs', 'dogs OR cats only', 'cats AND only'],
    ['cats AND dogs', 'cats or dogs', 'cats NOT dogs'],
  ],
  ['Ёлка и Привет, МИР', ['елка', 'привет мир', 'прив*'], ['пока']],
  ['قَرَأْتُ الْكِتَابَ فِي المـــدرسة ٢٠٢٧', ['قرأت', 'قرات', 'كتاب', 'الكتاب', 'مَدْرَسَة', '2027'], ['قلم']],
  [
    '明日は東京で会議があります。iPhoneのデータ',
    ['東京', '会議', '京', '東京で会議', 'iphone', 'データ', 'ﾃﾞｰﾀ', '東京　会議'],
    ['京東', '東会', 'テータ'],
  ],
  ['我们在山东。京剧很好', ['山东', '京剧', '山东，京剧', '"山东。京剧"'], ['东京']],
  ['내일 회의는 서울에서', ['회의', '서울', '서울'.normalize('NFD')], ['부산']],
  ['วันนี้มีประชุม किताब', ['ประชุม', 'किताब'], ['कताब']],
  ['The Wi-Fi code came by E-mail', ['wifi', 'email', 'emails', 'wi-fi', '"wifi"'], ['wife']],
  ['The wifi code came by email', ['Wi-Fi', 'E-mail', '"e-mail"'], []],
  ['O’Brien paid $1,250.00', ['"obrien"', "o'brien", '1250', '1,250'], ['1251']],
  ['Obrien paid 1250000', ["O'Brien", '1,250,000', '"1,250,000"'], ['1,250']],
  [
    'The Wi-Fi password, my E-mail address',
    ['"wifi password"', '"email address"', '"wi fi password"', '"wifi pass*"'],
    ['"wifi address"'],
  ],
  ['The wifi password, my email address', ['"Wi-Fi password"', '"E-mail address"'], ['"Wi-Fi address"']],
  ['Am München Hbf, Süd-Ost Büro', ['"Muenchen Hbf"', '"Munchen Hbf"', '"München Hbf"'], ['"Hbf Muenchen"']],
  ['Am Muenchen Hbf', ['"München Hbf"'], []],
  ['Her Ph.D. thesis in the U.S.A. cost 1,250 dollars', ['PhD', '"phd thesis"', 'USA', '"1250 dollars"'], []],
  ['Her PhD thesis in the USA', ['Ph.D.', 'ph.d', '"Ph.D. thesis"', 'U.S.A.'], ['M.D.']],
  ['Take 500mg daily, or 2.5ml', ['500 mg', '"500 mg daily"', '2.5 ml'], ['50 mg', '500 ml']],
  ['Take 500 mg daily, or 2.5 ml', ['500mg', '"500mg daily"', '2.5ml'], ['50mg', '500ml']],
  ['サーバの設定とカレンダ', ['サーバー', '"サーバーの設定"', 'カレンダー'], ['カレー']],
  ['サーバーの設定', ['サーバ', '"サーバの設定"'], []],
  ['بمكتبة لمدرسة', ['مكتبة', 'المكتبة', 'مدرسة'], []],
  ['مكتبة كريم', ['بمكتبة'], ['ريم']],
  ['הספר ובבית', ['ספר', 'בספר', 'בית'], ['"פר"']],
  ['ספר', ['הספר', 'והספר'], []],
  ['२०२७ ১৯৭১ ปี๒๕๖๙', ['2027', '1971', '2569'], ['2026']],
  ['in 2027', ['२०२७', '۲۰۲۷'], []],
  ['हिन्दी में संबंध', ['"हिंदी"', '"सम्बन्ध"'], []],
  ['a well-known check-in', ['well known', 'well-known', 'checkin'], []],
  ['My favourite colour, organised', ['favorite color', '"favorite colors"', 'organize', 'colou*'], []],
  ['My favorite color at the theater', ['favourite colour', 'theatre'], []],
  ['Büro in München', ['Muenchen', 'munchen', 'buero', 'muench*'], []],
  ['Buero in Muenchen', ['München', '"Büro in München"'], []],
  ['赤いリンゴを買う', ['りんご', 'リンゴ'], ['みかん']],
  ['赤いりんごを買う', ['リンゴ', 'リンゴを買う'], []],
  ['आज बाज़ार गया', ['बाजार'], []],
  ['आज बाजार गया', ['बाज़ार'], []],
  ['وبالمكتبة كتب', ['مكتبة', 'المكتبات'], []],
  ['مكتبة كبيرة', ['وبالمكتبة'], []],
  ['Встреча с новым клиентом', ['встречи', 'новый клиент'], []],
  ['Die Kinder sind mit dem Hund in den alten Häusern', ['Haus', 'Kind', 'wo ist der Hund'], ['Katze']],
  ['Nous avons visité les châteaux de la région', ['château', 'visiter la région'], []],
  ['Tôi cần thẻ mới', ['cần thẻ'], ['cần thẻ ăn']],
  ['来年の予算について東京で会議をしました', ['東京の会議はいつですか', '予算'], ['大阪の会議']],
  ['내일 회의가 서울에 있습니다', ['회의는 서울에서'], ['회의는 부산에서']],
  ['The corn is in the field', ['corn'], ['corner']],
  ['Learning C++ and F#', ['C++', 'c++ learning', 'f#'], ['C#', 'c']],
  ['Plain C in Notepad++', ['c', 'notepad', 'notepad++'], ['C++']],
  [
    'Release v1.2 on 2027-01-02 costs $1,200',
    ['v1.2', '2027-01-02', '$1,200', '(release)', 'costs,release'],
    ['v1.3', 'v2.1', '2027-02-01'],
  ],
  [
    'Mail ann.lee@example.com or bob@test.org',
    ['ann.lee@example.com', 'example.com', 'lee', 'bob@te*'],
    ['bob@example.com'],
  ],
  ['a 27" screen and a 13" laptop 🎉', ['13" screen 27"', '🎉'], ['🎂']],
  ['<b>photo</b><span style="color:red">synthesis</span>', ['photosynthesis'], ['synthesis', 'span', 'red']],
];

/** Where each page matched that has every word as it was typed. */
function wholeMatches({ hits, corrected }) {
  if (Object.keys(corrected).length > 0) return [];
  return hits.filter((hit) => hit.missingWords.length === 0).map((hit) => hit.matchedIn);
}

for (const [text, found, missed] of LANGUAGE) {
  test(`finds ${found[0]} in "${text}"`, async (t) => {
    const { notebook, search } = await setUp(t);
    notebook.put('p', { title: '1', text });
    for (const query of found) assert.deepEqual(wholeMatches(await search(query)), [['body']], query);
    for (const query of missed) assert.deepEqual(wholeMatches(await search(query)), [], query);
  });
}

test('titles weigh most, the closest first, then use, then parts of title words', async (t) => {
  const { notebook, ids } = await setUp(t);
  const filler = 'lorem ipsum dolor sit amet '.repeat(10);
  for (let page = 0; page < 20; page++) notebook.put(`other${page}`, { text: filler });
  notebook
    .put('part', { title: 'Microbudgeting', text: filler })
    .put('once', { text: `budget ${filler}` })
    .put('often', { text: `budget budget budget ${filler}` })
    .put('longer', { title: 'Notes on the budget', text: `budget ${filler}` })
    .put('exact', { title: 'Budget', text: filler.repeat(20) });
  assert.deepEqual(await ids('budget'), ['exact', 'longer', 'often', 'once', 'part']);
});

test('adjacent words and the exact spelling rank higher', async (t) => {
  const { notebook, ids } = await setUp(t);
  for (let page = 0; page < 10; page++) notebook.put(`other${page}`, { text: 'nothing here' });
  notebook.put('a', { text: 'red old car' }).put('b', { text: 'old red car' });
  notebook.put('c', { text: 'organs' }).put('d', { text: 'organization' });
  assert.deepEqual(await ids('red car'), ['b', 'a']);
  assert.deepEqual(await ids('organization'), ['d', 'c']);
});

test('a word ranks above one that only may be it with a particle, and titles are respelled too', async (t) => {
  const { notebook, ids } = await setUp(t);
  notebook.put('number', { text: 'מספר' }).put('book', { text: 'ספר', changedAt: 1 });
  notebook.put('title', { title: 'Wi-Fi München' });
  assert.deepEqual(await ids('ספר'), ['book', 'number']);
  assert.deepEqual([await ids('"wifi muenchen"'), await ids('"wifi munchen"')], [['title'], ['title']]);
});

test('any stretch of a title matches', async (t) => {
  const { notebook, search } = await setUp(t);
  const title = 'FY27Q3 Résumé 2027-01-02';
  notebook.put('p', { title }).put('other', { title: 'Other' });
  for (const query of ['esum', 'SUMÉ 20', '3 r', '27-01-0', 'q3', '02', 'resumes']) {
    assert.deepEqual(wholeMatches(await search(query)), [['title']], query);
  }
  for (const query of ['"esum"', 'esum*', 'resume z', '01-2027', '?']) {
    assert.deepEqual(wholeMatches(await search(query)), [], query);
  }
});

test('alt text, attachment names and attachment text are searched', async (t) => {
  const { notebook, search, ids } = await setUp(t);
  const url = 'https://graph.microsoft.com/v1.0/me/onenote/resources/1/$value';
  const html = `<img src="${url}" alt="whiteboard roadmap"/><object data="${url}2" data-attachment="lease_2026.pdf" type="application/pdf"/>`;
  notebook.put('p', { html, attachments: ['The tenant pays.'] });
  for (const query of ['roadmap', 'lease', 'lease_2026.pdf']) assert.deepEqual(await ids(query), ['p'], query);
  const [hit] = (await search('tenant')).hits;
  assert.deepEqual([hit.snippet, hit.matchedIn], ['The tenant pays.', ['attachment']]);
});

test('a snippet is the passage with the most words, as written', async (t) => {
  const { notebook, search } = await setUp(t);
  const filler = 'and so on '.repeat(60);
  notebook.put('p', { title: 'Trip', text: `Café. ${filler} We met at the CAFÉ in Zürich. ${filler}` });
  notebook.put('q', { text: `${'𠮷'.repeat(300)}あ東京${'𠮷'.repeat(300)}` });
  const { snippet } = (await search('cafe zurich')).hits[0];
  assert.match(snippet, /^…(and|so|on) .* We met at the CAFÉ in Zürich\. .* (and|so|on)…$/);
  assert.ok(snippet.length <= 162);
  assert.match((await search('trip')).hits[0].snippet, /^Café\. and so on/);
  assert.match((await search('東京')).hits[0].snippet, /^…𠮷+あ東京𠮷+…$/u);
});

test('pages with some of the words follow those with all, and say what they lack', async (t) => {
  const { notebook, search } = await setUp(t);
  notebook
    .put('rare', { title: 'Zebra', text: 'zebra zebra zebra' })
    .put('both', { text: `an album with a zebra ${'and much more '.repeat(50)}` })
    .put('common', { text: 'photo album' })
    .put('stop words', { text: 'where is the thing that is there' })
    .put('chinese', { text: '项目的预算' });
  const summary = async (query) => (await search(query)).hits.map((hit) => [hit.id, ...hit.missingWords].join(' '));
  assert.deepEqual(await summary('Album zebra'), ['both', 'rare Album', 'common zebra']);
  assert.deepEqual(await summary('Where is the zebra album?'), ['both', 'rare album', 'common zebra']);
  assert.deepEqual(await summary('"album" zebra'), ['both', 'common zebra']);
  assert.deepEqual(await summary('"album" "zebra"'), ['both']);
  assert.deepEqual(await summary('where is'), ['stop words']);
  assert.deepEqual(await summary('项目预算会议'), ['chinese 会议']);
});

test('a word that no page has is completed or corrected, and the result says so', async (t) => {
  const { notebook, search } = await setUp(t);
  notebook
    .put('a', { text: 'photo of the restaurant, and accommodation for tomorrow' })
    .put('b', { text: 'photosynthesis item10 horse', section: 's2' })
    .put('c', { text: 'house' })
    .put('d', { text: 'house' });
  const summary = async (query, options) => {
    const { hits, corrected } = await search(query, options);
    return [hits.map((hit) => hit.id).join(''), corrected];
  };
  assert.deepEqual(await summary('photo'), ['a', {}]);
  assert.deepEqual(await summary('photosyn'), ['b', { photosyn: 'photosyn*' }]);
  assert.deepEqual(await summary('Resturant acommodation'), [
    'a',
    { Resturant: 'restaurant', acommodation: 'accommodation' },
  ]);
  assert.deepEqual(await summary('tommorow'), ['a', { tommorow: 'tomorrow' }]);
  assert.deepEqual(await summary('erstaurant'), ['a', { erstaurant: 'restaurant' }]);
  assert.deepEqual(await summary('hoxse'), ['cd', { hoxse: 'house' }]);
  for (const query of ['"resturant"', 'item1', 'giraffe', 'mouse'])
    assert.deepEqual(await summary(query), ['', {}], query);
  assert.deepEqual(await summary('horse', { sectionIds: ['s1'] }), ['', {}]);
  notebook.pages.delete('a');
  assert.deepEqual(await summary('resturant'), ['', {}]);
});

test('a word that is on every page is still ranked', async (t) => {
  const { notebook, ids } = await setUp(t);
  for (let page = 0; page < 1100; page++) notebook.put(`p${page}`, { text: 'common filler filler', changedAt: 5 });
  notebook.put('about it', { text: 'common common common', changedAt: 1 });
  assert.deepEqual(await ids('common', { limit: 1 }), ['about it']);
});

test('an open question lifts pages that resemble its first hits, and pages through every match once', async (t) => {
  const { notebook, ids } = await setUp(t);
  for (let page = 0; page < 100; page++) notebook.put(`other${page}`, { text: `nothing n${page}` });
  for (let page = 0; page < 3; page++) notebook.put(`first${page}`, { text: 'jaguar speed savanna prey' });
  for (let page = 0; page < 12; page++) notebook.put(`car${page}`, { text: `jaguar n${page} n${page} n${page}` });
  notebook.put('cat', { text: 'jaguar savanna prey night', changedAt: 1 });
  const all = await ids('jaguar speed giraffe');
  assert.deepEqual(all.slice(0, 4), ['first0', 'first1', 'first2', 'cat']);
  const parts = await Promise.all([0, 2, 4, 6].map((offset) => ids('jaguar speed giraffe', { offset, limit: 2 })));
  assert.deepEqual(parts.flat(), all.slice(0, 8));
});

test("OneNote's recognition is searched below a transcript, and its other readings below that", async (t) => {
  const { notebook, search, transcripts, index } = await setUp(t);
  notebook
    .put('other reading', { inkId: 'i1', recognised: [[['notes']], [['mitten', 'midterm'], ['exam']]] })
    .put('recognised', { inkId: 'i2', recognised: [[['notes']], [['midterm', 'mitten'], ['exam']]] })
    .put('transcribed', { inkId: 'i3', recognised: [[['notes']], [['midterm'], ['exam']]] })
    .put('unread', { inkId: 'i4' });
  await transcripts.save({ pageId: 'transcribed', inkId: 'i3', text: 'Notes: Midterm exam', tileCount: 1 });
  const { hits } = await search('midterm');
  assert.deepEqual(
    hits.map(({ id, matchedIn, snippet }) => [id, ...matchedIn, snippet]),
    [
      ['transcribed', 'transcript', 'Notes: Midterm exam'],
      ['recognised', 'recognised', 'notes midterm exam'],
      ['other reading', 'alternatives', 'mitten exam [or: midterm]'],
    ],
  );
  const { unreadInk, recognisedInk } = index.coverage();
  assert.deepEqual([unreadInk, recognisedInk], [1, 2]);
});

test('filters and paging cover every match once, for a word on every page too', async (t) => {
  const { notebook, search, ids } = await setUp(t);
  for (let page = 0; page < 1100; page++) {
    notebook.put(`p${page}`, {
      section: `s${page % 2}`,
      title: page === 7 ? 'Common' : 'x',
      text: 'common',
      changedAt: page,
    });
  }
  const paged = [...(await ids('common')), ...(await ids('common', { offset: 1000 }))];
  assert.deepEqual([new Set(paged).size, ...paged.slice(0, 3)], [1100, 'p7', 'p1099', 'p1098']);
  assert.deepEqual(await ids('common', { modifiedAfter: 10, modifiedBefore: 14, sectionIds: ['s0'] }), ['p12', 'p10']);
  assert.equal((await search('common', { sectionIds: ['s1'], limit: 1 })).total, 550);
  assert.equal((await search('common', { sectionIds: [] })).total, 0);
});

test('no query is an error, short of the length limit', async (t) => {
  const { notebook, ask, index, search } = await setUp(t);
  const title = 'near a-b title 東京 c++ running';
  notebook.put('p', { title });
  await ask(() => {});
  const syntax = `" “ ” * ( ) ^ ~ _ + - : { } ' \\ % # . , 。 OR AND NOT NEAR title: a b ear 東 京 c++ run runn \0 \ud800 \u0301 ½ ﷺ`;
  const piece = fc.oneof(
    fc.constantFrom(...syntax.split(' ')),
    fc.constant(' '),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const isAnswered = (pieces) => {
    const { total, hits } = index.search({ query: pieces.join(''), offset: 0, limit: 5 });
    assert.deepEqual(
      hits.map((hit) => hit.matchedIn),
      Array(total).fill(['title']),
    );
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 9 }), isAnswered), { seed: 6, numRuns: 1500 });
  assert.equal((await search('a b '.repeat(250))).total, 1);
  await assert.rejects(search('x'.repeat(1001)), { kind: 'too-large' });
});

test('a megabyte without a space, and a page without a date, hold up nothing', async (t) => {
  const { notebook, ids } = await setUp(t);
  const runs = ['é', 'x', '\u1100'].map((letter) => letter.repeat(350_000));
  notebook.put('p', { changedAt: Number.NaN, attachments: [`${runs.join('')} needle`] });
  assert.deepEqual(await ids('needle'), ['p']);
});

test('any words copied from a page find it', async (t) => {
  const { notebook, ids } = await setUp(t);
  const word = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 6 }).map((text) => `x${text}`);
  const finds = async (words) => {
    notebook.put('p', { attachments: [words.join(' ')] });
    assert.deepEqual(await ids(words.slice(1).join(' ')), ['p']);
  };
  await fc.assert(fc.asyncProperty(fc.array(word, { minLength: 2, maxLength: 5 }), finds), { seed: 6, numRuns: 150 });
});

test('every part of a long text is searched and corrected from, and leaves with its page', async (t) => {
  const { notebook, search, ids } = await setUp(t);
  const filler = 'and so on\n'.repeat(12_000);
  notebook.put('other', { text: 'other' });
  notebook.put('p', { text: 'short', attachments: [`first ${filler} the Middle passage ${filler} Zürich aardvark`] });
  for (const query of ['"first" "aardvark"', '"middle passage"', 'ardvark', 'zurich']) {
    assert.deepEqual(await ids(query), ['p'], query);
  }
  assert.match((await search('"middle passage"')).hits[0].snippet, /so on the Middle passage and so/);
  assert.match((await search('zurich')).hits[0].snippet, /so on Zürich aardvark$/);
  notebook.put('p', { text: 'short' });
  assert.deepEqual(await search('ardvark middle'), { total: 0, hits: [], corrected: {} });
});
