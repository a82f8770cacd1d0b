import { handleSync } from '../lib/mirror/sync/messages.ts';
import { openNotes } from '../lib/notes/notes.ts';
import { onMessage } from '../lib/platform/gcp/events.ts';
import { openRuntime } from '../lib/platform/open.ts';
import { loadSettings, requiredInCloud } from '../lib/platform/settings.ts';

const runtime = await openRuntime(loadSettings(process.env, requiredInCloud('MIRROR_BUCKET')));
const mirror = await openNotes(runtime).mirror();

export const sync = onMessage('sync', (message) => handleSync(mirror, message));
