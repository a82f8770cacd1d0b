import type { Runtime } from '../platform/runtime.ts';
import { followSource, readSections } from './catch-up.ts';
import { IndexDatabase } from './database.ts';
import type { PageFilter } from './hits.ts';
import { coverage, type RecentRequest, recent } from './lists.ts';
import { indexOverflow } from './overflow.ts';
import { SCHEMA } from './schema.ts';
import { type SearchRequest, search } from './search.ts';
import type { IndexedPage, IndexSource } from './source.ts';
import { type TodoRequest, todos } from './todos.ts';
import { updateVocabulary } from './vocabulary.ts';

const queriesOf = (database: IndexDatabase) => ({
  search: (request: SearchRequest) => search(database, request),
  recent: (request: RecentRequest) => recent(database, request),
  todos: (request: TodoRequest) => todos(database, request),
  coverage: (filter?: PageFilter) => coverage(database, filter),
});

/** What both a temporary index and the kept one answer. */
export type Queries = ReturnType<typeof queriesOf>;

/**
 * Answers from an index in memory that lasts for this one call, for pages whose content the mirror does not keep.
 * `sections` holds the pages by section id, and `texts` whatever content they name.
 */
export async function askOnce<T>(
  runtime: Runtime,
  { sections, texts }: { sections: Map<string, IndexedPage[]>; texts: Map<string, string> },
  ask: (queries: Queries) => T,
): Promise<T> {
  const source: IndexSource = {
    revision: 'only',
    sequence: 0,
    sections: new Map([...sections.keys()].map((id) => [id, 'only'])),
    pagesOf: async (id) => sections.get(id),
    readText: async (name) => texts.get(name),
  };
  const database = new IndexDatabase(':memory:');
  try {
    database.exec(SCHEMA);
    await followSource(database, source);
    await readSections(runtime, database, source, { timeIsUp: () => false, maxReads: Infinity });
    await indexOverflow(database);
    await updateVocabulary(database);
    return ask(queriesOf(database));
  } finally {
    database.close();
  }
}
