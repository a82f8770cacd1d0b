import { serveFunction } from '../lib/http/framework.ts';
import { oauthApp } from '../lib/oauth/app.ts';
import { oauthChecks } from '../lib/oauth/settings.ts';
import { openRuntime } from '../lib/platform/open.ts';
import { loadSettings } from '../lib/platform/settings.ts';

const runtime = await openRuntime(loadSettings(process.env, ...oauthChecks));

export const oauth = serveFunction('oauth', runtime, oauthApp(runtime));
