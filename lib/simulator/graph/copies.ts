import type { Account } from '../account.ts';
import { MINUTE, stamp } from '../clock.ts';
import { GraphError } from '../http.ts';
import { guid } from '../ids.ts';
import { bodyOf, type Page, type Section, servedVersion } from '../model.ts';
import type { Quirks } from '../quirks.ts';

const STALL = 10 * MINUTE;

interface Operation {
  started: number;
  due: number;
  /** The page as it will arrive; undefined when the copy is going to fail. */
  source: Page | undefined;
  sectionId: string;
  status: 'Running' | 'Completed' | 'Failed';
  copyId?: string;
}

function arriving(page: Page, outcome: Quirks['copies']): Page | undefined {
  const body = bodyOf(page);
  const losses = {
    faithful: {},
    'fail-but-land': {},
    'lose-ink': { ink: undefined },
    'lose-images': { body: body.replace(/<(img|object)\b[^>]*>/g, '') },
    'lose-bytes': { body: body.replaceAll('/resources/', '/resources/lost') },
    'lose-text': { body: body.replace(/>[^<]*[^<\s][^<]*</, '><') },
  };
  return outcome === 'stall' || outcome === 'fail' ? undefined : { ...page, ...losses[outcome] };
}

/** Page copies under way. Each takes the page as Graph served it when asked, and lands whether or not anyone polls. */
export class Copies {
  readonly #account: Account;
  readonly #operations = new Map<string, Operation>();
  readonly #running = new Set<Operation>();

  constructor(account: Account) {
    this.#account = account;
  }

  start(page: Page, section: Section): string {
    const { clock, quirks } = this.#account;
    const id = `copypage-${guid(`${page.id} ${this.#operations.size}`)}`;
    const { title, body, ink } = servedVersion(page, clock.now());
    const operation: Operation = {
      started: clock.now(),
      due: clock.now() + (quirks.copies === 'stall' ? STALL : quirks.copyMs),
      source: arriving({ ...page, title, body, ink }, quirks.copies),
      sectionId: section.id,
      status: 'Running',
    };
    this.#operations.set(id, operation);
    this.#running.add(operation);
    return id;
  }

  finishDue(): void {
    for (const operation of this.#running) {
      if (operation.due > this.#account.clock.now()) continue;
      const section = this.#account.state.items.get(operation.sectionId);
      if (operation.source && section?.type === 'section') {
        operation.copyId = this.#land(operation.source, section, operation.due).id;
      }
      if (this.#account.quirks.copies === 'fail-but-land') operation.copyId = undefined;
      operation.status = operation.copyId ? 'Completed' : 'Failed';
      operation.source = undefined;
      this.#running.delete(operation);
    }
  }

  /** Nothing runs between requests, so the copy may have been due for some time. */
  #land(source: Page, section: Section, due: number): Page {
    const { clock, quirks } = this.#account;
    const resourceLagMs = due + quirks.resourceLagMs - clock.now();
    const copy = this.#account.copyPage(source, section, { resourceLagMs });
    copy.hiddenUntil = due + quirks.newPageHiddenMs;
    return copy;
  }

  poll(id: string, root: string): object {
    const isRunning = this.#operations.get(id)?.status === 'Running';
    if (isRunning && this.#account.quirks.runningCopyPollFails) {
      throw new GraphError(503, 'UnknownError', 'The service is unavailable.');
    }
    return this.describe(id, root);
  }

  describe(id: string, root: string): object {
    const operation = this.#operations.get(id);
    if (!operation) throw new GraphError(404, 20102, 'There is no such operation.');
    const { status, started, due, copyId } = operation;
    return {
      id,
      status,
      createdDateTime: stamp(started),
      lastActionDateTime: stamp(status === 'Running' ? started : due),
      resourceLocation: copyId ? `${root}/pages/${copyId}` : null,
      resourceId: copyId && !this.#account.quirks.copyIdOnlyInLocation ? copyId : null,
      error: status === 'Failed' ? { code: '20280', message: 'The copy did not finish.' } : null,
    };
  }
}
