import assert from 'node:assert/strict';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { Account } from '../../lib/simulator/account.ts';
import { Importer } from '../../lib/simulator/html/input.ts';
import { MILD_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { caller, idOf, setUp, textOf } from './client.ts';

const append = (content) => ({ target: 'body', action: 'append', content });

test('a new page is one outline, and for a moment only its own reply lacks the title', async (t) => {
  const { call, get, section, clock, content } = await setUp(t);
  const body = '<p>One</p><div style="position:absolute;left:9px;top:9px"><p>Two</p></div>';
  const create = (attributes) =>
    call(
      'POST',
      `sections/${section.id}/pages`,
      `<html><head><title>A &amp; B</title></head><body${attributes}>${body}`,
    );
  const { status, json: page } = await create('');
  assert.deepEqual([status, page.title], [201, 'A & B']);
  assert.equal((await content(page)).match(/<div/g).length, 1);
  assert.equal((await get(`pages/${page.id}`)).json.title, '');
  assert.equal((await get(`sections/${section.id}/pages`)).json.value[0].title, 'A & B');
  clock.advance(3700);
  assert.equal((await get(`pages/${page.id}`)).json.title, 'A & B');
  assert.match(await content((await create(' data-absolute-enabled="true"')).json), /_default.*One.*left:9px.*Two/s);
});

test('submitted HTML comes back as OneNote writes it', async (t) => {
  const { account, section, patch } = await setUp(t);
  const picture = account.addResource(Buffer.from('x'), 'application/pdf');
  const p = (text, own = '') => `<p${own} style="margin-top:5.5pt;margin-bottom:5.5pt">${text}</p>`;
  const expected = {
    '<p id="mine">a  <b>b <i>c</b>': p(
      'a <span style="font-weight:bold">b </span><span style="font-weight:bold;font-style:italic">c</span>',
    ),
    '<p data-id="m"></p><p>&nbsp;</p><div data-id="d"></div><br/><script>x</script>': '<br />',
    '<p style="margin-top:90px" data-id="m" data-tag="to-do, mine">a</p>': p('a', ' data-tag="to-do" data-id="m"'),
    '<p style="margin:0">a</p>': '<p style="margin-top:0pt;margin-bottom:0pt">a</p>',
    '<ul><li data-tag="to-do">a</li><li><span data-tag="idea">b</span></li></ul>': '<ul><li>a</li><li>b</li></ul>',
    '<ol data-tag="idea"><li>a</li></ol>': '<ol><li><span data-tag="idea">a</span></li></ol>',
    '<li data-tag="idea">a</li>': '<ul><li><span data-tag="idea">a</span></li></ul>',
    '<table style="border:1px solid"><tr><th colspan="2">a</th></tr></table>':
      '<table style="border:0px"><tr><td style="border:0px">a</td></tr></table>',
    '<p>a<img src="https://example.com/a.png" /></p>': p('a'),
    [`<object data="${picture}" data-attachment="a.pdf"></object>b`]: `<object data-attachment="a.pdf" type="application/pdf" data="${picture}" />${p('b')}`,
  };
  for (const [sent, kept] of Object.entries(expected)) {
    const page = account.addPage(section, { title: 'Page' });
    assert.equal(await patch(page, append(sent)), '204');
    assert.equal(/<div[^>]*>(.*)<\/div>/.exec(account.htmlOf(page).replace(/[\n\t]/g, ''))[1], kept);
  }
});

test('whatever the markup, every word that was submitted is kept once and in order', () => {
  const names = fc.constantFrom(...'p h2 b a span div ul ol li pre blockquote sub'.split(' '));
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom('@', ' @ ', '<br/>', ' '),
      fc
        .tuple(names, fc.array(tie('node'), { maxLength: 4 }))
        .map(([name, nodes]) => `<${name}>${nodes.join('')}</${name}>`),
      tie('node').map((inner) => `<table><tr><td>${inner}</td></tr></table>`),
    ),
  }));
  const property = fc.property(fc.array(node), (nodes) => {
    let count = 0;
    const html = nodes.join('').replaceAll('@', () => `[${count++}]`);
    assert.deepEqual(new Importer(new Account(), 'create').page(html).body.match(/\[\d+\]/g), html.match(/\[\d+\]/g));
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
});

