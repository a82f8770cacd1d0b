import type { Request, RequestHandler, Response } from 'express';
import { z } from 'zod';
import { addresses } from '../http/addresses.ts';
import { SECOND } from '../platform/clock.ts';
import { digest } from '../platform/hash.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Clients } from './clients.ts';
import { consentPage, errorPage } from './consent-page.ts';
import { newGrantId } from './grants.ts';
import { MAX_PAUSE, passphraseCheck } from './passphrase-check.ts';
import { codeSigner, namesResource, optionalParameter } from './protocol.ts';
import { chooseRedirect } from './redirects.ts';
import { knownScopes, SCOPES, type Scope } from './scopes.ts';
import { defineSigner } from './signing.ts';

const FORM_LIFETIME_SECONDS = 30 * 60;

/** An authorization request that waits for the owner's answer. It travels in the consent form. */
const pendingRequestSchema = z.object({
  client: z.object({ digest: z.string(), name: z.string(), unverified: z.boolean().optional() }),
  redirect: z.string(),
  state: z.string().optional(),
  challenge: z.string(),
  asksToWrite: z.boolean(),
});
const formSigner = defineSigner('consent-form', pendingRequestSchema);

const targetSchema = z.object({
  client_id: z.string(),
  redirect_uri: optionalParameter,
  state: optionalParameter,
});

const requestSchema = z.object({
  response_type: z.string(),
  code_challenge: z.string().regex(/^[\w-]{43}$/),
  code_challenge_method: z.literal('S256'),
  scope: optionalParameter,
  resource: optionalParameter,
});

const answerSchema = z.object({
  request: z.string(),
  passphrase: z.string().default(''),
  access: z.enum(['read', 'write']).optional(),
  decision: z.enum(['approve', 'deny']).optional(),
});

const showError = (res: Response, status: number, problem: string) => void res.status(status).send(errorPage(problem));

/** `/authorize` shows the consent page, and `/consent` takes the owner's answer. Neither touches the store. */
export function authorization(runtime: Runtime, clients: Clients): Record<'authorize' | 'consent', RequestHandler> {
  const { settings, log } = runtime;
  const { issuer } = addresses(settings);
  const forms = formSigner(runtime);
  const codes = codeSigner(runtime);
  const checkPassphrase = passphraseCheck(runtime);

  function sendBack(res: Response, to: { redirect: string; state?: string }, answer: Record<string, string>) {
    const url = new URL(to.redirect);
    for (const [name, value] of Object.entries({ ...answer, state: to.state, iss: issuer })) {
      if (value !== undefined) url.searchParams.set(name, value);
    }
    res.redirect(res.req.method === 'POST' ? 303 : 302, url.href);
  }

  function isFromAnotherSite(req: Request): boolean {
    const origin = req.get('origin');
    if (req.get('sec-fetch-site') === 'cross-site') return true;
    return origin !== undefined && origin !== issuer && URL.parse(origin)?.host !== req.get('host');
  }

  return {
    async authorize(req, res) {
      const parameters: unknown = req.method === 'POST' ? req.body : req.query;
      const target = targetSchema.safeParse(parameters).data;
      const client = target && (await clients.find(target.client_id));
      if (!client) {
        return showError(
          res,
          400,
          'This server does not know the app that sent you here. Remove the connection in that app, and add it again.',
        );
      }
      const redirect = chooseRedirect(client.redirects, target.redirect_uri);
      if (!redirect)
        return showError(
          res,
          400,
          'The app asked to send you to an address (redirect_uri) that is not allowed for it. MCP_OAUTH_REDIRECT_HOSTS adds hosts.',
        );

      const to = { redirect, state: target.state };
      const fail = (error: string, error_description: string) => sendBack(res, to, { error, error_description });
      const request = requestSchema.safeParse(parameters).data;
      if (!request) return fail('invalid_request', 'Send response_type and an S256 code_challenge, each once.');
      if (request.response_type !== 'code') return fail('unsupported_response_type', 'response_type must be code.');
      if (!namesResource(settings, request.resource))
        return fail('invalid_target', 'That resource is not served here.');

      const asked = knownScopes(request.scope);
      const pending = {
        ...to,
        client: { digest: digest(client.id), name: client.name, unverified: client.unverified },
        challenge: request.code_challenge,
        asksToWrite: asked.length === 0 || asked.includes('notes:write'),
      };
      const signed = await forms.sign(pending, FORM_LIFETIME_SECONDS);
      res.send(consentPage({ ...pending, readOnly: false, request: signed }));
    },

    async consent(req, res) {
      if (isFromAnotherSite(req)) return showError(res, 403, 'This form was sent from another site.');
      const answer = answerSchema.safeParse(req.body).data;
      const pending = answer && (await forms.verify(answer.request));
      if (!pending)
        return showError(res, 400, 'This page has expired or was altered. Start connecting again from the app.');
      if (answer.decision === 'deny') return sendBack(res, pending, { error: 'access_denied' });

      const readOnly = answer.access === 'read' || !pending.asksToWrite;
      const askAgain = (status: number, problem: string) =>
        void res.status(status).send(consentPage({ ...pending, readOnly, request: answer.request, problem }));
      const verdict = await checkPassphrase({
        passphrase: answer.passphrase,
        address: req.ip ?? '',
        isAbandoned: () => req.socket.destroyed,
      });
      if (verdict === 'busy') {
        res.set('Retry-After', String(MAX_PAUSE / SECOND));
        return askAgain(429, 'Too many attempts at once. Wait a few seconds and try again.');
      }
      if (verdict === 'wrong') {
        log('consent-refused', { traceId: res.locals.traceId }, 'WARNING');
        return askAgain(403, 'That is not the passphrase. Try again.');
      }

      const { client, redirect, challenge } = pending;
      const scopes: Scope[] = readOnly ? ['notes:read'] : SCOPES;
      const grant = newGrantId();
      const consent = { client: client.digest, name: client.name, host: new URL(redirect).host, scopes };
      const code = await codes.sign(
        { grant, consent, redirect: digest(redirect), challenge },
        settings.MCP_CODE_TTL_SECONDS,
      );
      log('consent-granted', { subject: grant, redirectHost: consent.host, scopes, traceId: res.locals.traceId });
      sendBack(res, pending, { code });
    },
  };
}
