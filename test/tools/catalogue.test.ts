import assert from 'node:assert/strict';
import { test } from 'node:test';
import { smallAccount } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

test('all 28 tools have a title, say when to use them, and fit in 20,000 characters', async (t) => {
  const { tools } = await (await worldFor(t)).client.listTools();
  assert.equal(new Set(tools.map(({ name }) => name)).size, 28);
  assert.ok(JSON.stringify(tools).length <= 20_000, `${JSON.stringify(tools).length} characters`);
  for (const { name, title, description, annotations, outputSchema } of tools) {
    assert.ok(title, name);
    assert.match(description, /Use it /, name);
    assert.equal(outputSchema, undefined);
    assert.equal(annotations.readOnlyHint, /^(list|get|find|read|search|view)_/.test(name), name);
  }
  const destructive = tools.filter(({ annotations }) => annotations.destructiveHint).map(({ name }) => name);
  assert.deepEqual(destructive, [
    'edit_page',
    'set_todo',
    'update_page_title',
    'move_page',
    'move_pages',
    'delete_page',
    'undo_change',
  ]);
});

test('bad arguments and unknown tools are named, and null stands for an absent argument', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  assert.match(await world.refusal('list_pages', {}), /sectionId is required/);
  assert.match(
    await world.refusal('list_pages', { sectionId: 'x', order: 'size', top: 0 }),
    /order: .*modified.*top: must be 1/,
  );
  assert.match(await world.refusal('read_page', {}), /no such tool.*get_page_content/);
  assert.match(
    await world.refusal('list_sections', { containerType: 'sectionGroup', containerId: world.home.id }),
    /Use containerType "notebook"/,
  );
  assert.equal((await world.call('list_pages', { sectionId: ` ${world.diary.id}\n`, top: null, cursor: '' })).total, 3);
  assert.equal((await world.call('list_pages', { sectionId: world.diary.id, top: '2' })).pages.length, 2);
});

test('an unexpected error gives a trace id, says not to retry, and leaks nothing', async (t) => {
  const world = await worldFor(t, { build: smallAccount });
  await world.runtime.documents.put(world.runtime.settings.MIRROR_ROOT_DOC, { writes: 'a private phrase' });
  const { message, traceId, blocks } = await world.attempt('list_notebooks');
  assert.match(message, /Do not retry/);
  assert.deepEqual(
    world.runtime.logs.filter(({ event }) => event === 'tool-call').map((line) => [line.traceId, line.severity]),
    [[traceId, 'ERROR']],
  );
  assert.doesNotMatch(JSON.stringify([blocks, world.runtime.logs]), /private phrase|expected array/i);
});
