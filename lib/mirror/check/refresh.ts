// Before a query over many sections, a refresh takes in what has changed there. It is a sync of a few requests.
import type { Session } from '../../page/model/source.ts';
import { type Failure, ignoring } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { writtenUntil } from '../store/pending-writes.ts';
import type { Section } from '../store/records.ts';
import { type AreaId, sectionsIn, uncheckedNotebooks } from './area.ts';
import { CHECK_TIME_MS, check, withSource } from './check.ts';
import type { Context } from './context.ts';
import { Plan, type Task, type Tasks, take } from './plan.ts';
import { TaskRunner } from './task-runner.ts';
import { checkGroups, checkTree } from './tree.ts';

const REFRESH_REQUESTS = 12;
const FEW_TASKS = 20;
/** With no mirror to build on, these requests are all that the answer has. */
const OFFLINE_REQUESTS = 40;
/** A folder takes no requests, so only time limits its refresh. */
const FOLDER_TIME_MS = 3 * CHECK_TIME_MS;
/** Below this share of the hour, a refresh spends only on changes. */
const SPARE_SHARE = 0.25;

/** A hint that there is work to go on with. If it is lost, the next scheduled sync finds the work. */
export const askForSync = ({ queue }: Runtime): Promise<void> =>
  queue.publish('sync', { continued: true }).catch(ignoring('store-unavailable'));

class Refresh {
  readonly #context: Context;
  readonly #session: Session;
  readonly #areaId: AreaId;
  readonly #runner: TaskRunner;
  #hasSpareQuota: boolean | undefined;

  constructor(context: Context, session: Session, areaId: AreaId, maxRequests: number) {
    this.#context = context;
    this.#session = session;
    this.#areaId = areaId;
    this.#runner = new TaskRunner(context, session, { maxRequests, elastic: false });
  }

  async run(): Promise<Failure | undefined> {
    const { view, freshSince } = this.#context;
    const runner = this.#runner;
    let treeFailure = await checkTree(this.#context, this.#session, freshSince);
    const leavesFilling = this.#leavesFilling();
    if (!leavesFilling) treeFailure ??= await this.#readGroups(runner.requestsLeft / 3);
    runner.afterTree(treeFailure);
    if (view.offline) {
      await runner.run(() => [this.#plan().unlisted()]);
      return treeFailure ?? runner.failure;
    }

    if (this.#context.source.isFolder) {
      if (!(await runner.run(() => this.#everything()))) await askForSync(this.#context.runtime);
      return treeFailure ?? runner.failure;
    }

    const hasAllChanges = await runner.run(() => this.#plan().changes());
    if (hasAllChanges && !leavesFilling) {
      await this.#withSpareQuota(this.#plan().unlisted());
      if (!runner.failure) treeFailure ??= await this.#readGroups(runner.requestsLeft);
      await runner.run(() => [...this.#plan().changes(), ...this.#plan().retries()]);
      await this.#withSpareQuota(await this.#ifFew(this.#plan().missing()));
      await this.#withSpareQuota(await this.#worthConfirming());
    }
    if (this.#session.requests > 0 && (!hasAllChanges || (await this.#hasBackfill())))
      await askForSync(this.#context.runtime);
    return treeFailure ?? runner.failure;
  }

  /**
   * While sync has many sections to go, a dozen more titles would not change what a query of the whole account finds.
   * Such a query takes in changes only, and leaves the quota to reads and to sync.
   */
  #leavesFilling(): boolean {
    const { view } = this.#context;
    if (this.#areaId || view.offline) return false;
    const hasAnyListing = sectionsIn(view, undefined).some(({ summary }) => summary?.listedAt);
    return hasAnyListing && this.#plan().unlisted().length > FEW_TASKS;
  }

  #plan(isWanted: (section: Section) => boolean = () => true): Plan {
    const sections = sectionsIn(this.#context.view, this.#areaId).filter(isWanted);
    return new Plan(this.#context, sections, this.#runner.tried);
  }

  #everything(): Tasks[] {
    const plan = this.#plan();
    return [...plan.changes(), plan.unlisted(), plan.missing(), ...plan.retries(), plan.unconfirmed()];
  }

  #readGroups(maxNotebooks: number): Promise<Failure | undefined> {
    const notebooks = uncheckedNotebooks(this.#context, this.#areaId).slice(0, maxNotebooks);
    return checkGroups(this.#context, this.#session, notebooks);
  }

  /** All of them, if a few refreshes can finish them and make answers complete. More than that is left to sync. */
  async #ifFew(tasks: Tasks): Promise<Task[]> {
    const taken = await take(tasks, FEW_TASKS + 1, this.#runner.tried);
    return taken.length <= FEW_TASKS ? taken : [];
  }

  async #worthConfirming(): Promise<Task[]> {
    const { view, openedAt } = this.#context;
    const unconfirmed = await this.#ifFew(this.#plan((section) => view.policy(section) !== 'frozen').unconfirmed());
    if (unconfirmed.length <= this.#runner.requestsLeft) return unconfirmed;
    // Under a stamp that has not settled, pages are only confirmed if one refresh fetches them all.
    return unconfirmed.filter(({ section }) => (section.change?.settledAt ?? 0) <= openedAt);
  }

  async #withSpareQuota(tasks: Task[]): Promise<void> {
    if (tasks.length === 0) return;
    if (this.#hasSpareQuota === undefined) {
      const { leftThisHour, perHour } = await this.#context.source.quota();
      this.#hasSpareQuota = leftThisHour > perHour * SPARE_SHARE;
    }
    if (this.#hasSpareQuota) await this.#runner.run(() => [tasks]);
  }

  async #hasBackfill(): Promise<boolean> {
    if (this.#plan().unlisted().length > 0) return true;
    return (await take(this.#plan().missing(), 1, this.#runner.tried)).length > 0;
  }
}

/** Brings the area up to date within a few requests and seconds, and hands the rest to sync. */
export function refresh(context: Context, areaId: AreaId): Promise<Failure | undefined> {
  const { view, budget, freshSince } = context;
  const maxRequests = Math.max(1, (view.offline ? OFFLINE_REQUESTS : REFRESH_REQUESTS) - budget.spent);
  const withinMs = context.source.isFolder ? FOLDER_TIME_MS : CHECK_TIME_MS;
  const lastWriteAt = () => writtenUntil(view.head, (write) => write.finishedAt !== undefined);
  const work = (session: Session) => new Refresh(context, session, areaId, maxRequests).run();
  return check(context, {
    key: `refresh ${areaId ?? ''}`,
    isAnswered: (startedAt) => startedAt >= Math.max(freshSince, lastWriteAt()),
    run: () => withSource(context, work, { withinMs, maxRequests }),
  });
}
