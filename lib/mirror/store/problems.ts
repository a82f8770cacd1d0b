import { DAY, MINUTE } from '../../platform/clock.ts';
import type { Failure } from '../../platform/errors.ts';
import type { Update } from './draft.ts';
import type { LocatedPage, Manifest, Problem } from './records.ts';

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
  const isPassing = kind === 'unavailable' || kind === 'not-found';
  const backoff = count < 3 ? 0 : Math.min(DAY, 15 * MINUTE * 2 ** (count - 3));
  const delay = isPassing ? backoff : DAY;
  return { kind, message, at, count, retryAt: at + delay };
}

/** What the user has put behind a password leaves the mirror at once, titles included. */
function lockSection(manifest: Manifest, fault: Fault): void {
  manifest.pages.clear();
  manifest.listedAt = undefined;
  manifest.listedUnder = undefined;
  manifest.unlocatedEdit = undefined;
  manifest.file = undefined;
  manifest.problem = nextProblem(manifest.problem, fault);
}

export function sectionProblem(sectionId: string, fault: Fault): Update {
  return async (draft) => {
    const manifest = await draft.manifest(sectionId);
    if (!manifest || (manifest.listedAt ?? 0) >= fault.at) return;
    if (fault.failure.kind === 'locked') lockSection(manifest, fault);
    else manifest.problem = nextProblem(manifest.problem, fault);
  };
}

/** A page that OneNote says it does not have loses its copy at once. The next listing decides whether it is gone. */
export function pageProblem(located: LocatedPage, fault: Fault): Update {
  if (fault.failure.kind === 'locked') return sectionProblem(located.section.id, fault);
  const isGone = fault.failure.kind === 'not-found';
  return (draft) =>
    draft.updatePage(located, (page) => {
      if ((page.copy?.fetchedAt ?? 0) > fault.at) return page;
      if (isGone) draft.voidListing(located.section.id, fault.at);
      const failed = { ...page, problem: nextProblem(page.problem, fault) };
      return isGone ? { ...failed, copy: undefined, extract: undefined } : failed;
    });
}
