import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cranfield, ndcg, openCollection, withTypos } from '../support/relevance.ts';

test('Cranfield is ranked better than plain BM25 ranks it, with typos too', async (t) => {
  const { documents, queries } = cranfield();
  const { rank, close } = await openCollection(documents);
  t.after(close);
  const clean = await ndcg(queries, rank);
  const misspelt = await ndcg(withTypos(queries), rank);
  assert.ok(clean >= 0.39, `nDCG@10 is ${clean}`);
  assert.ok(misspelt >= 0.95 * clean, `nDCG@10 with typos is ${misspelt}`);
});
