// The HTTP stack that the functions share: the Express app around their routes, and how a request is refused.

import { randomBytes } from 'node:crypto';
import express, { type ErrorRequestHandler, type RequestHandler, type Response, type Router } from 'express';
import helmet from 'helmet';
import { z } from 'zod';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { isLoopback } from '../platform/settings.ts';
import { addresses } from './addresses.ts';

declare global {
  namespace Express {
    interface Locals {
      traceId: string;
      subject?: string;
    }
  }
}

/** An error in OAuth's shape, which MCP clients also expect of the guards in front of the endpoint. */
export function refuse(res: Response, status: number, error: string, description: string): void {
  if (!res.headersSent) res.status(status).json({ error, error_description: description });
}

export const onlyMethods =
  (...methods: string[]): RequestHandler =>
  (req, res, next) => {
    if (methods.includes(req.method)) return next();
    refuse(res.set('Allow', methods.join(', ')), 405, 'method_not_allowed', `Use ${methods.join(' or ')}.`);
  };

/** Express's parsers read an oversized body to its end before they complain. This answers as soon as it is known. */
export function readBody(parser: typeof express.json | typeof express.urlencoded, limit: number): RequestHandler {
  const parse = parser({ limit, inflate: false });
  const size = limit >= 2 ** 20 ? `${limit / 2 ** 20} MB` : `${limit / 2 ** 10} KB`;
  return (req, res, next) => {
    const tooLarge = () => refuse(res, 413, 'request_too_large', `The request is too large: the limit is ${size}.`);
    if (Number(req.get('content-length')) > limit) return tooLarge();
    let received = 0;
    req.on('data', (chunk: Buffer) => {
      received += chunk.length;
      if (received > limit) tooLarge();
    });
    parse(req, res, (error: unknown) => {
      if (received <= limit) next(error);
    });
  };
}

/** Logs the route that matched and never the URL, which can carry a token. */
const logRequests =
  ({ log, clock }: Runtime): RequestHandler =>
  (req, res, next) => {
    const startedAt = clock.now();
    const trace = req.get('traceparent') ?? req.get('x-cloud-trace-context');
    res.locals.traceId = trace?.match(/^(?:00-)?([\da-f]{32})\b/)?.[1] ?? randomBytes(16).toString('hex');
    res.on('close', () => {
      const { traceId, subject } = res.locals;
      const route = req.baseUrl || req.route?.path;
      const status = res.headersSent ? res.statusCode : 'abandoned';
      log('request', { method: req.method, route, status, ms: clock.now() - startedAt, subject, traceId });
    });
    next();
  };

/** A web page can point its own host name at 127.0.0.1, but cannot hide that name. */
function checkHost({ settings }: Runtime): RequestHandler {
  const { origin, issuer } = addresses(settings);
  const ours = [new URL(origin), new URL(issuer)];
  const deployed = settings.cloud && !ours.some(isLoopback);
  return (req, res, next) => {
    const url = URL.parse(`http://${req.get('host')}`);
    const isOurs = url && (isLoopback(url) || ours.some((own) => own.hostname === url.hostname));
    if (deployed || isOurs) return next();
    refuse(res, 403, 'forbidden', 'This Host is not allowed. Behind a proxy or tunnel, set MCP_PUBLIC_URL.');
  };
}

const unreadableRequest = z.object({ status: z.number().min(400).max(499) });

/** Express's own handler prints an error's message, which quotes the body or URL that it could not parse. */
export const errorBoundary =
  ({ log }: Runtime): ErrorRequestHandler =>
  (error: unknown, _req, res, _next) => {
    const unreadable = unreadableRequest.safeParse(error).data;
    if (unreadable) return refuse(res, unreadable.status, 'invalid_request', 'The request is malformed.');
    if (isFailure(error, 'forbidden')) return refuse(res, 403, 'access_denied', error.message);
    const { traceId } = res.locals;
    log('request-failed', { traceId, ...errorFields(error) }, 'ERROR');
    if (!isFailure(error)) return refuse(res, 500, 'server_error', `Something went wrong. Trace id: ${traceId}`);
    refuse(res, 503, 'temporarily_unavailable', error.message);
  };

/** What the mcp and oauth functions share: a log line, safe headers, the Host check, `/health` and errors. */
export function webApp(runtime: Runtime, ...routers: Router[]): express.Express {
  const { issuer, resource } = addresses(runtime.settings);
  const headers = helmet({
    contentSecurityPolicy: { useDefaults: false, directives: { defaultSrc: "'none'", frameAncestors: "'none'" } },
    xFrameOptions: { action: 'deny' },
    // Clients open the consent page in a pop-up, and watch it through the opener.
    crossOriginOpenerPolicy: false,
    // Under no-referrer, a browser posts the consent form with `Origin: null`.
    referrerPolicy: { policy: 'same-origin' },
  });
  return (
    express()
      .set('etag', false)
      // A public address means one proxy in front of us, and only the last forwarded address was written by it.
      .set('trust proxy', isLoopback(new URL(issuer)) ? false : 1)
      .use(logRequests(runtime), headers, (_req, res, next) => {
        res.set('Cache-Control', 'no-store');
        next();
      })
      .get('/health', (_req, res) => res.json({ status: 'ok' }))
      .use(checkHost(runtime), ...routers)
      .use((_req, res) => refuse(res, 404, 'not_found', `Nothing is here. The MCP endpoint is ${resource}`))
      .use(errorBoundary(runtime))
  );
}
