import type { IndexDatabase } from './database.ts';
import { conditionFor, type Hit, hitAt, type PageFilter, type Paging } from './hits.ts';
import { collectionOf } from './rank/collection.ts';
import { type FoundClause, lookUp } from './rank/lookup.ts';
import { hasAll } from './rank/snippet.ts';
import { parseQuery } from './text/query.ts';
import { isUnspaced, type Word, wordsOf } from './text/words.ts';

export interface TodoRequest extends PageFilter, Paging {
  status: 'open' | 'done' | 'all';
  tag?: string | undefined;
  /** Words that must all be in a to-do's text or context, or in the headings and the column header above it. */
  query?: string | undefined;
}

export interface Todo {
  text: string;
  done: boolean;
  tag: string;
  heading: string | undefined;
  context: string | undefined;
  /** It is a line of the page's transcript. */
  transcribed: boolean;
  page: Hit;
}

export interface TodoResult {
  total: number;
  todos: Todo[];
  /** Only when `tag` names none of them. */
  tagsInUse?: string[];
  corrected?: Record<string, string>;
}

interface Row {
  key: number;
  text: string;
  done: number;
  tag: string;
  heading: string | null;
  context: string | null;
  unshown: string | null;
  transcribed: number;
}

/** How much of a query is left to SQL. Each shape of query is a statement that stays prepared. */
const MAX_CLAUSES = 3;
const MAX_FORMS = 20;

const TAG_NICKNAMES = new Map(Object.entries({ task: 'todo', checkbox: 'todo', checkboxe: 'todo', star: 'important' }));

/** `To Do`, `to-do` and `#todos` are one name. */
function tagName(typed: string): string {
  const letters = wordsOf(typed.replace(/:completed\s*$/i, '')).map((word) => word.form);
  const name = letters.join('').replace(/s$/, '');
  return TAG_NICKNAMES.get(name) ?? name;
}

const namesTag = (typed: string, tag: string): boolean =>
  tagName(typed) !== '' && tagName(tag).includes(tagName(typed));

/** The SQL for the tags that a request asks for, leaving its query aside. Without `tags`, those are the checkboxes. */
function selection(request: TodoRequest, tags: string[] | undefined) {
  const pages = conditionFor(request);
  const ofKind = tags ? 'tag IN (SELECT value FROM json_each(?))' : 'checkbox';
  const wanted = `${ofKind} AND done IS NOT ?`;
  const unwantedState = { open: 1, done: 0, all: null }[request.status];
  const joined = `(SELECT key, id, changed_at FROM pages INDEXED BY pages_by_change WHERE ${pages.where})
    CROSS JOIN tags ON page = key WHERE ${wanted}`;
  return {
    rows: `SELECT key, text, done, tag, heading, context, unshown, transcribed FROM ${joined}`,
    count: `SELECT count(*) AS total FROM ${pages.isBySectionOnly ? `tags WHERE ${pages.where} AND ${wanted}` : joined}`,
    values: [...pages.values, ...(tags ? [JSON.stringify(tags)] : []), unwantedState],
  };
}

type Selection = ReturnType<typeof selection>;
const IN_ORDER = 'ORDER BY changed_at DESC, id, position';

function allRows(database: IndexDatabase, { rows, count, values }: Selection, { offset, limit }: Paging) {
  const { total } = database.one<{ total: number }>(count, ...values);
  return { total, found: database.all<Row>(`${rows} ${IN_ORDER} LIMIT ? OFFSET ?`, ...values, limit, offset) };
}

const isBigram = (words: Word[]): boolean => words.length === 2 && words.every(isUnspaced);

/** A phrase, or a prefix of very many words, cannot be told from a row's forms. */
const isInForms = ({ postings }: FoundClause): boolean =>
  postings.forms.size <= MAX_FORMS && postings.terms.every(({ words }) => words.length <= 1 || isBigram(words));

/** SQL finds single words, since reading every row's text for a common one would hold up other calls. */
function matchingRows(database: IndexDatabase, { rows, values }: Selection, query: string, paging: Paging) {
  const { keys, mainLanguages } = collectionOf(database);
  const { clauses, corrected } = lookUp(database, parseQuery(query, mainLanguages));
  const pages = keys.filter((_, slot) => clauses.every(({ postings }) => postings.frequencies[slot]));
  const single = clauses.filter(isInForms).slice(0, MAX_CLAUSES);
  const formsByClause = single.map(({ postings }) => [...postings.forms].map((form) => ` ${form} `));
  const hasWords = formsByClause.map((forms) => `AND (${['0', ...forms.map(() => 'instr(forms, ?)')].join(' OR ')})`);
  const narrowed = `${rows} AND key IN (SELECT value FROM json_each(?)) ${hasWords.join(' ')}`;
  const allValues = [...values, JSON.stringify(clauses.length > 0 ? pages : []), ...formsByClause.flat()];

  const others = clauses.filter((clause) => !single.includes(clause));
  if (others.length === 0) {
    const count = `SELECT count(*) AS total FROM (${narrowed})`;
    return { ...allRows(database, { rows: narrowed, count, values: allValues }, paging), corrected };
  }
  const candidates = database.all<Row>(`${narrowed} ${IN_ORDER}`, ...allValues);
  const matching = candidates.filter((row) =>
    hasAll([row.text, row.context, row.heading, row.unshown].join('\n'), others),
  );
  return { total: matching.length, found: matching.slice(paging.offset, paging.offset + paging.limit), corrected };
}

export function todos(database: IndexDatabase, request: TodoRequest): TodoResult {
  let tags: string[] | undefined;
  const typed = request.tag?.trim();
  if (typed) {
    const tagsInUse = database.all<{ tag: string }>('SELECT DISTINCT tag FROM tags ORDER BY tag').map(({ tag }) => tag);
    tags = tagsInUse.filter((tag) => namesTag(typed, tag));
    if (tags.length === 0) return { total: 0, todos: [], tagsInUse };
  }
  const selected = selection(request, tags);
  const { found, ...about } = request.query?.trim()
    ? matchingRows(database, selected, request.query, request)
    : allRows(database, selected, request);
  const todos = found.map((row) => ({
    text: row.text,
    done: row.done === 1,
    tag: row.tag,
    heading: row.heading ?? undefined,
    context: row.context ?? undefined,
    transcribed: row.transcribed === 1,
    page: hitAt(database, row.key),
  }));
  return { ...about, todos };
}
