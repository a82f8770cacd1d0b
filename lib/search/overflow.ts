// Indexing a long text at once would hold up every other call. Only its head is indexed with the page. The rest
// overflows into parts, each indexed in a step of its own, as a full-text row whose rowid is minus the part's key.
import type { IndexDatabase } from './database.ts';
import { FIELDS, type Field, type PageTexts, type PageTokens, tokensOf } from './tokens.ts';
import { queueForms } from './vocabulary.ts';

const PART_LENGTH = 50_000;
const NO_TEXTS: PageTexts = { title: '', body: '', transcript: '', recognised: '', alternatives: '', attachment: '' };

/** Where the part that begins at `start` ends: at a line's end if there is one near, or else between words. */
function partEnd(text: string, start: number): number {
  if (text.length - start <= PART_LENGTH) return text.length;
  const half = PART_LENGTH / 2;
  const secondHalf = text.slice(start + half, start + PART_LENGTH);
  const breaks = ['\n', '。', ' '].map((separator) => secondHalf.lastIndexOf(separator));
  return start + half + (breaks.find((at) => at >= 0) ?? half);
}

export function headsOf(texts: PageTexts): PageTexts {
  const heads = { ...NO_TEXTS };
  for (const field of FIELDS) heads[field] = texts[field].slice(0, partEnd(texts[field], 0));
  return heads;
}

export function queueOverflow(database: IndexDatabase, page: number, texts: PageTexts): void {
  for (const field of FIELDS) {
    const text = texts[field];
    for (let start = partEnd(text, 0); start < text.length; start = partEnd(text, start)) {
      const part = text.slice(start, partEnd(text, start));
      database.run('INSERT INTO overflow (page, field, text) VALUES (?, ?, ?)', page, field, part);
    }
  }
}

export function insertTokens(database: IndexDatabase, rowid: number, { positions, counts }: PageTokens): void {
  database.run('INSERT INTO positions (rowid, tokens) VALUES (?, ?)', rowid, positions);
  database.run('INSERT INTO counts (rowid, tokens) VALUES (?, ?)', rowid, counts);
}

export function deleteTokens(database: IndexDatabase, rowid: number): void {
  database.run('DELETE FROM positions WHERE rowid = ?', rowid);
  database.run('DELETE FROM counts WHERE rowid = ?', rowid);
}

export function deleteOverflow(database: IndexDatabase, page: number): void {
  const parts = database.all<{ key: number; forms: string | null }>(
    'DELETE FROM overflow WHERE page = ? RETURNING key, forms',
    page,
  );
  for (const { key, forms } of parts) {
    if (forms === null) continue;
    deleteTokens(database, -key);
    if (forms) queueForms(database, [forms.split(' ')], -1);
  }
}

function indexPart(database: IndexDatabase): void {
  const [part] = database.all<{ key: number; page: number; field: Field; text: string }>(
    'SELECT key, page, field, text FROM overflow WHERE forms IS NULL LIMIT 1',
  );
  if (!part) return;
  const tokens = tokensOf({ ...NO_TEXTS, [part.field]: part.text });
  const { forms, lengths } = tokens;
  database.run('UPDATE overflow SET text = NULL, forms = ? WHERE key = ?', [...forms].join(' '), part.key);
  database.run(
    'UPDATE pages SET text_length = text_length + ?, attachment_length = attachment_length + ? WHERE key = ?',
    ...[lengths.text, lengths.attachment, part.page],
  );
  database.run('UPDATE state SET generation = generation + 1');
  queueForms(database, [forms], 1);
  insertTokens(database, -part.key, tokens);
}

export async function indexOverflow(database: IndexDatabase): Promise<void> {
  while (database.all('SELECT 1 FROM overflow WHERE forms IS NULL LIMIT 1').length > 0) {
    await database.writeInTurn(() => indexPart(database));
  }
}
