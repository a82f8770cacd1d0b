import { timestamp } from '../../platform/clock.ts';
import { ignoring, isFailure } from '../../platform/errors.ts';
import { recentStoreLoss } from '../../platform/local/store-loss.ts';
import { bootstrapCommand } from '../../platform/settings.ts';
import type { Call } from '../call.ts';

const when = (time: number | undefined) => (time ? timestamp(time) : undefined);

function outageStatus(error: unknown) {
  if (!isFailure(error, 'store-unavailable')) throw error;
  return { state: 'The store is out of reach, so reads go straight to OneNote.', cause: error.message };
}

/** Reads the files first, so that it can name every one that is refused. */
async function folderStatus({ mirror, runtime }: Call) {
  const { freshness } = await mirror.survey(undefined);
  const storeLost = await recentStoreLoss(runtime).catch(ignoring('store-unavailable'));
  return {
    ...freshness,
    folder: runtime.settings.ONENOTE_FOLDER,
    ...(await mirror.status()),
    storeLost,
    readOnly: true,
  };
}

/** From the store alone: it costs no Graph request. */
export async function status(call: Call) {
  const { mirror, graph, runtime } = call;
  const { settings } = runtime;
  if (settings.ONENOTE_FOLDER) return folderStatus(call);
  const signIn = await graph.signInHealth();
  const [held, quota, storeLost] = await Promise.all([
    mirror.status({ isSignedOut: signIn.state === 'signed-out' }).catch(outageStatus),
    graph.quota(),
    recentStoreLoss(runtime).catch(ignoring('store-unavailable')),
  ]);
  const fix = signIn.state === 'signed-out' ? `The owner must run ${bootstrapCommand(settings)}.` : undefined;
  return {
    ...held,
    storeLost,
    quota: { perHour: quota.perHour, leftThisHour: quota.leftThisHour, throttledUntil: when(quota.throttledUntil) },
    signIn: { state: signIn.state, refreshedAt: when(signIn.refreshedAt), fix },
    readOnly: settings.ONENOTE_READ_ONLY || undefined,
    mirrorReads: settings.MIRROR_READ_ENABLED ? undefined : 'off',
  };
}