test('each PATCH target takes the actions that it takes in OneNote', async (t) => {
  const { account, section, patch, content } = await setUp(t, { quirks: MILD_QUIRKS });
  const html = `<div style="position:absolute;left:0px;top:0px"><p data-id="p">P<span data-id="span">S</span></p><h1>H</h1>
    <ul data-id="ul"><li>L</li></ul><table><tr><td data-id="td">T</td></tr></table><img data-id="img" /></div>
    <img data-id="placed" style="position:absolute;left:0px;top:500px" />`;
  // The text after a replace, an append, a prepend and an insert of X, or the error's code.
  const expected = {
    title: ['PSHLT', 20141, 20141, 20141],
    body: [20134, 'PSHLTX', 'XPSHLT', 20135],
    div: [20134, 'PSHLTX', 'XPSHLT', 20135],
    p: ['XHLT', 20138, 20138, 'PSXHLT'],
    '#p': [20141, 20138, 20138, 'PSXHLT'],
    h1: ['PSXLT', 20138, 20138, 'PSHXLT'],
    li: ['PSHXT', 20138, 20138, 'PSHLXT'],
    ul: ['PSHXT', 'PSHLXT', 'PSHXLT', 'PSHLXT'],
    '#ul': [20141, 'PSHLXT', 'PSHXLT', 'PSHLXT'],
    table: ['PSHLX', 20138, 20138, 'PSHLTX'],
    '#img': ['PSHLTX', 20138, 20138, 'PSHLTX'],
    '#td': [20133, 20133, 20133, 20133],
    '#span': [20133, 20133, 20133, 20133],
    '#placed': [20133, 20133, 20133, 20133],
    '#absent': [20120, 20120, 20120, 20120],
  };
  for (const [name, outcomes] of Object.entries(expected)) {
    const actual = [];
    for (const action of ['replace', 'append', 'prepend', 'insert']) {
      const page = account.addPage(section, { title: 'Page', html });
      const target = /^(#|title|body)/.test(name) ? name : idOf(await content(page), name);
      const outcome = await patch(page, { target, action, content: 'X' });
      actual.push(outcome === '204' ? textOf(account.htmlOf(page)).replaceAll(' ', '') : Number(outcome.slice(4)));
    }
    assert.deepEqual(actual, outcomes, name);
  }
});

test('a PATCH is all or nothing, shows late, changes ids, and leaves ink and the page’s stamp alone', async (t) => {
  const { account, section, patch, content, clock, simulator } = await setUp(t);
  const page = account.addPage(section, { title: 'Old', html: '<p>One</p>', ink: '<ink/>' });
  const before = await content(page);
  const rename = { target: 'title', action: 'replace', content: 'A &amp; <b>' };
  assert.equal(await patch(page, rename, append('Two'), { ...append('x'), target: '#absent' }), '400/20120');
  assert.deepEqual([page.title, textOf(account.htmlOf(page))], ['Old', 'One']);

  clock.advance(60_000);
  const insert = { target: idOf(before, 'p'), action: 'insert', position: 'before', content: 'Zero' };
  assert.equal(await patch(page, rename, append('Two'), insert), '204');
  assert.deepEqual([page.title, page.ink], ['A &amp; <b>', '<ink/>']);
  assert.deepEqual([page.modified, section.modified], [page.created, clock.now()]);
  clock.advance(3699);
  assert.equal(await content(page), before);
  assert.equal(await patch(page, insert), '400/20120');
  clock.advance(1);
  const after = await content(page);
  assert.equal(textOf(after), 'ZeroOneTwo');

  Object.assign(simulator.quirks, MILD_QUIRKS);
  await patch(page, rename);
  await patch(page, append('Three'));
  assert.deepEqual([idOf(await content(page), 'p'), page.modified], [idOf(after, 'p'), clock.now()]);
});

test('a copy needs beta, takes time, and can stall or lose content', async (t) => {
  const { account, notebook, section, call, get, clock, simulator } = await setUp(t);
  const html = `<p>Text</p><img src="${account.addResource(Buffer.from('pixels'), 'image/png')}" />`;
  const page = account.addPage(section, { title: 'Page', html, ink: '<ink/>' });
  const target = { id: account.addSection(notebook, 'Target').id };
  assert.equal((await call('POST', `pages/${page.id}/copyToSection`, target)).outcome, '501/20111');

  const copy = async (copies, wait = 1500) => {
    simulator.quirks.copies = copies;
    const url = `${simulator.graphUrl.replace('v1.0', 'beta')}/me/onenote/pages/${page.id}/copyToSection`;
    const operation = (await call('POST', url, target)).headers.get('operation-location');
    clock.advance(wait - 1);
    assert.equal((await get(operation)).json.status, 'Running');
    clock.advance(1);
    const { resourceId, resourceLocation, error } = (await get(operation)).json;
    assert.equal(resourceId, null);
    return account.page(resourceLocation?.split('/').at(-1)) ?? error.code;
  };
  const source = (of) => /src="([^"]+)"/.exec(account.htmlOf(of))?.[1];
  const parts = async (of) => [textOf(account.htmlOf(of)), source(of) && (await get(source(of))).text, of.ink];
  const faithful = await copy('faithful');
  assert.deepEqual(await parts(faithful), ['Text', 'pixels', '<ink/>']);
  assert.deepEqual([faithful.section.id, faithful.modified], [target.id, page.modified]);
  assert.notEqual(source(faithful), source(page));
  assert.deepEqual(await parts(await copy('lose-ink')), ['Text', 'pixels', undefined]);
  assert.deepEqual(await parts(await copy('lose-images')), ['Text', undefined, '<ink/>']);
  assert.deepEqual(await parts(await copy('lose-text')), ['', 'pixels', '<ink/>']);
  assert.deepEqual([await copy('fail'), await copy('stall', 600_000)], ['20280', '20280']);
  assert.equal((await call('DELETE', `pages/${page.id}`)).outcome, '204');
  assert.equal((await call('DELETE', `pages/${page.id}`)).outcome, '404/20102');
});

