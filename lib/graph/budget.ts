import type { Priority, Reader, Session, Source } from '../page/model/source.ts';
import { SECOND } from '../platform/clock.ts';

/** Some clients give up after a minute. */
export const CALL_TIME_MS = 45 * SECOND;

export interface Limits {
  /** Counted from the call's start. */
  withinMs?: number;
  maxRequests?: number;
}

/** The time that one call has for requests to OneNote, and the count of those that it has made. */
export class RequestBudget {
  readonly priority: Priority;
  readonly startedAt: number;
  spent = 0;

  constructor(priority: Priority, startedAt: number) {
    this.priority = priority;
    this.startedAt = startedAt;
  }

  spend<Endpoints extends Reader, T>(
    source: Source<Endpoints>,
    work: (session: Session<Endpoints>) => Promise<T>,
    { withinMs = CALL_TIME_MS, maxRequests = Infinity }: Limits = {},
  ): Promise<T> {
    const allowance = { priority: this.priority, deadline: this.startedAt + withinMs, maxRequests };
    return source.session(allowance, async (session) => {
      try {
        return await work(session);
      } finally {
        this.spent += session.requests;
      }
    });
  }
}
