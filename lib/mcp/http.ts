// The MCP endpoint over HTTP. A request passes the guards (guards.ts), is read (messages.ts), has its grant and scope
// checked here, and is answered by the SDK (answer.ts). There is no session, so any instance can serve any request.

import cors from 'cors';
import express, { type Express, type RequestHandler, type Router } from 'express';
import { z } from 'zod';
import { addresses } from '../http/addresses.ts';
import { onlyMethods, readBody, webApp } from '../http/app.ts';
import type { Notes } from '../notes/notes.ts';
import { openVerifier, type Verifier } from '../oauth/access.ts';
import type { GrantStatus } from '../oauth/grant-status.ts';
import { SCOPES } from '../oauth/scopes.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Tool } from '../tools/catalogue.ts';
import { visibleTools } from './boundary.ts';
import { Departures } from './departures.ts';
import { challenge, checkBearer, checkOrigin, checkRate, METADATA_PATH } from './guards.ts';
import { chargeQuota, type RateLimiter, rateLimiter } from './limits.ts';
import { malformedJson, takeRequests } from './messages.ts';
import { sendReplies } from './replies.ts';
import { createMcpServer } from './server.ts';

const MAX_BODY_BYTES = 4 * 2 ** 20;

const toolCallSchema = z.object({ method: z.literal('tools/call'), params: z.object({ name: z.string() }) });

const scopeOf = (tool: Tool) => (tool.access === 'write' || tool.stores ? 'notes:write' : 'notes:read');

/** While the store is down, only reads go on, and only under a grant that was live. Costly calls spend their quota. */
async function admit(runtime: Runtime, subject: string, grantStatus: GrantStatus, tool: Tool): Promise<void> {
  if (grantStatus === 'was-live' && scopeOf(tool) === 'notes:read') return;
  if (grantStatus !== 'live') {
    throw new Failure(
      'store-unavailable',
      "The server's store is unreachable, so this connection's access cannot be confirmed. Nothing was done. Try again in a minute.",
    );
  }
  if (tool.access === 'write') await chargeQuota(runtime, subject, 'writing');
  else if (tool.costly || tool.stores) await chargeQuota(runtime, subject, 'costly');
}

function endpoint(runtime: Runtime, notes: Notes, limiter: RateLimiter): RequestHandler {
  const { settings, log } = runtime;
  // No grant could run a hidden tool, so asking the owner for a wider one would mislead.
  const tools = visibleTools(runtime);
  const departures = new Departures();

  return async (req, res) => {
    const { holder, traceId } = res.locals;
    const { subject } = holder;
    departures.noteCancellation(subject, req.body);
    const requests = takeRequests(req, res);
    if (!requests) return;
    limiter.charge(subject, requests.length - 1);

    const called = requests.flatMap((request) => toolCallSchema.safeParse(request).data?.params.name ?? []);
    const grantStatus = called.length > 0 ? await holder.grantStatus() : 'unknown';
    if (grantStatus === 'revoked') return challenge(settings, res, 'invalid');
    const denied = tools.find((tool) => called.includes(tool.name) && !holder.scopes.includes(scopeOf(tool)));
    if (denied) {
      log('tool-call', { tool: denied.name, subject, traceId, outcome: 'insufficient_scope' }, 'WARNING');
      return challenge(settings, res, 'scope');
    }

    const requestIds = requests.map((request) => request.id);
    await departures.during(subject, requestIds, (departure) => {
      if (res.closed) departure.abort();
      res.once('close', () => departure.abort());
      const caller = {
        subject,
        traceId,
        left: departure.signal,
        admit: (tool: Tool) => admit(runtime, subject, grantStatus, tool),
      };
      return sendReplies(req, res, requests, () => createMcpServer(runtime, notes, caller));
    });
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
  const oauthIsElsewhere = !settings.AUTH_ISSUER && issuer !== origin;
  for (const path of oauthIsElsewhere ? ['/authorize', '/token', '/register'] : []) {
    router.all(path, (req, res) => {
      const { search } = new URL(req.originalUrl, origin);
      res.redirect(307, `${issuer}${path}${search}`);
    });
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
