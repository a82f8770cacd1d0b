import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ALL, setUp } from './fixture.ts';

test('recent pages come newest first, by when they really changed', async (t) => {
  const { notebook, ask, index } = await setUp(t);
  notebook
    .put('old', { changedAt: 1, inkId: 'i' })
    .put('silent', { changedAt: 9 })
    .put('new', { changedAt: 5, section: 's2' });
  const recent = async (options) => (await ask(() => index.recent({ ...ALL, ...options }))).hits.map((hit) => hit.id);
  assert.deepEqual(await recent(), ['silent', 'new', 'old']);
  assert.deepEqual(await recent({ modifiedAfter: 5 }), ['silent', 'new']);
  assert.deepEqual(await recent({ sectionIds: ['s2'] }), ['new']);
  assert.deepEqual(await recent({ untranscribedInk: true }), ['old']);
  assert.deepEqual(await recent({ offset: 1, limit: 1 }), ['new']);
  assert.equal(index.recent({ offset: 1, limit: 1 }).total, 3);
});

test('to-dos are checkboxes of every kind, and other tags by the name that people type', async (t) => {
  const { notebook, ask, index } = await setUp(t);
  const html = `<p data-tag="to-do">milk</p><h2>Work</h2><p data-tag="call-back">Ann</p>
    <p data-tag="important, to-do:completed">tax</p><p data-tag="important">lease</p>
    <p data-tag="question">why</p><p data-tag="to-do-priority-1">roof</p>`;
  notebook.put('p', { html }).put('q', { html: '<p data-tag="to-do">later</p>', section: 's2', changedAt: 1 });
  const list = (options) => ask(() => index.todos({ status: 'open', ...ALL, ...options }));
  const texts = async (options) => (await list(options)).todos.map((todo) => todo.text);
  assert.deepEqual(await texts(), ['milk', 'Ann', 'roof', 'later']);
  assert.deepEqual(await texts({ status: 'done' }), ['tax']);
  assert.deepEqual(await texts({ sectionIds: ['s2'] }), ['later']);
  assert.deepEqual(await texts({ tag: ' Important ' }), ['lease']);
  assert.deepEqual(await texts({ tag: 'star', status: 'all' }), ['tax', 'lease']);
  assert.deepEqual(await texts({ tag: '#questions' }), ['why']);
  assert.deepEqual(await texts({ tag: 'To Do' }), ['milk', 'roof', 'later']);
  assert.deepEqual(await texts({ tag: 'priority 1' }), ['roof']);
  const { total, todos } = await list({ offset: 1, limit: 1 });
  assert.deepEqual([total, todos[0].heading, todos[0].tag, todos[0].page.id], [4, 'Work', 'call-back', 'p']);
  assert.deepEqual((await list({ tag: 'urgent' })).tagsInUse, [
    'call-back',
    'important',
    'question',
    'to-do',
    'to-do-priority-1',
  ]);
});

test('a page that is unparsable or not fetched is found by title and counted', async (t) => {
  const { notebook, ids, index } = await setUp(t);
  notebook.put('deep', { title: 'Deep', html: '<div>'.repeat(500) }).put('later', { title: 'Later', section: 's2' });
  notebook.put('ink', { text: 'x', inkId: 'i', linkId: 'ab-12' });
  assert.deepEqual([await ids('deep'), await ids('later')], [['deep'], ['later']]);
  const none = { recognisedInk: 0, unreadFiles: 0 };
  assert.deepEqual(index.coverage(), { pages: 3, unfetched: 1, unreadable: 1, unreadInk: 1, ...none });
  assert.deepEqual(index.coverage({ sectionIds: ['s2'] }), {
    pages: 1,
    unfetched: 1,
    unreadable: 0,
    unreadInk: 0,
    ...none,
  });
  assert.deepEqual([index.pageByLink('AB-12'), index.pageByLink('cd')], ['ink', undefined]);
});
