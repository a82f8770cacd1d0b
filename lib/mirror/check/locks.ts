// A password moves no stamp, so any request that OneNote refuses for one may be the only news of it.
import { isFailure } from '../../platform/errors.ts';
import { sectionProblem } from '../store/problems.ts';
import type { Context } from './context.ts';

/** Runs requests that concern one section, which leaves the mirror if they show it to be locked. */
export async function noticingLock<T>({ view }: Context, sectionId: string, work: () => Promise<T>): Promise<T> {
  const startedAt = view.moment();
  try {
    return await work();
  } catch (error) {
    if (isFailure(error, 'locked') && view.catalog.sections.has(sectionId))
      await view.commit(sectionProblem(sectionId, { failure: error, at: startedAt }));
    throw error;
  }
}
