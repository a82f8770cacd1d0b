// One account's notes are never shown under another's sign-in: every call and job first asks whose mirror is its own.
import { RequestBudget } from '../../graph/budget.ts';
import type { Graph } from '../../graph/types.ts';
import type { AccountKey } from '../../msal/account.ts';
import type { Source } from '../../page/model/source.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { CHECK_TIME_MS } from '../check/check.ts';
import type { MirrorParts } from '../check/context.ts';
import { allSpaces, chooseSpace } from './registry.ts';
import { runtimeOfSpace, runtimeWithoutStore } from './space.ts';

/** The mirror of one account, and Graph as that account. */
export interface AccountMirror extends MirrorParts {
  graph: Graph;
}

type OpenParts = (runtime: Runtime) => Omit<MirrorParts, 'source'>;

/** Work that began under one account fails rather than go on under the next. */
function boundTo(graph: Graph, accountKey: string): Graph {
  const { sectionFiles } = graph;
  return {
    ...graph,
    session: (allowance, work) => graph.session({ ...allowance, accountKey }, work),
    sectionFiles: sectionFiles && ((allowance) => sectionFiles({ ...allowance, accountKey })),
  };
}

const failingWith = (source: Source, failure: Failure): Source => ({
  ...source,
  session: () => Promise.reject(failure),
});

export class Accounts {
  readonly #runtime: Runtime;
  readonly #graph: Graph;
  readonly #openParts: OpenParts;
  readonly #spaceOfKey = new Map<string, string>();
  readonly #partsOfSpace = new Map<string, ReturnType<OpenParts>>();
  readonly #partsWithoutStore: ReturnType<OpenParts>;
  #whyNoStore = '';

  constructor(runtime: Runtime, graph: Graph, openParts: OpenParts) {
    this.#runtime = runtime;
    this.#graph = graph;
    this.#openParts = openParts;
    this.#partsWithoutStore = openParts(runtimeWithoutStore(runtime, () => this.#whyNoStore));
  }

  /** The signed-in account's mirror. It costs a request only for a sign-in that has to be recognised, once. */
  async current(budget = new RequestBudget('tool', this.#runtime.clock.now())): Promise<AccountMirror> {
    try {
      const key = await this.#graph.accountKey();
      return await (key ? this.#ofKey(key, budget) : this.#signedOut());
    } catch (error) {
      if (!isFailure(error, 'store-unavailable')) throw error;
      return this.#withoutStore(error.message);
    }
  }

  close(): void {
    for (const { index } of this.#partsOfSpace.values()) index.close();
  }

  async #ofKey(key: AccountKey, budget: RequestBudget): Promise<AccountMirror> {
    const graph = boundTo(this.#graph, key.key);
    const known = this.#spaceOfKey.get(key.key);
    if (known !== undefined) return this.#inSpace(known, graph);

    const listNotebooks = async (location: string) => {
      const limits = { withinMs: CHECK_TIME_MS };
      const notebooks = await budget.spend(graph, (session) => session.at(location).notebooks(), limits);
      return notebooks.map(({ id }) => id);
    };
    const { space, failure } = await chooseSpace(this.#runtime, key, listNotebooks);
    if (space === undefined)
      return this.#withoutStore(
        `The mirror stays closed until OneNote shows whose sign-in this is. ${failure?.message}`,
      );
    if (failure) return { ...this.#inSpace(space, graph), source: failingWith(graph, failure) };
    this.#spaceOfKey.set(key.key, space);
    return this.#inSpace(space, graph);
  }

  /** With nobody signed in, a lone mirror can only be the owner's. */
  async #signedOut(): Promise<AccountMirror> {
    const [space, ...others] = await allSpaces(this.#runtime);
    if (space !== undefined && others.length === 0) return this.#inSpace(space, boundTo(this.#graph, 'nobody'));
    return this.#withoutStore('Several accounts have a mirror here, and none is signed in.');
  }

  #inSpace(space: string, graph: Graph): AccountMirror {
    const parts = this.#partsOfSpace.get(space) ?? this.#openParts(runtimeOfSpace(this.#runtime, space));
    this.#partsOfSpace.set(space, parts);
    // Writes made while the account was unknown still have to void what its mirror holds.
    parts.store.unsavedUpdates.push(...this.#partsWithoutStore.store.unsavedUpdates.splice(0));
    return { ...parts, graph, source: graph };
  }

  #withoutStore(cause: string): AccountMirror {
    this.#whyNoStore = cause;
    return { ...this.#partsWithoutStore, graph: this.#graph, source: this.#graph };
  }
}
