import { resolve } from '../transcripts/records.ts';
import type { TranscriptStore } from '../transcripts/store.ts';
import type { IndexDatabase } from './database.ts';
import { applyTranscripts, transcriptsIn } from './entries.ts';

/** One document read when nothing changed. */
export async function readTranscripts(database: IndexDatabase, store: TranscriptStore): Promise<void> {
  for (;;) {
    const cursor = database.state().transcript_cursor;
    const changes = await store.changesSince(cursor);
    if (!changes) return;
    const applied = database.transaction('write', () => {
      // Another process got there first, perhaps with later records than these.
      if (database.state().transcript_cursor !== cursor) return false;
      applyTranscripts(database, changes);
      return true;
    });
    if (applied) return;
  }
}

/** The index sees each move and each change of ink go by, so it records what keeps a transcript with its page. */
export async function linkTranscripts(database: IndexDatabase, store: TranscriptStore): Promise<void> {
  const links = database
    .all<{ id: string; ink_id: string | null }>('SELECT id, ink_id FROM pages WHERE unlinked')
    .flatMap(({ id, ink_id }) => resolve(transcriptsIn(database), { pageId: id, inkId: ink_id ?? undefined }).links);
  if (links.length === 0) return;
  await store.merge(links);
  await readTranscripts(database, store);
}
