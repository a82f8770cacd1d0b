import type { Priority, Reader, Session, Source } from '../page/model/source.ts';
import { MINUTE, SECOND } from '../platform/clock.ts';

/** Some clients give up after a minute. */
export const CALL_TIME_MS = 45 * SECOND;
const BACKGROUND_TIME_MS = 3 * MINUTE;
/** What a call keeps back from waiting, to act on what it waited for. */
const ACTING_TIME_MS = 8 * SECOND;

export interface Limits {
  /** Counted from the call's start. */
  withinMs?: number;
  maxRequests?: number;
}

/** The time that one call has for requests to OneNote, and the count of those that it has made. */
export class RequestBudget {
  readonly priority: Priority;
  readonly startedAt: number;
  /** Nothing is sent after this. */
  readonly endsAt: number;
  /** No wait for OneNote or for another call goes on after this. */
  readonly waitsUntil: number;
  spent = 0;

  /** A command at a terminal runs `untilDone`, with no time limit. */
  constructor(priority: Priority, startedAt: number, { untilDone = false } = {}) {
    this.priority = priority;
    this.startedAt = startedAt;
    const timeMs = priority === 'background' ? BACKGROUND_TIME_MS : CALL_TIME_MS;
    this.endsAt = untilDone ? Infinity : startedAt + timeMs;
    this.waitsUntil = this.endsAt - ACTING_TIME_MS;
  }

  spend<Endpoints extends Reader, T>(
    source: Source<Endpoints>,
    work: (session: Session<Endpoints>) => Promise<T>,
    { withinMs = this.endsAt - this.startedAt, maxRequests = Infinity }: Limits = {},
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
