import cors from 'cors';
import express, { type Express, type RequestHandler, type Router } from 'express';
import { z } from 'zod';
import { onlyMethods, readBody, webApp } from '../http/app.ts';
import type { Notes } from '../notes/notes.ts';
import { openVerifier, type Verifier } from '../oauth/access.ts';
import { SCOPES } from '../oauth/scopes.ts';
import { addresses } from '../oauth/settings.ts';
import type { Standing } from '../oauth/standing.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Tool } from '../tools/catalogue.ts';
import { offered } from './boundary.ts';
import { challenge, checkBearer, checkOrigin, checkRate, METADATA_PATH } from './guards.ts';
import { chargeQuota, rateLimiter } from './limits.ts';
import { malformedJson, takeRequests } from './messages.ts';
import { sendReplies } from './replies.ts';
import { createMcpServer } from './server.ts';

const MAX_BODY_BYTES = 4 * 2 ** 20;

const toolCallSchema = z.object({ method: z.literal('tools/call'), params: z.object({ name: z.string() }) });

const scopeOf = (tool: Tool) => (tool.access === 'write' || tool.stores ? 'notes:write' : 'notes:read');

async function admit(runtime: Runtime, subject: string, standing: Standing, tool: Tool): Promise<void> {
  if (standing === 'presumed' && scopeOf(tool) === 'notes:read') return;
  if (standing !== 'live') {
    throw new Failure(
      'store-unavailable',
      "The server's store is unreachable, so this connection's access cannot be confirmed. Nothing was done. Try again in a minute.",
    );
  }
  if (tool.access === 'write') await chargeQuota(runtime, subject, 'writing');
  else if (tool.costly || tool.stores) await chargeQuota(runtime, subject, 'costly');
}

function endpoint(runtime: Runtime, notes: Notes, limiter: ReturnType<typeof rateLimiter>): RequestHandler {
  const { settings, log } = runtime;
  // No grant could run a hidden tool, so asking the owner for a wider one would mislead.
  const tools = offered(runtime);

  return async (req, res) => {
    const { caller, traceId } = res.locals;
    const { subject } = caller;
    const requests = takeRequests(req, res);
    if (!requests) return;
    limiter.charge(subject, requests.length - 1);

    const called = requests.flatMap((request) => toolCallSchema.safeParse(request).data?.params.name ?? []);
    const standing = called.length > 0 ? await caller.standing() : 'unknown';
    if (standing === 'revoked') return challenge(settings, res, 'invalid');
    const denied = tools.find((tool) => called.includes(tool.name) && !caller.scopes.includes(scopeOf(tool)));
    if (denied) {
      log('tool-call', { tool: denied.name, subject, traceId, outcome: 'insufficient_scope' }, 'WARNING');
      return challenge(settings, res, 'scope');
    }

    const newServer = () =>
      createMcpServer(runtime, notes, {
        subject,
        traceId,
        admit: (tool) => admit(runtime, subject, standing, tool),
      });
    await sendReplies(req, res, requests, newServer);
  };
}

export function mcpRoutes(runtime: Runtime, notes: Notes, verify: Verifier): Router {
  const { settings } = runtime;
  const { origin, resource, issuer } = addresses(settings);
  const limiter = rateLimiter(runtime);
  const metadata = {
    resource,
    resource_name: 'OneNote',
    authorization_servers: [settings.AUTH_ISSUER ?? issuer],
    scopes_supported: SCOPES,
    bearer_methods_supported: ['header'],
  };
  const router = express.Router();
  for (const path of [METADATA_PATH, `${METADATA_PATH}/mcp`]) {
    router.all(path, cors(), onlyMethods('GET', 'HEAD'), (_req, res) => res.json(metadata));
  }
  // A client whose discovery failed tries these on our origin. 307 keeps a POST's body.
  for (const path of settings.AUTH_ISSUER || issuer === origin ? [] : ['/authorize', '/token', '/register']) {
    router.all(path, (req, res) => res.redirect(307, `${issuer}${path}${new URL(req.originalUrl, origin).search}`));
  }
  const guards = [checkOrigin(settings), checkBearer(settings, verify), checkRate(limiter), onlyMethods('POST')];
  return router.all(
    '/mcp',
    guards,
    readBody(express.json, MAX_BODY_BYTES),
    malformedJson,
    endpoint(runtime, notes, limiter),
  );
}

export const mcpApp = (runtime: Runtime, notes: Notes): Express =>
  webApp(runtime, mcpRoutes(runtime, notes, openVerifier(runtime)));
