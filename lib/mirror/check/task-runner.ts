import pLimit from 'p-limit';
import type { Session } from '../../page/model/source.ts';
import { type Failure, type FailureKind, ignoring, isFailure } from '../../platform/errors.ts';
import { clamp } from '../../platform/numbers.ts';
import { allOf, type Update } from '../store/draft.ts';
import { pageProblem, sectionProblem } from '../store/problems.ts';
import type { LocatedPage, Section } from '../store/records.ts';
import { listingCost, PAGES_PER_LISTING } from '../store/summary.ts';
import type { Context } from './context.ts';
import { listSection, uploadCopy } from './fetch.ts';
import { fetchPage } from './own-writes.ts';
import { type Task, type Tasks, take, taskKey } from './plan.ts';

const AT_ONCE = 4;
/** This many passing faults in a row are an outage, not a few broken pages. */
const OUTAGE_AFTER = 25;
const OUTAGE_SUSPECTED_AFTER = 3;
const ENDS_WORK: FailureKind[] = ['throttled', 'out-of-budget', 'signed-out', 'store-unavailable'];

interface Limits {
  maxRequests: number;
  /** Whether the budget may be passed to finish a listing. If not, a listing that would pass it is a partial one. */
  elastic: boolean;
  /** Called before each round. False ends the work. */
  proceed?(): Promise<boolean>;
}

/** Does tasks in rounds, and commits each round. It holds no plan: what is left to do is always read from the mirror. */
export class TaskRunner {
  readonly tried = new Set<string>();
  readonly tally = {
    sections: 0,
    sectionsFailed: 0,
    sectionsLocked: 0,
    pagesUpdated: 0,
    pagesSkipped: 0,
    pagesFailed: 0,
    pagesDeleted: 0,
    attachments: 0,
  };
  /** What ended the work early, other than its own budget. */
  failure: Failure | undefined;
  readonly #context: Context;
  readonly #session: Session;
  readonly #limits: Limits;
  #faultsInARow = 0;
  #treeIsDown = false;
  #newInk: string[] = [];

  constructor(context: Context, session: Session, limits: Limits) {
    this.#context = context;
    this.#session = session;
    this.#limits = limits;
  }

  /** A background job whose budget went on the tree still does one task. */
  get requestsLeft(): number {
    return Math.max(
      this.#limits.maxRequests - this.#session.requests,
      this.#limits.elastic && this.tried.size === 0 ? 1 : 0,
    );
  }

  get #hasEnded(): boolean {
    return this.failure !== undefined || this.#context.shutdown.signal.aborted;
  }

  /** The tree alone can be down while pages are not, so the work goes on unless this failure would be every task's. */
  afterTree(failure: Failure | undefined): void {
    this.#treeIsDown = failure?.kind === 'unavailable';
    this.#consider(failure);
  }

  #consider(failure: Failure | undefined): void {
    if (failure?.kind === 'unavailable') this.#faultsInARow++;
    const outage =
      this.#faultsInARow >= (this.#limits.elastic && !this.#treeIsDown ? OUTAGE_AFTER : OUTAGE_SUSPECTED_AFTER);
    if (outage || (failure && ENDS_WORK.includes(failure.kind))) this.failure ??= failure;
  }

  /** Each round takes from the first kind that has work, since its results may add to the kinds before. True when none has. */
  async run(kinds: () => Tasks[]): Promise<boolean> {
    // A crash wastes at most one round's requests, so rounds are only large where requests are plentiful.
    const roundSize = clamp(this.#context.runtime.settings.GRAPH_REQUESTS_PER_MINUTE / 4, 30, 400);
    for (;;) {
      const tasks = await this.#firstWork(kinds(), clamp(Math.ceil(this.requestsLeft / 2), 1, roundSize));
      if (tasks.length === 0) return true;
      if (!(await this.mayGoOn())) return false;
      await this.#round(tasks);
    }
  }

  async mayGoOn(): Promise<boolean> {
    if (this.#hasEnded || this.requestsLeft < 1) return false;
    return (await this.#limits.proceed?.()) ?? true;
  }

  async #firstWork(kinds: Tasks[], count: number): Promise<Task[]> {
    for (const kind of kinds) {
      const tasks = await take(kind, count, this.tried);
      if (tasks.length > 0) return tasks;
    }
    return [];
  }

  async #round(tasks: Task[]): Promise<void> {
    const { view, runtime, budget } = this.#context;
    const listed = tasks.filter((task) => !task.page).map(({ section }) => section.id);
    const before = await Promise.all(listed.map((id) => view.manifest(id)));
    const updates = await pLimit(AT_ONCE).map(tasks, (task) => this.#attempt(task));
    const made = updates.filter((update) => update !== undefined);
    if (made.length > 0) await view.commit(allOf(made));

    for (const [at, id] of listed.entries()) {
      const after = await view.manifest(id);
      for (const pageId of before[at]?.pages.keys() ?? []) if (!after?.pages.has(pageId)) this.tally.pagesDeleted++;
    }
    const newInk = this.#newInk.splice(0);
    // A tool call has no time to spare, and a page that was never rendered is rendered when it is read.
    if (budget.priority !== 'background') return;
    await Promise.all(newInk.map((pageId) => runtime.queue.publish('render-ink', { pageId }))).catch(
      ignoring('store-unavailable'),
    );
  }

  async #attempt(task: Task): Promise<Update | undefined> {
    if (this.#hasEnded || (this.requestsLeft < 1 && !task.page)) return undefined;
    const { section, page } = task;
    const startedAt = this.#context.view.moment();
    this.tried.add(taskKey(task));
    try {
      const update = await (page ? this.#fetch({ section, page }) : this.#list(section));
      this.#faultsInARow = 0;
      return update;
    } catch (error) {
      if (!isFailure(error)) throw error;
      this.#consider(error);
      if (ENDS_WORK.includes(error.kind)) {
        this.tried.delete(taskKey(task));
        return undefined;
      }
      if (error.kind === 'locked' && !page) this.tally.sectionsLocked++;
      else this.tally[page ? 'pagesFailed' : 'sectionsFailed']++;
      const fault = { failure: error, at: startedAt, counts: this.#limits.elastic && !this.#treeIsDown };
      return page ? pageProblem({ section, page }, fault) : sectionProblem(section.id, fault);
    }
  }

  async #list(section: Section): Promise<Update> {
    const partial = listingCost(section) > 1 && !(await this.#canAfford(listingCost(section)));
    const update = await listSection(this.#context, this.#session, section, partial ? PAGES_PER_LISTING : undefined);
    this.tally.sections++;
    return update;
  }

  /** A whole listing that is cut short is wasted, so it only starts when it can finish. */
  async #canAfford(requests: number): Promise<boolean> {
    if (!this.#limits.elastic) return requests <= this.requestsLeft / 2;
    return requests <= (await this.#context.source.quota()).backgroundLeft;
  }

  async #fetch(located: LocatedPage): Promise<Update | undefined> {
    const uploaded = await uploadCopy(this.#context, located, await fetchPage(this.#context, this.#session, located));
    this.tally[uploaded?.differs ? 'pagesUpdated' : 'pagesSkipped']++;
    if (uploaded?.hasNewInk) this.#newInk.push(located.page.id);
    return uploaded?.update;
  }
}
