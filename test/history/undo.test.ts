import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, MINUTE } from '../../lib/simulator/clock.ts';
import { ellipse, toInkml } from '../../lib/simulator/handwriting.ts';
import { inkOf } from '../support/accounts.ts';
import { bytesOn, dataAddress, historyWith, square, worldWithPage } from './support.ts';

const [red, blue] = await Promise.all(['red', 'blue'].map(square));
const patches = ({ simulator }) => simulator.requests.filter(({ method }) => method === 'PATCH').length;

test('a deleted paragraph comes back with its colour and tag, and an edit and its undo cost 2 requests each', async (t) => {
  const world = await worldWithPage(
    t,
    '<p>a</p><p data-tag="important"><span style="color:red">urgent</span></p><p>b</p>',
  );
  const before = await world.read(world.pageId, 'html');
  const edits = [{ oldText: (await world.read()).split('\n')[2], newText: '' }];
  const edit = await world.costed('edit_page', { pageId: world.pageId, edits });
  world.clock.advance(MINUTE);
  const undo = await world.costed('undo_change', { changeId: edit.changeId });
  assert.deepEqual([edit.cost, undo.cost, undo.undone], [2, 2, true]);
  assert.equal(await world.read(world.pageId, 'html'), before);
});

test('a change is undone at most once, from any number of processes, and an undo can be undone', async (t) => {
  const world = await worldWithPage(t, '<p>milk</p>');
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: 'milk' });
  const other = await world.another();
  const both = await Promise.all(
    [world, other].map((each) => each.attempt('undo_change', { changeId: append.changeId })),
  );
  const undo = both.find((result) => result.changed);
  assert.deepEqual([await world.read(), patches(world)], ['milk', 2]);
  const again = await world.undo(append);
  assert.deepEqual([again.alreadySaved, again.changeId, patches(world)], [true, undo.changeId, 2]);

  const redo = await world.undo(undo);
  assert.equal(await world.read(), 'milk\n\nmilk');
  assert.match(
    await world.refusal('undo_change', { changeId: append.changeId }),
    new RegExp(`made again by ${redo.changeId}`),
  );
});

test('an undo whose reply is lost lands once, and a write confirmed by looking has a change id', async (t) => {
  const world = await worldWithPage(t, '<p>milk</p>');
  world.simulator.inject({ method: 'PATCH', status: 504, applied: true, times: 2 });
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: 'milk' });
  const undo = await world.undo(append);
  assert.deepEqual([await world.read(), patches(world)], ['milk', 2]);
  const { changes } = await world.call('get_page_changes', { pageId: world.pageId });
  assert.deepEqual(
    changes.map(({ changeId, kind }) => [changeId, kind]),
    [
      [append.changeId, 'append'],
      [undo.changeId, 'undo'],
    ],
  );
});

const CONFLICTS = {
  'the same words': ['Friday', 'Saturday', /changed since.*ship on Friday.*ship on Saturday/s],
  'their colour': ['Friday', '<span style="color:#ff0000">Friday</span>', /formatted since/],
  'the paragraph, by deleting it': [/<p[^>]*>ship on Friday<\/p>/, '', /gone/],
};
for (const [what, [from, to, message]] of Object.entries(CONFLICTS)) {
  test(`nothing is written if the user has changed ${what}`, async (t) => {
    const world = await worldWithPage(t, '<p>a</p><p>ship on Monday</p><p>b</p>');
    const { changeId } = await world.edit('Monday', 'Friday');
    world.type(from, to);
    assert.match(await world.refusal('undo_change', { changeId }), message);
    assert.equal(patches(world), 1);
  });
}

test('what the user added between, inside and after the appended lines stays', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: 'one\n\ntwo\n\n- x\n- y' });
  world.type('one</p>', 'one</p><p>mine</p>');
  world.type('y</li>', 'y</li><li>my item</li>');
  await world.undo(append);
  assert.match(await world.read(), /^a\n+mine\n+- my item$/);
});

