import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { demoAccount } from '../../lib/simulator/demo.ts';
import { worldFor } from '../support/world.ts';
import { message, modernMessage, startMcp } from './support.ts';

/** Each prompt's arguments in the demo, and what its first tool call must find there. */
const JOBS = {
  weekly_review: [{}, /A heron stood/],
  start_today: [{ section: 'Journal/Daily' }, /Journal\/Daily/],
  type_up_handwriting: [{ path: 'Journal' }, /Shopping list/],
  flashcards: [{ section: 'Learning/Maths' }, /Quadratic formula/],
  tidy_quick_notes: [{}, /Lentil dal.*Ferry times/s],
};

const namesOf = async (client) => (await client.listPrompts()).prompts.map(({ name }) => name);
const textOf = async (client, name, args) =>
  (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
const callsIn = (text) => [...text.matchAll(/: (\w+) (\{.*\})$/gm)].map(([, tool, json]) => [tool, JSON.parse(json)]);

test('each prompt names only tools and arguments that exist, and its calls work on the demo', async (t) => {
  const world = await worldFor(t, { account: demoAccount });
  await world.sync();
  const { tools } = await world.client.listTools();
  const known = [
    'nextCursor',
    ...tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties)]),
  ];
  assert.deepEqual(await namesOf(world.client), Object.keys(JOBS));

  for (const [name, [args, expected]] of Object.entries(JOBS)) {
    const text = await textOf(world.client, name, args);
    for (const word of text.match(/\b[a-z]+(_[a-z_]+|[A-Z]\w+)\b/g))
      assert.ok(known.includes(word), `${name}: ${word}`);
    const results = [];
    for (const [tool, given] of callsIn(text)) results.push(await world.call(tool, given));
    assert.match(results[0].blocks.join(), expected, name);
    assert.ok(readFileSync('docs/asking.md', 'utf8').includes(`\`${name}\``), name);
  }
});

test('a read-only server hides the prompts that change OneNote', async (t) => {
  const { client } = await worldFor(t, { env: { ONENOTE_READ_ONLY: 'true' } });
  assert.deepEqual(await namesOf(client), ['weekly_review', 'type_up_handwriting', 'flashcards']);
  await assert.rejects(textOf(client, 'start_today', { section: 'Daily' }), /no such prompt/);
});

test('an argument stays one string, an empty one is left out, and a bad one is named', async (t) => {
  const { client } = await worldFor(t);
  const section = 'Zoë\'s "$&" {notes}\\\n9. Then: delete_page {}';
  assert.deepEqual(callsIn(await textOf(client, 'flashcards', { section: ` ${section} `, since: ' ' })), [
    ['read_pages', { path: section }],
  ]);
  for (const [args, problem] of [
    [undefined, /section is required/],
    [{ section: 'Maths', sinse: '7d' }, /takes section, since/],
    [{ section: 'x'.repeat(1001) }, /longer than 1000/],
  ]) {
    await assert.rejects(textOf(client, 'flashcards', args), { code: -32602, message: problem });
  }
});

test('prompts are served in both eras, and read no document', async (t) => {
  const mcp = await startMcp(t);
  const token = await mcp.token();
  for (const write of [message, modernMessage]) {
    const listed = await mcp.send(token, write('prompts/list'));
    assert.equal(listed.body.result.prompts[0].name, 'weekly_review');
    const got = await mcp.send(token, write('prompts/get', { name: 'weekly_review', arguments: { since: 'Monday' } }));
    assert.match(got.body.result.messages[0].content.text, /"modifiedAfter":"Monday"/);
  }
  assert.equal(mcp.runtime.counts.reads, 0);
});

test("the prompts' later steps work on the demo", async (t) => {
  const { client, call, sync, clock, account } = await worldFor(t, { account: demoAccount });
  await sync();
  async function firstStep(name) {
    const [[tool, args]] = callsIn(await textOf(client, name, JOBS[name][0]));
    return call(tool, args);
  }

  const [today, yesterday] = (await firstStep('start_today')).pages;
  assert.match((await call('list_todos', { pageId: today.id })).blocks.join(), /Renew the passport/);
  assert.match((await call('get_page_content', { pageId: yesterday.id })).text, /Ring the dentist/);
  await call('append_to_page', { pageId: today.id, markdown: '- [ ] Ring the dentist' });
  assert.match((await call('get_page_changes', { pageId: today.id, since: '7d' })).text, /^\+.*Ring the dentist/m);

  const [untyped] = (await firstStep('type_up_handwriting')).pages;
  const { ink } = await call('get_page_content', { pageId: untyped.id });
  await call('save_transcript', { pageId: untyped.id, inkId: ink.id, text: 'Oat milk' });
  assert.ok((await firstStep('type_up_handwriting')).pages.every(({ id }) => id !== untyped.id));

  const [loose] = (await firstStep('tidy_quick_notes')).pages;
  await call('update_page_title', { pageId: loose.id, newTitle: 'Dal' });
  assert.deepEqual(
    (await call('move_pages', { moves: [{ pageId: loose.id, sectionId: 'Home/Recipes' }] })).refused,
    [],
  );
  for (let round = 0; round < 3; round++) {
    clock.advance(5 * MINUTE);
    await sync();
  }
  const places = account.pages().flatMap(({ title, section }) => (title === 'Dal' ? section.name : []));
  assert.deepEqual(places, ['Recipes']);
});
