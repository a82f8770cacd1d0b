import { randomUUID } from 'node:crypto';
import type { Edit } from '../../mirror/store/draft.ts';
import { clearSpentMarks, invalidate } from '../../mirror/store/marks.ts';
import type { WriteMark } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import { isFailure } from '../../platform/errors.ts';
import { errorFields } from '../../platform/log.ts';

/** What the mirror should know of a write that landed. */
export interface Effect extends Pick<WriteMark, 'pageId' | 'before' | 'marker' | 'title' | 'formerTitle' | 'movedTo'> {
  edit?: Edit;
}

const put =
  (mark: WriteMark): Edit =>
  (draft) => {
    draft.head.writes = [...draft.head.writes.filter(({ id }) => id !== mark.id), mark];
  };

/**
 * Runs a write between two commits. The first marks what it may change, so that a crash leaves a miss and never a stale
 * answer. The second makes that permanent and records the effect. Each write has a mark of its own.
 */
export async function marking<T>(
  view: View,
  target: Pick<WriteMark, 'sectionId' | 'pageId'>,
  write: () => Promise<T>,
  effectOf: (result: T) => Effect,
): Promise<T> {
  const started: WriteMark = { id: randomUUID(), startedAt: view.moment(), ...target };
  await view.record(put(started), { invalidates: true });
  let effect: Effect = {};
  let untouched = false;
  try {
    const result = await write();
    effect = effectOf(result);
    return result;
  } catch (error) {
    untouched = isFailure(error, 'invalid', 'unsupported', 'too-large');
    throw error;
  } finally {
    const { edit, ...known } = effect;
    const finishedAt = view.moment();
    const finished = { ...started, ...known, finishedAt };
    const finish: Edit = async (draft) => {
      await clearSpentMarks(draft, finishedAt);
      draft.head.writes = draft.head.writes.filter(({ id }) => id !== started.id);
      if (untouched) return;
      put(finished)(draft);
      await edit?.(draft);
      await invalidate(draft, finished);
    };
    // Whatever goes wrong here, the write's own outcome is the answer. The first mark still guards the mirror.
    await view
      .record(finish, { invalidates: true })
      .catch((error: unknown) => view.mirror.runtime.log('mirror-error', errorFields(error), 'ERROR'));
  }
}
