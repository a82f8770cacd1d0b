import { DAY, MINUTE } from '../../platform/clock.ts';
import type { Failure } from '../../platform/errors.ts';
import type { Update } from './draft.ts';
import type { LocatedPage, Problem } from './records.ts';

export interface Fault {
  failure: Failure;
  /** When the request started. */
  at: number;
  /** Whether it counts against the page or section, as it does when sync meets it and the rest of OneNote is up. */
  counts?: boolean;
}

/** A passing fault is tried again by the next runs, then ever more rarely. A lasting one waits for a day or a change. */
function nextProblem(earlier: Problem | undefined, { failure: { kind, message }, at, counts }: Fault): Problem {
  const count = (earlier?.count ?? 0) + (counts ? 1 : 0);
  const passing = kind === 'unavailable' || kind === 'not-found';
  const delay = !passing ? DAY : count < 3 ? 0 : Math.min(DAY, 15 * MINUTE * 2 ** (count - 3));
  return { kind, message, at, count, retryAt: at + delay };
}

export const sectionProblem =
  (sectionId: string, fault: Fault): Update =>
  async (draft) => {
    const manifest = await draft.manifest(sectionId);
    if (manifest && (manifest.listedAt ?? 0) < fault.at) manifest.problem = nextProblem(manifest.problem, fault);
  };

/** A page that OneNote says it does not have loses its copy at once. The next listing decides whether it is gone. */
export const pageProblem =
  ({ section, page: { id } }: LocatedPage, fault: Fault): Update =>
  async (draft) => {
    const manifest = await draft.manifest(section.id);
    const page = manifest?.pages.get(id);
    if (!page || (page.copy?.fetchedAt ?? 0) > fault.at) return;
    const gone = fault.failure.kind === 'not-found';
    manifest?.pages.set(id, { ...page, problem: nextProblem(page.problem, fault), copy: gone ? undefined : page.copy });
    if (gone) draft.voidListing(section.id, fault.at);
  };