test('bad names, closed sections and large requests are refused', async (t) => {
  const { account, notebook, section, call } = await setUp(t);
  const name = async (path, displayName) => (await call('POST', path, { displayName })).outcome;
  const sections = `notebooks/${notebook.id}/sections`;
  const create = async (into, html = '<p>x</p>') => (await call('POST', `sections/${into.id}/pages`, html)).outcome;
  assert.equal(await name('notebooks', 'R&D'), '201');
  assert.equal(await name('notebooks', "It's"), '400/20115');
  assert.equal(await name(sections, 'R&D'), '400/20153');
  assert.equal(await name(sections, 'x'.repeat(51)), '400/20155');
  assert.equal(await name(sections, 'SECTION'), '409/20117');
  assert.equal(await name(`notebooks/${notebook.id}/sectionGroups`, 'x'.repeat(50)), '201');
  assert.equal(await create(account.addSection(notebook, 'Locked', { locked: true })), '403/10004');
  assert.equal(await create(account.addSection(notebook, 'Full', { full: true })), '507/30102');
  assert.equal(await create(section, 'x'.repeat(4 * 1024 * 1024 + 1)), '413/20008');
  assert.deepEqual([account.pages().length, account.notebooks.length, notebook.groups.length], [0, 2, 1]);
});

test('a state file shares writes between simulators, and a damaged one is named', async (t) => {
  const folder = await mkdtemp(join(tmpdir(), 'simulator-'));
  t.after(() => rm(folder, { recursive: true }));
  const stateFile = join(folder, 'new', 'account');
  const first = await setUp(t, { stateFile });
  const second = await startSimulator({ stateFile, clock: first.clock, quirks: MILD_QUIRKS });
  t.after(() => second.close());
  const call = caller(second);

  const generated = first.account.addPage(first.section, { title: 'Generated', html: () => '<div>One</div>' });
  assert.equal(await first.patch(generated, append('Two')), '204');
  const picture = '<img src="data:image/png;base64,cGl4ZWxz" />';
  const { json: page } = await first.call('POST', `sections/${first.section.id}/pages`, picture);
  assert.doesNotMatch((await call('GET', `pages/${page.id}/content`)).text, /<img/);
  assert.equal(await first.patch(page, append(picture.replace('png', 'webp') + picture)), '204');
  first.clock.advance(first.account.quirks.contentLagMs);
  const [, url] = /src="([^"]+)"/.exec((await call('GET', `pages/${page.id}/content`)).text);
  assert.ok(url.startsWith(second.graphUrl));
  assert.equal((await call('GET', url)).text, 'pixels');
  assert.doesNotMatch((await call('GET', `pages/${page.id}/content`)).text, /webp/);
  await call('DELETE', `pages/${page.id}`);
  assert.equal((await first.get(`pages/${page.id}`)).status, 404);

  await writeFile(stateFile, 'rubbish');
  await assert.rejects(startSimulator({ stateFile }), /account cannot be read\. Delete that file/);
});

test('an edit shows 90 s late, with the section’s stamp moving before it or with it, and no page’s stamp', async (t) => {
  const { account, section, get, content, clock, simulator } = await setUp(t, { slow: true });
  const page = account.addPage(section, { title: 'Page', html: '<p>One</p>' });
  const stamps = async () => [
    (await get(`sections/${section.id}`)).json.lastModifiedDateTime.slice(14, 19),
    (await get(`pages/${page.id}`)).json.lastModifiedDateTime.slice(14, 19),
  ];
  clock.advance(60_000);
  account.editPage(page, { html: '<p>Two</p>', ink: '<ink/>' });
  clock.advance(89_999);
  assert.deepEqual([textOf(await content(page)), await stamps()], ['One', ['01:00', '00:00']]);
  assert.doesNotMatch((await get(`pages/${page.id}/content?includeInkML=true`)).text, /<ink\/>|InkNode/);
  clock.advance(1);
  assert.equal(textOf(await content(page)), 'Two');

  simulator.quirks.sectionStampMoves = 'with-content';
  account.editPage(page, { html: '<p>Three</p>' });
  clock.advance(89_999);
  assert.deepEqual(await stamps(), ['01:00', '00:00']);
  clock.advance(1);
  assert.deepEqual([textOf(await content(page)), await stamps()], ['Three', ['04:00', '00:00']]);
});