test('an appended list that OneNote shows as part of the one above is taken out of it', async (t) => {
  const world = await worldWithPage(t, '<ul><li>a</li><li>b</li></ul>');
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: '- c' });
  world.type(/<\/ul>\s*<ul>/, '');
  await world.undo(append);
  assert.equal(await world.read(), '- a\n- b');
});

test('an emptied page is filled again, and an append to a blank page is taken off', async (t) => {
  const world = await worldWithPage(t, '<p>only</p>');
  await world.undo(await world.edit('only', ''));
  assert.equal(await world.read(), 'only');
  const pageId = world.account.addPage(world.inbox, { title: 'Blank' }).id;
  await world.undo(await world.call('append_to_page', { pageId, markdown: 'first' }));
  assert.equal(await world.read(pageId), '');
});

test('a picture and a file are removed, and come back from kept bytes that OneNote no longer has', async (t) => {
  const world = await worldWithPage(t, (account) => `<p>a</p><img src="${account.addResource(red, 'image/png')}" />`);
  const csv = Buffer.from('a,b');
  const markdown = `![](${dataAddress(blue)})\n\n[costs.csv](${dataAddress(csv, 'text/csv')})`;
  const undo = await world.undo(await world.call('append_to_page', { pageId: world.pageId, markdown }));
  assert.deepEqual(bytesOn(world.account, world.page), [red]);
  const { resources } = world.account.state;
  for (const [id, { bytes }] of resources) if (!bytes.equals(red)) resources.delete(id);

  const redo = await world.undo(undo);
  assert.deepEqual(bytesOn(world.account, world.page), [red, blue, csv]);
  assert.match(await world.read(), /costs\.csv/);

  const { changeId } = await world.undo(redo);
  for (const name of historyWith(world, blue)) await world.runtime.blobs.delete(name.replaceAll('\\', '/'));
  const sent = patches(world);
  assert.match(await world.refusal('undo_change', { changeId }), /Nothing was written.*bytes were not kept/);
  assert.equal(patches(world), sent);
});

test('blank lines that cleared the ink stay, and the answer says so', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>', { ink: inkOf('hello') });
  const undo = await world.undo(await world.call('append_to_page', { pageId: world.pageId, markdown: 'below' }));
  assert.match(undo.note, /cannot remove blank lines/);
  assert.equal(await world.read(), 'a');
});

test('an undo puts text back under old ink, and does not take it from under new ink', async (t) => {
  const html =
    '<div style="position:absolute;left:48px;top:138px;width:480px"><p>Going live</p><p>The new site goes live on Friday at nine.</p></div>';
  const ring = toInkml([ellipse({ x: 194, y: 150, width: 49, height: 30 })].flat());
  const world = await worldWithPage(t, html, { ink: ring });
  await world.undo(await world.edit('The new', 'We hope that the new', { ignoreInk: true }));

  world.clock.advance(5 * MINUTE);
  world.account.editPage(world.page, { html: html.replace('The new', 'We hope that the new'), ink: '' });
  const { changeId } = await world.edit('We hope that the new', 'The new');
  world.clock.advance(5 * MINUTE);
  world.account.editPage(world.page, { ink: ring });
  assert.match(await world.refusal('undo_change', { changeId }), /ignoreInk.*Friday/s);
  await world.call('undo_change', { changeId, ignoreInk: true });
});

test('a rename is undone unless the user has renamed the page again', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const rename = (newTitle) => world.call('update_page_title', { pageId: world.pageId, newTitle });
  assert.equal((await world.undo(await rename('Draft'))).title, 'Plan');
  const { changeId } = await rename('Final');
  world.clock.advance(5 * MINUTE);
  world.account.editPage(world.page, { title: 'Mine' });
  assert.match(await world.refusal('undo_change', { changeId }), /renamed again.*Mine/s);
});

