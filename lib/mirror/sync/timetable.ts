// When the next scheduled sync is. Local servers write theirs down, so that any process can tell whether one is coming.
import { z } from 'zod';
import { MINUTE } from '../../platform/clock.ts';
import { readDocument, updateDocument } from '../../platform/documents.ts';
import { documentPath } from '../../platform/paths.ts';
import { hasDied, holderSchema, thisProcess } from '../../platform/processes.ts';
import type { Runtime } from '../../platform/runtime.ts';

/** A server that is later than this has gone, and another process has its id. */
const MAX_LATE_MS = 15 * MINUTE;

const serverSchema = holderSchema.extend({ nextSyncAt: z.number() });
const timetableSchema = z.object({ servers: z.array(serverSchema) });

const pathOf = ({ settings }: Runtime) => documentPath(settings, 'status', 'timetable');

function liveServers({ clock }: Runtime, timetable: z.infer<typeof timetableSchema> | undefined) {
  const servers = timetable?.servers ?? [];
  return servers.filter((server) => server.nextSyncAt > clock.now() - MAX_LATE_MS && !hasDied(server));
}

export async function announceNextSync(runtime: Runtime, nextSyncAt: number): Promise<void> {
  const own = { ...thisProcess(), nextSyncAt };
  await updateDocument(runtime.documents, pathOf(runtime), timetableSchema, (timetable) => {
    const others = liveServers(runtime, timetable).filter(({ host, pid }) => host !== own.host || pid !== own.pid);
    return { servers: [...others, own] };
  });
}

/** When sync will next get something done, given when the quota returns. Undefined if nothing is there to run it. */
export async function nextSyncAt(runtime: Runtime, quotaReturnsAt: number | undefined): Promise<number | undefined> {
  const { settings, clock, documents } = runtime;
  if (settings.cloud) {
    const interval = settings.MIRROR_SYNC_INTERVAL_MINUTES * MINUTE;
    return interval > 0 ? Math.ceil((quotaReturnsAt ?? clock.now()) / interval) * interval : undefined;
  }
  const servers = liveServers(runtime, await readDocument(documents, pathOf(runtime), timetableSchema));
  if (servers.length === 0) return undefined;
  const soonest = Math.min(...servers.map((server) => server.nextSyncAt));
  return quotaReturnsAt ?? Math.max(clock.now(), soonest);
}
