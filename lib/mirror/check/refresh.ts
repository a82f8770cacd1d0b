import type { Session } from '../../page/model/source.ts';
import type { Failure } from '../../platform/errors.ts';
import { askForSync } from '../mirror.ts';
import { writtenUntil } from '../store/marks.ts';
import type { Notebook, Section } from '../store/records.ts';
import type { View } from '../view.ts';
import { CHECK_TIME_MS, check, withGraph } from './check.ts';
import { Plan, type Task, type Tasks, take } from './plan.ts';
import { checkGroups, checkTree, withHiddenSections } from './tree.ts';
import { Worker } from './worker.ts';

const REFRESH_REQUESTS = 12;
const FEW_TASKS = 20;
/** With no mirror to build on, these requests are all that the answer has. */
const OFFLINE_REQUESTS = 40;
/** Below this share of the hour, a refresh spends only on changes. */
const SPARE_SHARE = 0.25;

/** The part of the account that an answer is about. It is worked out again whenever the tree has been read. */
export interface Scope {
  key: string;
  notebooks(): Notebook[];
  sections(): Section[];
}

/** Notebooks in the scope that may hold sections whose stamps we have not seen lately. */
export const uncheckedNotebooks = (view: View, scope: Scope): Notebook[] =>
  withHiddenSections(view, scope.notebooks(), view.floor).filter(
    (notebook) => !notebook.explored || view.mirror.selection.ofNotebook(notebook) !== 'frozen',
  );

/** All of them, if a few refreshes can finish them and make answers complete. More than that is left to sync. */
async function ifFew(tasks: Tasks, worker: Worker): Promise<Task[]> {
  const taken = await take(tasks, FEW_TASKS + 1, worker.tried);
  return taken.length <= FEW_TASKS ? taken : [];
}

async function catchUp(view: View, api: Session, scope: Scope, budget: number): Promise<Failure | undefined> {
  const worker = new Worker(view, api, { budget, elastic: false });
  const readGroups = (share: number) =>
    checkGroups(view, api, uncheckedNotebooks(view, scope).slice(0, worker.room * share));
  let treeFailure = (await checkTree(view, api, view.floor)) ?? (await readGroups(1 / 3));
  worker.afterTree(treeFailure);

  const plan = (sections = scope.sections()) => new Plan(view, sections, worker.tried);
  let hasSpare: boolean | undefined;
  const withSpareQuota = async (tasks: Task[]) => {
    if (tasks.length === 0) return;
    hasSpare ??= await view.mirror.graph
      .quota()
      .then(({ leftThisHour, perHour }) => leftThisHour > perHour * SPARE_SHARE);
    if (hasSpare || view.offline) await worker.run(() => [tasks]);
  };
  const finished = view.offline || (await worker.run(() => plan().changes()));
  if (finished) await withSpareQuota(plan().unlisted());
  if (finished && !view.offline) {
    if (!worker.failure) treeFailure ??= await readGroups(1);
    await worker.run(() => [...plan().changes(), ...plan().retries()]);
    await withSpareQuota(await ifFew(plan().missing(), worker));
    const watched = scope.sections().filter((section) => view.policy(section) !== 'frozen');
    const unconfirmed = await ifFew(plan(watched).unconfirmed(), worker);
    // Under a young stamp, pages are only confirmed if one refresh fetches them all.
    const lasts = ({ section }: Task) => (section.change?.settledAt ?? 0) <= view.openedAt;
    await withSpareQuota(unconfirmed.length <= worker.room ? unconfirmed : unconfirmed.filter(lasts));
  }
  if (api.requests > 0 && !view.offline) {
    const backlog = plan().unlisted().length + (await take(plan().missing(), 1, worker.tried)).length;
    if (!finished || backlog > 0) await askForSync(view.mirror);
  }
  return treeFailure ?? worker.failure;
}

/** Brings the scope up to date within a few requests and seconds, and hands the rest to sync. */
export function refresh(view: View, scope: Scope): Promise<Failure | undefined> {
  const maxRequests = Math.max(1, (view.offline ? OFFLINE_REQUESTS : REFRESH_REQUESTS) - view.requests);
  return check(view, {
    key: `refresh ${scope.key}`,
    isSettled: (startedAt) =>
      startedAt >=
      Math.max(
        view.floor,
        writtenUntil(view.head, (mark) => mark.finishedAt !== undefined),
      ),
    run: () =>
      withGraph(view, (api) => catchUp(view, api, scope, maxRequests), { withinMs: CHECK_TIME_MS, maxRequests }),
  });
}