test('a new page and a copy go to the bin and come back, unless the user has written on them', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const sectionOf = ({ id }) => world.account.page(id).section.name;
  const create = () =>
    world.call('create_page', {
      sectionId: world.archive.id,
      title: 'New',
      markdown: '- ours\n\n| a | b |\n|---|---|\n| c | d |',
    });
  const made = await create();
  await world.call('append_to_page', { pageId: made.id, markdown: 'also ours' });
  const binned = await world.undo(made);
  assert.equal(sectionOf(binned), 'Deleted by Claude');
  assert.equal(sectionOf(await world.undo(binned)), 'Archive');
  const copy = await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id, keepOriginal: true });
  assert.deepEqual([sectionOf(await world.undo(copy)), sectionOf(world.page)], ['Deleted by Claude', 'Inbox']);

  const { id, changeId } = await create();
  const page = world.account.page(id);
  world.account.editPage(page, { html: page.body.replace('</ul>', '</ul><p>mine</p>') });
  assert.match(await world.refusal('undo_change', { changeId }), /added text.*delete_page.*mine/s);
});

test("each of move_pages' moves is undone by itself, and a subpage's is refused beforehand", async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const { account, inbox, archive } = world;
  account.addPage(inbox, { title: 'Parent' });
  const subpage = account.addPage(inbox, { title: 'Child', html: '<p>b</p>', level: 1 });
  await world.sync();
  const moves = [world.pageId, subpage.id].map((pageId) => ({ pageId, sectionId: archive.id }));
  const { moved } = await world.call('move_pages', { moves });
  assert.ok(moved.every(({ createdDateTime }) => Date.parse(createdDateTime) > 0));
  assert.equal(account.page((await world.undo(moved[0])).id).section, inbox);
  assert.match(await world.refusal('undo_change', { changeId: moved[1].changeId }), /was a subpage.*move_page/);
});

test('every write to a page returns its change id and when the page was made', async (t) => {
  const world = await worldWithPage(t, '<p data-tag="to-do">milk</p>');
  const names = { notebookName: 'Notes', sectionName: 'Inbox' };
  const writes = {
    create_page: { sectionId: world.inbox.id, title: 'A', markdown: 'a' },
    create_page_by_name: { ...names, title: 'B', markdown: 'b' },
    append_to_page_by_name: { ...names, pageTitle: 'Plan', markdown: 'c' },
    set_todo: { pageId: world.pageId, text: 'milk', done: true },
    update_page_title: { pageId: world.pageId, newTitle: 'D' },
    delete_page: { pageId: world.pageId, title: 'D' },
  };
  for (const [name, args] of Object.entries(writes)) {
    const { changeId, createdDateTime } = await world.call(name, args);
    assert.ok(changeId && Date.parse(createdDateTime) > 0, name);
  }
});

test('a change that is unknown, too old or made with no history says so', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  assert.match(await world.refusal('undo_change', { changeId: '../x' }), /no change with that id/);
  const { changeId } = await world.edit('a', 'b');
  world.clock.advance(31 * DAY);
  assert.match(await world.refusal('undo_change', { changeId }), /kept for 30 days/);

  const forgetful = await worldWithPage(t, '<p>quokka</p>', { env: { MIRROR_HISTORY_DAYS: '0' } });
  const edit = await forgetful.edit('quokka', 'b');
  assert.match(await forgetful.refusal('undo_change', { changeId: edit.changeId }), /MIRROR_HISTORY_DAYS is 0/);
  const { historySince, changed, notes } = await forgetful.call('get_page_changes', { pageId: forgetful.pageId });
  assert.deepEqual([historySince, changed, historyWith(forgetful, 'quokka')], [null, undefined, []]);
  assert.match(notes[0], /MIRROR_HISTORY_DAYS is 0/);
});

test('a change is undone after the user has moved the page', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const edit = await world.edit('a', 'b');
  world.clock.advance(15 * MINUTE);
  const { id } = world.account.movePage(world.page, world.archive);
  await world.sync();
  assert.deepEqual([(await world.undo(edit)).id, await world.read(id)], [id, 'a']);
});

