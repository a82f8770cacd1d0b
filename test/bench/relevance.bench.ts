// The quality of search on Cranfield, beside plain FTS5, and the calls and characters that three common questions take.
import { DatabaseSync } from 'node:sqlite';
import { DAY } from '../../lib/simulator/clock.ts';
import { demoAccount } from '../../lib/simulator/demo.ts';
import { prose, seeded } from '../../lib/simulator/vocabulary.ts';
import { inkOf } from '../support/accounts.ts';
import { cranfield, ndcg, openCollection, withTypos } from '../support/relevance.ts';
import { openWorld } from '../support/world.ts';
import { report } from './report.ts';

function plainFts5(documents) {
  const database = new DatabaseSync(':memory:');
  database.exec("CREATE VIRTUAL TABLE pages USING fts5(id UNINDEXED, title, text, tokenize='porter unicode61')");
  const insert = database.prepare('INSERT INTO pages VALUES (?, ?, ?)');
  for (const { id, title, text } of documents) insert.run(id, title, text);
  const select = database.prepare('SELECT id FROM pages WHERE pages MATCH ? ORDER BY bm25(pages) LIMIT 10');
  const anyWord = (query) => query.match(/\w+/g).map((word) => `"${word}"`);
  return (query) => select.all(anyWord(query).join(' OR ')).map(({ id }) => id);
}

async function relevance({ documents, queries }) {
  const { rank, close } = await openCollection(documents);
  const baseline = plainFts5(documents);
  const clean = await ndcg(queries, rank);
  const misspelt = await ndcg(withTypos(queries), rank);
  report('Cranfield, nDCG@10', 100 * clean, '%', { atLeast: 39 });
  report('  plain FTS5', 100 * (await ndcg(queries, baseline)), '%');
  report('With a typo in the longest word, as a share of that', (100 * misspelt) / clean, '%', { atLeast: 95 });
  report('  plain FTS5', (100 * (await ndcg(withTypos(queries), baseline))) / (await ndcg(queries, baseline)), '%');
  await close();
}

async function month(label, transcribed) {
  const build = (account) => {
    const section = account.addSection(account.addNotebook('Journal'), 'March');
    const pages = Array.from({ length: 31 }, (_, day) => {
      const text = prose(seeded(day), 1000);
      const content = transcribed ? { ink: inkOf(`day ${day}`) } : { html: `<p>${text}</p>` };
      const modified = account.clock.now() - (40 - day) * DAY;
      return {
        text,
        pageId: account.addPage(section, { title: `Tuesday ${day + 1} March 2026`, modified, ...content }).id,
      };
    });
    return { pages };
  };
  const world = await openWorld({ build });
  await world.sync();
  for (const { pageId, text } of transcribed ? world.pages : []) {
    const { ink } = await world.call('get_page_content', { pageId, ink: 'text' });
    await world.call('save_transcript', { pageId, inkId: ink.id, text });
  }
  const parts = [];
  do
    parts.push(
      await world.call('read_pages', { path: 'Journal', createdAfter: '60d', cursor: parts.at(-1)?.nextCursor }),
    );
  while (parts.at(-1).nextCursor);
  report(`A month of ${label} pages, calls (32 without read_pages)`, parts.length, '', { atMost: 1 });
  report('  characters in the first', parts[0].characters);
  await world.close();
}

/** Thirty meetings with a table of six actions each. Nine of the actions are Priya's. */
async function onePersonsTodos() {
  const build = (account) => {
    const section = account.addSection(account.addNotebook('Work'), 'Meetings');
    const random = seeded(1);
    for (let meeting = 0; meeting < 30; meeting++) {
      const rows = Array.from({ length: 6 }, (_, row) => {
        const owner = (meeting * 6 + row) % 20 === 0 ? 'Priya' : 'Tom';
        return `<tr><td><span data-tag="to-do">${prose(random, 40)}</span></td><td>${owner}</td><td>Friday</td></tr>`;
      });
      account.addPage(section, {
        title: `Weekly meeting ${meeting}`,
        html: `<h2>Actions</h2><table>${rows.join('')}</table>`,
      });
    }
  };
  const world = await openWorld({ build });
  await world.sync();
  const { todos, characters } = await world.call('list_todos', { query: 'Priya' });
  report(`One person's to-dos, ${todos.length} of 9 in one call, characters`, characters, '', { atMost: 4000 });
  await world.close();
}

async function resultSize() {
  const world = await openWorld({ account: demoAccount });
  await world.sync();
  const { matches } = await world.call('search_pages', { query: 'the' });
  report('Characters in a search hit on the demo (574 in 0.1.0)', JSON.stringify(matches).length / matches.length, '', {
    atMost: Math.floor(0.8 * 574),
  });
  await world.close();
}

const collection = cranfield();
if (collection) await relevance(collection);
else console.log('Cranfield is skipped: ../shared/corpus is not there.');
await month('typed', false);
await month('transcribed', true);
await onePersonsTodos();
await resultSize();
