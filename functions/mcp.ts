import { serveFunction } from '../lib/http/framework.ts';
import { mcpApp } from '../lib/mcp/http.ts';
import { openNotes } from '../lib/notes/notes.ts';
import { mcpChecks } from '../lib/oauth/settings.ts';
import { openRuntime } from '../lib/platform/open.ts';
import { loadSettings, requiredInCloud } from '../lib/platform/settings.ts';

const runtime = await openRuntime(loadSettings(process.env, ...mcpChecks, requiredInCloud('MIRROR_BUCKET')));

export const mcp = serveFunction('mcp', runtime, mcpApp(runtime, openNotes(runtime)));