const RESTORED = {
  "an item's own tag": ['<ul><li data-tag="question"><p>why</p></li></ul>', '- why {tag:question}', '- because'],
  'an indent in code': ['<p style="font-family:Consolas">x = 1</p>', 'x = 1', '  x = 1'],
  'the last line, below a blank one': ['<p>a</p><br /><p>end</p>', 'end', ''],
  'the first line, above a blank one': ['<p>top</p><br /><p>b</p>', 'top', ''],
  'a line above a video': ['<p>clip</p><iframe data-original-src="https://example.com/v" />', 'clip', ''],
  'lines on both sides of a blank one': ['<p>a</p><p>one</p><br /><p>two</p><p>b</p>', 'one\n\ntwo', 'one more'],
};
test('an undo restores what is easily missed', async (t) => {
  const world = await worldWithPage(t, '');
  for (const [what, [html, oldText, newText]] of Object.entries(RESTORED)) {
    const pageId = world.account.addPage(world.inbox, { title: 'Page', html }).id;
    const shown = async () => [
      await world.read(pageId),
      (await world.read(pageId, 'html')).replace(/<(?!br)[^>]*>/g, ''),
    ];
    const before = await shown();
    await world.undo(await world.call('edit_page', { pageId, edits: [{ oldText, newText }] }));
    assert.deepEqual(await shown(), before, what);
  }
});

test('a line goes back to its place after the user has pasted long texts on both sides', async (t) => {
  const lines = (word, length) => Array.from({ length }, (_, at) => `<p>${word} ${at}.</p>`).join('');
  const world = await worldWithPage(t, lines('old', 80));
  const edit = await world.edit('old 40.', '');
  world.type(/<p.*<\/p>/s, `${lines('top', 200)}$&${lines('end', 200)}`);
  await world.undo(edit);
  assert.match(await world.read(), /old 39\.\s+old 40\.\s+old 41\./);
});

test('repeating the undo of a move removes the original that was still to go, and moves nothing', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const move = await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id });
  const undo = await world.undo(move);
  assert.equal(undo.originalPending, true);
  world.clock.advance(5 * MINUTE);
  assert.equal((await world.undo(move)).alreadySaved, true);
  const plans = world.account.pages().filter(({ title }) => title === 'Plan');
  assert.deepEqual(
    plans.map(({ id }) => id),
    [undo.id],
  );
});

test('a colour that OneNote did not keep is no change by the user', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: '| b |\n|---|\n| c |\n\n> d' });
  world.type(/(background-)?color:#\w+;?/g, '');
  await world.undo(append);
  assert.equal(await world.read(), 'a');
});

test('what the user typed and ticked in items that the change only shifted goes back with them', async (t) => {
  const items = ['pears', 'figs', 'apples'].map((name) => `<li><span data-tag="to-do">${name}</span></li>`);
  const world = await worldWithPage(t, `<ul>${items.join('')}</ul>`);
  const sorted = await world.edit('- [ ] pears\n- [ ] figs\n- [ ] apples', '- [ ] apples\n- [ ] figs\n- [ ] pears');
  world.type('pears', 'ripe pears');
  world.type('data-tag="to-do"', 'data-tag="to-do:completed"');
  await world.undo(sorted);
  assert.equal(await world.read(), '- [ ] ripe pears\n- [ ] figs\n- [x] apples');
});

test('a line from between two blank ones comes back apart from both its neighbours', async (t) => {
  const world = await worldWithPage(t, '<p>a</p><br /><p>mid</p><br /><p>b</p>');
  assert.match((await world.undo(await world.edit('mid', ''))).note, /1 blank line more/);
  assert.match(await world.read(world.pageId, 'html'), /<p>a<\/p><br\/><p>mid<\/p><br\/>\s*<br\/><p>b<\/p>/);
});

