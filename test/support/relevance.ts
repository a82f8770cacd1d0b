// Ranking, measured through an MCP client on a collection that people judged.
import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { escapeUTF8 } from 'entities';
import { openWorld } from './world.ts';

const CRANFIELD = new URL('../../../shared/corpus/relevance/cranfield.json.gz', import.meta.url);
const PAGES_IN_A_SECTION = 50;

/** `documents`, and `queries` with graded `relevant` documents. Undefined without the corpus. */
export const cranfield = () => (existsSync(CRANFIELD) ? JSON.parse(gunzipSync(readFileSync(CRANFIELD))) : undefined);

/** A synced account with each document as a page. `rank` gives the ids of a query's first ten documents. */
export async function openCollection(documents) {
  const documentOf = new Map();
  function build(account) {
    const notebook = account.addNotebook('Collection');
    for (const [index, { id, title, text }] of documents.entries()) {
      if (index % PAGES_IN_A_SECTION === 0) account.addSection(notebook, `From ${id}`);
      const section = notebook.sections.at(-1);
      documentOf.set(account.addPage(section, { title, html: `<p>${escapeUTF8(text)}</p>` }).id, id);
    }
  }
  const world = await openWorld({ build });
  await world.sync();
  async function rank(query) {
    const { matches } = await world.call('search_pages', { query });
    return matches.map((match) => documentOf.get(match.id));
  }
  return { rank, close: world.close };
}

const discountedGain = (grades) => grades.slice(0, 10).reduce((sum, grade, at) => sum + grade / Math.log2(at + 2), 0);

/** The mean nDCG@10, with linear gain. */
export async function ndcg(queries, rank) {
  let sum = 0;
  for (const { text, relevant } of queries) {
    const grades = (await rank(text)).map((id) => relevant[id] ?? 0);
    sum += discountedGain(grades) / discountedGain(Object.values(relevant).sort((a, b) => b - a));
  }
  return sum / queries.length;
}

const TYPOS = [
  (word, at) => word.slice(0, at) + word.slice(at + 1),
  (word, at) => word.slice(0, at) + word[at + 1] + word[at] + word.slice(at + 2),
  (word, at) => `${word.slice(0, at)}${word[at] === 'x' ? 'z' : 'x'}${word.slice(at + 1)}`,
  (word, at) => word.slice(0, at) + word[at] + word.slice(at),
];

/** Each query with a letter of its longest word dropped, swapped, changed or doubled. */
export const withTypos = (queries) =>
  queries.map((query, index) => {
    const longest = query.text.match(/\p{L}+/gu).reduce((a, b) => (b.length > a.length ? b : a));
    const misspelt = TYPOS[index % TYPOS.length](longest, index % (longest.length - 1));
    return { ...query, text: query.text.replace(longest, misspelt) };
  });
