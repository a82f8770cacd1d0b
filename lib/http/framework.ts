import { subscribe } from 'node:diagnostics_channel';
import type { Server } from 'node:http';
import { http } from '@google-cloud/functions-framework';
import type { Express } from 'express';
import type { Runtime } from '../platform/runtime.ts';
import { errorBoundary } from './app.ts';
import { drainer } from './drain.ts';

const isParser = (layer: { name: string }) => /^(json|text|urlencoded|raw)Parser$/.test(layer.name);

/** The framework's Express app, if this server is its server for an HTTP function and still parses bodies. */
function frameworkApp(server: Server): Express | undefined {
  const app = server.listeners('request')[0] as Express | undefined;
  const layers = app?.router?.stack ?? [];
  const route = layers.at(-1)?.route;
  const takesEveryRequest = route?.path === '/{*splat}' && route.stack.some(({ method }) => method === 'get');
  return takesEveryRequest && layers.some(isParser) ? app : undefined;
}

/**
 * Registers an HTTP function. Left alone, the framework buffers up to 1 GB before any guard runs, logs a body that it
 * cannot parse, and on SIGTERM fails the request under way. It has no option for these, and never shows us its
 * server, so we meet the server in Node's diagnostics channel, just before its first request is handled.
 */
export function serveFunction(name: string, runtime: Runtime, app: Express): Express {
  http(name, app);
  subscribe('http.server.request.start', (message) => {
    const { server } = message as { server: Server };
    const framework = frameworkApp(server);
    if (!framework) return;
    framework.router.stack = framework.router.stack.filter((layer) => !isParser(layer));
    framework.use(errorBoundary(runtime));
    const drain = drainer(server);
    for (const signal of ['SIGTERM', 'SIGINT']) {
      process.removeAllListeners(signal).once(signal, () => drain().then(() => process.exit(0)));
    }
  });
  return app;
}