/** A page that was appended to and then moved, and whose original is still to go. */
async function halfMovedWorld(t) {
  const world = await worldWithPage(t, '<p>alpha</p>');
  const start = world.now();
  const append = await world.call('append_to_page', { pageId: world.pageId, markdown: 'gamma' });
  const move = await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id });
  assert.equal(move.originalPending, true);
  async function changesTo(pageId) {
    const { changes = [], complete } = await world.call('get_page_changes', { pageId, since: start });
    return { complete, ids: changes.map(({ changeId }) => changeId) };
  }
  return { ...world, append, move, changesTo };
}

test('when both pages of a move stay, each has its own history, and the move cannot be undone', async (t) => {
  const { append, move, ...world } = await halfMovedWorld(t);
  const undoOnCopy = await world.undo(append);
  world.type('alpha', 'mine');
  await world.sync();
  assert.deepEqual(await world.changesTo(world.pageId), { complete: true, ids: [append.changeId] });
  assert.deepEqual((await world.changesTo(move.id)).ids, [undoOnCopy.changeId]);
  assert.match(await world.refusal('undo_change', { changeId: move.changeId }), /that move failed/);

  world.account.deletePage(world.account.page(move.id));
  await world.sweep();
  assert.deepEqual(await world.changesTo(world.pageId), { complete: true, ids: [append.changeId] });
  assert.deepEqual([(await world.undo(append)).id, await world.read()], [world.pageId, 'mine']);
});

test('the original of a move keeps its history when the user deletes the copy', async (t) => {
  const { append, move, ...world } = await halfMovedWorld(t);
  world.account.deletePage(world.account.page(move.id));
  world.clock.advance(5 * MINUTE);
  await world.sync();
  await world.sweep();
  assert.deepEqual([(await world.undo(append)).id, await world.read()], [world.pageId, 'alpha']);
});

const appending = (markdown) => (world) => world.call('append_to_page', { pageId: world.pageId, markdown });
const SWAPS = {
  'an appended picture': ['<p>a</p>', appending(`![](${dataAddress(red)})`)],
  'an appended file': ['<p>a</p>', appending(`[costs.csv](${dataAddress(Buffer.from('a,b'), 'text/csv')})`)],
  'a picture that an edit added': ['<p>old</p>', (world) => world.edit('old', `new\n\n![](${dataAddress(red)})`)],
};
for (const [what, [html, write]] of Object.entries(SWAPS)) {
  test(`an undo never loses the bytes that the user has put in place of ${what}`, async (t) => {
    const world = await worldWithPage(t, html);
    const { changeId } = await write(world);
    const address = world.account.addResource(blue, 'image/png');
    world.type(/ (src|data-fullres-src|data)="[^"]*"/g, ` $1="${address}"`);
    assert.match(await world.refusal('undo_change', { changeId }), /picture or file.*changed or replaced since/);
    assert.deepEqual([bytesOn(world.account, world.page), patches(world)], [[blue], 1]);
  });
}

test('more pictures than a request has parts are undone, also under the new addresses that a move gives them', async (t) => {
  const world = await worldWithPage(t, '<p>a</p>');
  const pictures = await Promise.all(['red', 'blue', 'green', 'teal', 'pink', 'gold', 'navy'].map(square));
  const append = await appending(pictures.map((bytes) => `![](${dataAddress(bytes)})`).join('\n\n'))(world);
  world.clock.advance(15 * MINUTE);
  const { id } = await world.call('move_page', { pageId: world.pageId, sectionId: world.archive.id });
  await world.undo(append);
  assert.equal(await world.read(id), 'a');
});

test('a picture that the user has swapped stays when only the text beside it is undone', async (t) => {
  const html = (account) => `<ul><li>old <img src="${account.addResource(red, 'image/png')}" /></li></ul>`;
  const world = await worldWithPage(t, html);
  const edit = await world.edit('old', 'new');
  world.type(/ (src|data-fullres-src)="[^"]*"/g, ` $1="${world.account.addResource(blue, 'image/png')}"`);
  await world.undo(edit);
  assert.match(await world.read(), /old/);
  assert.deepEqual(bytesOn(world.account, world.page), [blue]);
});
