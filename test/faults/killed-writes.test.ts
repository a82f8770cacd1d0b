import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { HOUR, MINUTE } from '../../lib/simulator/clock.ts';
import { inkOf } from '../support/accounts.ts';
import { later } from '../support/later.ts';
import { kill, laptop, occurrences, stalledAt } from './support.ts';

/** One process has this many requests under way at most. */
const AT_ONCE = 4;
const INK = inkOf('keep me');

const named = (siblings, name) => siblings.filter((each) => (each.name ?? each.title) === name);
const patching = ({ id }) => ({ method: 'PATCH', path: id });
const copying = ({ id }) => ({ method: 'POST', path: `${id}/copyToSection` });
const deleting = ({ id }) => ({ method: 'DELETE', path: id });
const addingTo = ({ id }) => ({ method: 'POST', path: id });

/** Each write, the request at which it dies, and how many times its effect shows. Each has a notebook of its own. */
function writesIn(account) {
  const write = (tool, describeIt) => {
    const notebook = account.addNotebook(`Notebook ${account.notebooks.length}`);
    const [from, to] = ['From', 'To'].map((name) => account.addSection(notebook, name));
    const html = '<p>ring once</p><p data-tag="to-do">Reef</p>';
    const page = account.addPage(from, { title: 'Log', html, ink: INK });
    const shows = (text) => () => occurrences(account.htmlOf(page), text);
    return { tool, notebook, ...describeIt({ notebook, from, to, page, pageId: page.id, shows }) };
  };
  const move = (request) =>
    write('move_page', ({ page, pageId, to }) => ({
      args: { pageId, sectionId: to.id },
      at: request(page),
      effects: () => to.pages.length,
    }));
  const remove = (request) =>
    write('delete_page', ({ page, pageId, notebook }) => ({
      args: { pageId, title: 'Log' },
      at: request === addingTo ? addingTo(notebook) : request(page),
      effects: () => notebook.sections.slice(2).flatMap(({ pages }) => pages).length,
    }));
  return [
    write('create_page', ({ to }) => ({
      args: { sectionId: to.id, title: 'New', markdown: 'Fair winds' },
      at: addingTo(to),
      effects: () => named(to.pages, 'New').length,
    })),
    write('append_to_page', ({ page, pageId, shows }) => ({
      args: { pageId, markdown: 'Fair winds' },
      at: patching(page),
      effects: shows('Fair winds'),
    })),
    write('update_page_title', ({ page, pageId, shows }) => ({
      args: { pageId, newTitle: 'Renamed' },
      at: patching(page),
      effects: shows('Renamed'),
    })),
    write('edit_page', ({ page, pageId, shows }) => ({
      args: { pageId, edits: [{ oldText: 'ring once', newText: 'ring once more' }] },
      at: patching(page),
      effects: shows('more'),
    })),
    write('set_todo', ({ page, pageId, shows }) => ({
      args: { pageId, text: 'Reef', done: true },
      at: patching(page),
      effects: shows('to-do:completed'),
    })),
    write('create_section', ({ notebook }) => ({
      args: { containerType: 'notebook', containerId: notebook.id, name: 'Tides' },
      at: addingTo(notebook),
      effects: () => named(notebook.sections, 'Tides').length,
    })),
    ...[copying, deleting].map(move),
    ...[addingTo, copying, deleting].map(remove),
  ];
}

describe('a write whose process is killed lands once when the call is repeated', { concurrency: true }, () => {
  for (const applied of [true, false]) {
    test(applied ? 'OneNote had applied it' : 'OneNote never got it', async (t) => {
      const { account, simulator, shell } = await laptop(t);
      account.clock.behindMs = HOUR;
      const writes = writesIn(account);
      account.clock.behindMs = 0;
      for (let first = 0; first < writes.length; first += AT_ONCE) {
        const victim = await shell.stdio([], { GRAPH_TIMEOUT_SECONDS: '600' });
        const dying = writes.slice(first, first + AT_ONCE).map(({ tool, args, at }) => {
          const answered = victim.attempt(tool, args).then(({ blocks }) => assert.fail(`${tool}: ${blocks[0]}`));
          return Promise.race([stalledAt(simulator, { ...at, applied }), answered]);
        });
        await Promise.all(dying);
        await kill(victim);
      }

      // A write that does not show is sent again only after it has had its time. One that does is known at once, which
      // also shows that nobody waits for a dead process's claims: they outlast a call.
      const survivor = await shell.stdio([], applied ? {} : later(account, 3 * MINUTE));
      const results = await Promise.all(writes.map(({ tool, args }) => survivor.attempt(tool, args)));
      const outcomes = writes.map(({ tool, at, effects, notebook }, index) => ({
        write: `${tool} at ${at.method}`,
        error: results[index].isError && results[index].message,
        effects: effects(),
        inkedPages: notebook.sections.flatMap(({ pages }) => pages).filter(({ ink }) => ink === INK).length,
      }));
      assert.deepEqual(
        outcomes,
        outcomes.map(({ write }) => ({ write, error: false, effects: 1, inkedPages: 1 })),
      );
      for (const { id, pages } of account.sections()) {
        const listed = (await survivor.call('list_pages', { sectionId: id })).pages;
        assert.deepEqual(listed.map((page) => page.id).sort(), pages.map((page) => page.id).sort());
      }
    });
  }
});