test('a new page is listed but answers 404 for a minute, and its pictures are empty for longer', async (t) => {
  const { call, get, section, clock, content, patch, simulator } = await setUp(t, { slow: true });
  const body = new FormData();
  body.set('Presentation', new Blob(['<title>New</title><img src="name:photo" />'], { type: 'text/html' }));
  body.set('photo', new Blob(['pixels'], { type: 'image/png' }));
  const headers = { authorization: `Bearer ${simulator.accessToken}` };
  const url = `${simulator.graphUrl}/me/onenote/sections/${section.id}/pages`;
  const page = await (await fetch(url, { method: 'POST', headers, body })).json();
  clock.advance(59_999);
  assert.equal((await get(`sections/${section.id}/pages`)).json.value[0].title, 'New');
  assert.equal((await get(`pages/${page.id}/content`)).outcome, '404/20102');
  assert.equal(await patch(page, append('x')), '404/20102');
  clock.advance(1);
  const [, source] = /src="([^"]+)"/.exec(await content(page));
  const early = await call('GET', source);
  assert.deepEqual([early.status, early.text], [200, '']);
  clock.advance(15_000);
  assert.equal((await get(source)).text, 'pixels');
});

test('replies can mislead: 409 is a throttle, 504 is applied, 503 is a running copy, and 404 keeps the page', async (t) => {
  const { account, notebook, section, call, get, clock, patch, simulator } = await setUp(t, { slow: true });
  const page = account.addPage(section, { title: 'Old', fixedTitle: true });
  assert.deepEqual([await patch(page, append('a')), await patch(page, append('b'))], ['204', '409/30103']);
  clock.advance(2000);
  assert.equal(await patch(page, { target: 'title', action: 'replace', content: 'New' }), '500/19999');
  assert.equal(await patch(page, append('c'.repeat(200_000))), '504/UnknownError');
  assert.equal(textOf(account.htmlOf(page)), `a${'c'.repeat(200_000)}`);
  assert.equal((await call('PATCH', `pages/${page.id}`, { level: 1 })).status, 400);

  const { json: made } = await call('POST', `notebooks/${notebook.id}/sections`, { displayName: 'Made' });
  assert.equal((await call('POST', `sections/${made.id}/pages`, '<title>Lost</title>')).json.title, '');
  simulator.quirks.copyNeedsBeta = false;
  const { headers } = await call('POST', `pages/${page.id}/copyToSection`, { id: made.id });
  assert.equal((await get(headers.get('operation-location'))).status, 503);
  clock.advance(1500);
  assert.equal((await get(headers.get('operation-location'))).json.status, 'Completed');
  assert.equal(textOf(account.htmlOf(account.pages().at(-1))), '', 'the copy lacks what Graph does not show yet');

  assert.equal((await call('DELETE', `pages/${page.id}`)).outcome, '404/20102');
  assert.ok(account.page(page.id));
  assert.equal((await call('DELETE', `pages/${page.id}`)).outcome, '204');
});

test('only an empty div deletes an element, and what is nested under an item survives its replacement', async (t) => {
  const { account, section, patch, content } = await setUp(t, { quirks: MILD_QUIRKS });
  const replaced = async (html, name, replacement) => {
    const page = account.addPage(section, { title: 'Page', html });
    await patch(page, { target: idOf(await content(page), name), action: 'replace', content: replacement });
    return /<div[^>]*>(.*)<\/div>/.exec(account.htmlOf(page).replace(/[\n\t]/g, ''))[1];
  };
  assert.equal(await replaced('<p>a</p>', 'p', '<div></div>'), '');
  assert.equal(await replaced('<p>a</p>', 'p', '<p></p>'), '<br />');
  assert.equal(await replaced('<ul><li>a</li><li>b</li></ul>', 'li', '<div></div>'), '<ul><li>b</li></ul>');
  const nested = '<ul><li>a<ul><li>b</li></ul></li></ul>';
  assert.equal(await replaced(nested, 'li', '<li>c</li>'), '<ul><li>c<ul><li>b</li></ul></li></ul>');
});
