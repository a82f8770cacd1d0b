import cors from 'cors';
import type { RequestHandler, Response } from 'express';
import { addresses } from '../http/addresses.ts';
import { refuse } from '../http/app.ts';
import type { TokenHolder, Verifier } from '../oauth/access.ts';
import { SCOPES } from '../oauth/scopes.ts';
import { isLoopback, type Settings } from '../platform/settings.ts';
import { type RateLimiter, wholeSeconds } from './limits.ts';

declare global {
  namespace Express {
    interface Locals {
      holder: TokenHolder;
    }
  }
}

export const METADATA_PATH = '/.well-known/oauth-protected-resource';

const CLIENT_ORIGINS = ['https://claude.ai', 'https://claude.com', 'https://chatgpt.com', 'https://vscode.dev'];

const REFUSALS = {
  missing: [401, 'unauthorized', 'Send a bearer token in the Authorization header.'],
  invalid: [401, 'invalid_token', 'The token is invalid, expired or revoked.'],
  scope: [
    403,
    'insufficient_scope',
    'This connection was not granted the access that this tool needs. Connect again to grant it.',
  ],
} as const;

/** Refuses with the header from which a client finds the authorization server. */
export function challenge(settings: Settings, res: Response, why: keyof typeof REFUSALS): void {
  const [status, error, description] = REFUSALS[why];
  const metadata = `${addresses(settings).origin}${METADATA_PATH}/mcp`;
  const cause = why === 'missing' ? '' : `error="${error}", error_description="${description}", `;
  res.set('WWW-Authenticate', `Bearer ${cause}resource_metadata="${metadata}", scope="${SCOPES.join(' ')}"`);
  refuse(res, status, error, description);
}

/** Only browsers send an Origin. An allowed one also gets its CORS answer, which a preflight needs without a token. */
export function checkOrigin(settings: Settings): RequestHandler {
  const own = new URL(addresses(settings).origin);
  const allowed = [own.origin, ...CLIENT_ORIGINS, ...settings.MCP_ALLOWED_ORIGINS];
  const answerCors = cors({ origin: true, methods: 'POST', exposedHeaders: ['WWW-Authenticate', 'Retry-After'] });
  return (req, res, next) => {
    const origin = req.get('origin');
    if (origin === undefined) return next();
    const url = URL.parse(origin);
    const bothOnLoopback = url && isLoopback(url) && isLoopback(own);
    if (allowed.includes(origin) || bothOnLoopback) return answerCors(req, res, next);
    refuse(res, 403, 'forbidden', 'This Origin is not allowed. MCP_ALLOWED_ORIGINS adds origins.');
  };
}

export const checkBearer =
  (settings: Settings, verify: Verifier): RequestHandler =>
  async (req, res, next) => {
    const token = req.get('authorization')?.match(/^Bearer +(\S+)$/i)?.[1];
    const holder = token && (await verify(token));
    if (!holder) return challenge(settings, res, token ? 'invalid' : 'missing');
    res.locals.holder = holder;
    res.locals.subject = holder.subject;
    next();
  };

export const checkRate =
  (limiter: RateLimiter): RequestHandler =>
  (_req, res, next) => {
    const { subject } = res.locals.holder;
    const seconds = wholeSeconds(limiter.wait(subject));
    if (seconds > 0) {
      res.set('Retry-After', String(seconds));
      return refuse(res, 429, 'too_many_requests', `Too many requests. Try again in ${seconds} s.`);
    }
    limiter.charge(subject, 1);
    next();
  };
