import { z } from 'zod';
import { isFailure } from '../../platform/errors.ts';
import { errorFields } from '../../platform/log.ts';
import type { Topic } from '../../platform/ports.ts';
import type { Mirrors } from '../check/context.ts';
import { askForSync } from '../check/refresh.ts';
import { renderAhead } from './render-ahead.ts';
import { sweep } from './sweep.ts';
import { sync } from './sync.ts';

/**
 * Checks a message and handles it. It is always acknowledged: what is left to do is in the store, and the next
 * scheduled run finds it there.
 */
const handler =
  <T>(topic: Topic, schema: z.ZodType<T>, handle: (mirror: Mirrors, message: T) => Promise<void>) =>
  async (mirror: Mirrors, message: unknown): Promise<void> => {
    const { log } = mirror.runtime;
    const parsed = schema.safeParse(message);
    if (!parsed.success) return log('message-dropped', { topic, reason: 'malformed' }, 'WARNING');
    await handle(mirror, parsed.data).catch((error: unknown) => {
      const event = topic === 'render-ink' ? 'render-report' : `${topic}-report`;
      log(event, { stalled: true, ...errorFields(error) }, isFailure(error) ? 'WARNING' : 'ERROR');
    });
  };

export const handleSync = handler('sync', z.object({ continued: z.boolean().optional() }), async (mirror, message) => {
  if ((await sync(mirror, message))?.canContinue) await askForSync(mirror.runtime);
});

const sweepMessage = z.object({ includeFrozen: z.boolean().optional(), since: z.number().optional() });

export const handleSweep = handler('sweep', sweepMessage, async (mirror, message) => {
  const report = await sweep(mirror, message);
  if (report?.canContinue) await mirror.runtime.queue.publish('sweep', { ...message, since: report.since });
  else if (report?.remaining.requests) await askForSync(mirror.runtime);
});

export const handleRenderInk = handler('render-ink', z.object({ pageId: z.string().min(1) }), (mirror, { pageId }) =>
  renderAhead(mirror, pageId),
);
