// A call runs to its end even if its client gives up. A write that nobody heard the answer to must then be remembered,
// so that a repeat of it is recognised.
import type { RequestId } from '@modelcontextprotocol/server';
import { z } from 'zod';

const cancellationSchema = z.object({
  method: z.literal('notifications/cancelled'),
  params: z.object({ requestId: z.union([z.string(), z.number()]) }),
});

interface Exchange {
  subject: string;
  requestIds: RequestId[];
  departure: AbortController;
}

/** The requests under way, each with a signal that is aborted when its client stops waiting. */
export class Departures {
  readonly #underWay = new Set<Exchange>();

  async during<T>(subject: string, requestIds: RequestId[], work: (departure: AbortController) => Promise<T>) {
    const exchange = { subject, requestIds, departure: new AbortController() };
    this.#underWay.add(exchange);
    try {
      return await work(exchange.departure);
    } finally {
      this.#underWay.delete(exchange);
    }
  }

  /** Any message but a cancellation is ignored. */
  noteCancellation(subject: string, message: unknown): void {
    const requestId = cancellationSchema.safeParse(message).data?.params.requestId;
    if (requestId === undefined) return;
    for (const exchange of this.#underWay) {
      if (exchange.subject === subject && exchange.requestIds.includes(requestId)) exchange.departure.abort();
    }
  }
}
