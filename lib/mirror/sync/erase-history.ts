// Erases the history of pages that the user has deleted, locked or stopped mirroring, and whatever has grown too old.
// A page that the mirror merely lacks, as after a reset, keeps its history.
import type { Session } from '../../page/model/source.ts';
import { HOUR } from '../../platform/clock.ts';
import { parseStored } from '../../platform/documents.ts';
import { isFailure } from '../../platform/errors.ts';
import { collectionPath } from '../../platform/paths.ts';
import type { Context } from '../check/context.ts';
import { History } from '../history/history.ts';
import { blobsOfHistory, HISTORY_PREFIX, historyPath, historySchema, type PageHistory } from '../history/records.ts';
import { cutoffOf, deleteBlobs, reviseHistory } from '../history/storage.ts';
import { withinLimits } from '../history/timeline.ts';
import type { Section } from '../store/records.ts';
import type { View } from '../store/view.ts';
import { isDropped } from './dropped.ts';

/** `doubtful` rests on an empty listing, which OneNote can give in error. */
type Fate = 'stays' | 'withheld' | 'gone' | 'doubtful';

function isWithheld(view: View, section: Section): boolean {
  const isPlaced = section.notebookId !== undefined;
  return (isPlaced && isDropped(view, section)) || section.summary?.problem?.kind === 'locked';
}

function fateWithoutSection({ head, catalog, selection }: View, { section, savedAt }: PageHistory): Fate {
  if (!selection.locations.includes(section.location)) return 'withheld';
  if ((head.checkedAt[section.location] ?? 0) <= savedAt) return 'stays';
  const notebooks = [...catalog.notebooks.values()].filter(({ location }) => location === section.location);
  const mayHideIt = notebooks.some(({ id, explored }) => !explored && id === (section.notebookId ?? id));
  return notebooks.length === 0 || mayHideIt ? 'doubtful' : 'gone';
}

async function fateOf(view: View, history: PageHistory): Promise<Fate> {
  const located = await view.findPage(history.pageId);
  const section = located?.section ?? view.catalog.sections.get(history.section.id);
  if (!section) return fateWithoutSection(view, history);
  if (isWithheld(view, section)) return 'withheld';
  if (located || (section.summary?.listedAt ?? 0) <= history.savedAt) return 'stays';
  return section.summary?.pages === 0 ? 'doubtful' : 'gone';
}

async function provesGone(session: Session, { section, pageId }: PageHistory): Promise<boolean> {
  try {
    await session.at(section.location).page(pageId);
    return false;
  } catch (error) {
    if (!isFailure(error)) throw error;
    return isFailure(error, 'not-found', 'locked');
  }
}

/** Whether it is to be erased whole. A page that the user has moved takes its history along instead. */
async function isUnwanted(context: Context, session: Session, history: PageHistory): Promise<boolean> {
  const { runtime, view } = context;
  if (history.savedAt <= cutoffOf(runtime) || runtime.settings.MIRROR_HISTORY_DAYS === 0) return true;
  if (blobsOfHistory(history).length + history.changes.length === 0) return false;
  const fate = await fateOf(view, history);
  if (fate === 'stays' || fate === 'withheld') return fate === 'withheld';
  if (fate === 'doubtful' && !(await provesGone(session, history))) return false;
  const moved = await new History(context).followUserMove(history.pageId);
  return !moved;
}

async function allHistories({ runtime }: Context) {
  const documents = await Array.fromAsync(runtime.documents.list(collectionPath(runtime.settings, 'history')));
  return documents.map(({ id, version, data }) => ({ key: id, version, history: parseStored(historySchema, data) }));
}

export async function eraseHistory(context: Context, session: Session): Promise<void> {
  const { runtime } = context;
  const blobs = await Array.fromAsync(runtime.blobs.list(HISTORY_PREFIX));
  const histories = await allHistories(context);
  for (const { key, version, history } of histories) {
    if (await isUnwanted(context, session, history)) {
      const isErased = await runtime.documents.delete(historyPath(runtime, key), { ifVersion: version });
      if (isErased) await deleteBlobs(runtime, new Set(blobsOfHistory(history)));
      continue;
    }
    const kept = withinLimits(history, cutoffOf(runtime));
    const hasExpired = kept.versions.length + kept.changes.length < history.versions.length + history.changes.length;
    if (hasExpired) await reviseHistory(runtime, history.pageId, (current) => current);
  }

  // What a crash left behind. A young blob may be about to be named.
  const named = new Set(histories.flatMap(({ history }) => blobsOfHistory(history)));
  const strays = blobs.filter(({ name, writtenAt }) => !named.has(name) && Date.now() - writtenAt > HOUR);
  await deleteBlobs(
    runtime,
    strays.map(({ name }) => name),
  );
}
