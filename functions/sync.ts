import { openMirror } from '../lib/mirror/mirror.ts';
import { handleSync } from '../lib/mirror/sync/messages.ts';
import { onMessage } from '../lib/platform/gcp/events.ts';
import { openRuntime } from '../lib/platform/open.ts';
import { loadSettings, requiredInCloud } from '../lib/platform/settings.ts';

const mirror = openMirror(await openRuntime(loadSettings(process.env, requiredInCloud('MIRROR_BUCKET'))));

export const sync = onMessage('sync', (message) => handleSync(mirror, message));
