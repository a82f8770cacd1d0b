import { DAY } from '../../platform/clock.ts';
import type { Change, PageRecord, Problem, Section } from '../store/records.ts';
import { editCandidates, newestFirst, nextReadAt, stampTime } from '../store/settling.ts';
import type { View } from '../store/view.ts';
import { listingIsDue } from './confirmed.ts';
import type { Context } from './context.ts';

/** Fetch the page, or without one, list the section. */
export interface Task {
  section: Section;
  page?: PageRecord;
}

/** One kind of work, most useful first. It is read lazily, so that only the manifests needed are loaded. */
export type Tasks = Iterable<Task> | AsyncIterable<Task>;

export const taskKey = ({ section, page }: Task): string => page?.id ?? section.id;

const RECENT_MS = 30 * DAY;

/** When the section was last listed, or last refused to be. */
export const lastTriedAt = ({ summary }: Section): number =>
  Math.max(summary?.listedAt ?? 0, summary?.problem?.at ?? 0);

export const longestUnchecked = (sections: Section[]): Section[] =>
  sections.toSorted((a, b) => lastTriedAt(a) - lastTriedAt(b));

const newestSections = (sections: Section[]): Section[] =>
  sections.toSorted((a, b) => stampTime(b.stamp) - stampTime(a.stamp));

export const listings = (sections: Section[]): Task[] => sections.map((section) => ({ section }));

/** What there is to do for some sections, as the mirror stands now. */
export class Plan {
  readonly #view: View;
  readonly #isForCall: boolean;
  readonly #freshSince: number;
  readonly #now: number;
  readonly #tried: ReadonlySet<string>;
  readonly #sections: Section[];
  readonly #mirrored: Section[];

  constructor({ view, budget, freshSince }: Context, sections: Section[], tried: ReadonlySet<string>) {
    this.#view = view;
    this.#isForCall = budget.priority !== 'background';
    this.#freshSince = freshSince;
    this.#now = view.moment();
    this.#tried = tried;
    this.#sections = sections;
    // The pages of a section that cannot be listed would each fail in the same way.
    this.#mirrored = sections.filter(
      (section) => view.policy(section) !== 'unmirrored' && section.summary?.problem?.kind !== 'locked',
    );
  }

  /**
   * Our own writes come first. After them, sync takes the longest waiting, so that a busy section cannot starve a quiet
   * one, while a tool call takes the latest, which its query is likeliest to be about.
   */
  changes(): Tasks[] {
    const inOrder = this.#isForCall ? newestSections : longestUnchecked;
    const changed = inOrder(this.#mirrored.filter(({ summary }) => this.#hasCome(summary?.changeAt)));
    const isChanged = (page: PageRecord) => !page.problem && this.#isOvertaken(page, page.change);
    const written = new Set(this.#view.head.writes.flatMap(({ sectionId, pageId }) => [sectionId, pageId]));
    return [
      this.#pages(
        changed.filter(({ id }) => written.has(id)),
        (page) => written.has(page.id) && isChanged(page),
      ),
      this.#pages(changed, isChanged),
      listings(inOrder(this.#dueSections().filter(({ summary }) => summary?.listedAt && !summary.problem))),
      this.#editCandidates(changed),
    ];
  }

  /** A section's stamp is never older than its pages', so recent pages are found without listing every section. */
  recentBackfill(): Tasks[] {
    const isRecent = (time: number) => time > this.#now - RECENT_MS;
    const sections = this.#mirrored.filter(({ summary }) => isRecent(summary?.newestMissing ?? 0));
    return [
      this.unlisted().filter(({ section }) => !section.stamp || isRecent(stampTime(section.stamp))),
      this.#missing(sections, (page) => isRecent(stampTime(page.stamp))),
    ];
  }

  unlisted(): Task[] {
    return listings(
      newestSections(this.#dueSections().filter(({ summary }) => !summary?.listedAt && !summary?.problem)),
    );
  }

  missing(): Tasks {
    return this.#missing(this.#mirrored, () => true);
  }

  /** To a tool call, a failure that was not an outage's holds for as long as any other check does. */
  retries(): Tasks[] {
    const since = this.#isForCall ? this.#freshSince : Infinity;
    const isOld = (problem: Problem | undefined) =>
      problem !== undefined && (problem.count === 0 || problem.at < since);
    const sections = this.#mirrored.filter(({ summary }) => this.#hasCome(summary?.retryAt));
    return [
      listings(longestUnchecked(this.#dueSections().filter(({ summary }) => isOld(summary?.problem)))),
      this.#pages(sections, ({ problem }) => isOld(problem) && this.#hasCome(problem?.retryAt)),
    ];
  }

  /** Copies from before their section's stamp last moved. */
  unconfirmed(): Tasks {
    const sections = this.#mirrored.filter(({ summary, change }) =>
      this.#hasCome(nextReadAt(summary?.oldestCopyAt ?? Infinity, change)),
    );
    return this.#pages(
      newestSections(sections),
      (page, { change }) => Boolean(page.copy) && !page.problem && this.#isOvertaken(page, change),
    );
  }

  #hasCome(time: number | undefined): boolean {
    return time !== undefined && time <= this.#now;
  }

  #isOvertaken(page: PageRecord, change: Change | undefined): boolean {
    return this.#hasCome(nextReadAt(page.copy?.fetchedAt ?? 0, change));
  }

  #dueSections(): Section[] {
    return this.#sections.filter((section) => listingIsDue(this.#view, section, this.#now));
  }

  #missing(sections: Section[], wanted: (page: PageRecord) => boolean): Tasks {
    const lacking = sections.filter(({ summary }) => summary?.missing);
    lacking.sort((a, b) => (b.summary?.newestMissing ?? 0) - (a.summary?.newestMissing ?? 0));
    return this.#pages(lacking, (page) => !page.copy && !page.problem && wanted(page));
  }

  async *#pages(sections: Section[], wanted: (page: PageRecord, section: Section) => boolean): AsyncIterable<Task> {
    for (const section of sections) {
      const pages = [...((await this.#view.manifest(section.id))?.pages.values() ?? [])];
      for (const page of pages.filter((each) => wanted(each, section)).sort(newestFirst)) yield { section, page };
    }
  }

  /** The edit is usually on the newest page, so each round looks at only half as many again as the rounds before. */
  async *#editCandidates(sections: Section[]): AsyncIterable<Task> {
    for (const section of sections) {
      const manifest = await this.#view.manifest(section.id);
      const candidates = manifest ? editCandidates(manifest) : [];
      const left = candidates.filter(({ page, dueAt }) => !this.#tried.has(page.id) && this.#hasCome(dueAt));
      for (const { page } of left.slice(0, 1 + (candidates.length - left.length) / 2)) yield { section, page };
    }
  }
}

/** Up to `count` tasks not yet tried. */
export async function take(tasks: Tasks, count: number, tried: ReadonlySet<string>): Promise<Task[]> {
  const taken: Task[] = [];
  for await (const task of tasks) {
    if (!tried.has(taskKey(task)) && taken.push(task) >= count) break;
  }
  return taken;
}
