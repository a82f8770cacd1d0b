import { FORMAT } from '../platform/documents.ts';
import { ignoring, isFailure } from '../platform/errors.ts';
import { documentPath } from '../platform/paths.ts';
import type { Runtime } from '../platform/runtime.ts';
import { forceRefresh, logAuthFailure } from './refresh.ts';

type KeepAliveResult = { ok: true } | { ok: false; retryable: boolean; message: string };

async function tryRefresh(runtime: Runtime): Promise<KeepAliveResult> {
  try {
    await forceRefresh(runtime);
    return { ok: true };
  } catch (error) {
    logAuthFailure(runtime, error);
    const message = isFailure(error) ? error.message : 'The refresh failed unexpectedly. See the log.';
    return { ok: false, retryable: !isFailure(error, 'signed-out'), message };
  }
}

/** Forces a refresh, so that Microsoft's 90 days start again. `ok` means that the new token is stored. */
export async function keepAlive(runtime: Runtime): Promise<KeepAliveResult> {
  const { settings, documents, clock, log } = runtime;
  if (settings.ONENOTE_ACCESS_TOKEN) return { ok: true };
  const result = await tryRefresh(runtime);
  log('keepalive', { ok: result.ok });
  await documents
    .put(documentPath(settings, 'status', 'keepalive'), { format: FORMAT, at: clock.now(), ...result })
    .catch(ignoring('store-unavailable'));
  return result;
}
