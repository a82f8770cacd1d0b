import { hash, randomBytes } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import {
  InvalidClientError,
  InvalidGrantError,
  InvalidRequestError,
  InvalidScopeError,
  InvalidTargetError,
  UnsupportedGrantTypeError,
} from '@modelcontextprotocol/sdk/server/auth/errors.js';
import type { Request, RequestHandler } from 'express';
import { z } from 'zod';
import { addresses } from '../http/addresses.ts';
import { digest } from '../platform/hash.ts';
import type { Runtime } from '../platform/runtime.ts';
import { accessSigner } from './access.ts';
import { type Clients, GRANT_TYPES } from './clients.ts';
import { type Grant, openGrants } from './grants.ts';
import { codeSigner, namesResource, optionalParameter } from './protocol.ts';
import { knownScopes, type Scope, scopeSchema } from './scopes.ts';
import { defineSigner, sameSecret } from './signing.ts';

const refreshSigner = defineSigner(
  'refresh',
  z.object({ sub: z.string(), client: z.string(), generation: z.number(), scopes: z.array(scopeSchema) }),
);

const credentialsSchema = z.object({ client_id: optionalParameter, client_secret: optionalParameter });
const grantTypeSchema = z.object({ grant_type: z.string(), resource: optionalParameter });
const exchangeSchema = z.object({ code: z.string(), code_verifier: z.string(), redirect_uri: optionalParameter });
const refreshSchema = z.object({ refresh_token: z.string(), scope: optionalParameter });
const revokeSchema = z.object({ token: z.string() });

function parameters<T>(req: Request, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(req.body ?? {});
  if (!error) return data;
  const names = error.issues.map(({ path }) => path[0]);
  throw new InvalidRequestError(`Send these once each, as a form: ${names.join(', ')}.`);
}

/** Basic credentials should be form-encoded first, but many clients, the MCP SDK among them, send them as they are. */
function credentials(req: Request): z.infer<typeof credentialsSchema>[] {
  const basic = req.get('authorization')?.match(/^Basic +(\S+)$/i)?.[1];
  if (!basic) return [parameters(req, credentialsSchema)];
  const pair = Buffer.from(basic, 'base64').toString();
  const [, id = '', secret = ''] = /^([^:]*):(.*)$/.exec(pair) ?? [];
  const decode = (text: string) => percentDecode(text.replaceAll('+', ' '));
  return [
    { client_id: id, client_secret: secret },
    { client_id: decode(id), client_secret: decode(secret) },
  ];
}

/** `/token` and `/revoke`. Both check a signature before they touch the store, so a stranger costs nothing. */
export function tokenEndpoints(runtime: Runtime, clients: Clients): Record<'token' | 'revoke', RequestHandler> {
  const { settings } = runtime;
  const { issuer, resource } = addresses(settings);
  const codes = codeSigner(runtime);
  const accessTokens = accessSigner(runtime);
  const refreshTokens = refreshSigner(runtime);
  const grants = openGrants(runtime);

  /** The digest of the client's id. */
  async function authenticate(req: Request): Promise<string> {
    for (const { client_id = '', client_secret = '' } of credentials(req)) {
      const client = await clients.find(client_id);
      if (client && (!client.secret || sameSecret(client_secret, client.secret))) return digest(client.id);
    }
    throw new InvalidClientError('The client is unknown, or its secret is wrong.');
  }

  async function issue(sub: string, { client, generation, scopes }: Grant, granted: Scope[] = scopes) {
    const scope = granted.join(' ');
    const lifetime = Math.ceil(Math.min(settings.MCP_ACCESS_TOKEN_TTL_SECONDS, settings.MCP_REFRESH_TOKEN_TTL_SECONDS));
    const jti = randomBytes(9).toString('base64url');
    return {
      access_token: await accessTokens.sign({ iss: issuer, aud: resource, sub, client, scope, jti }, lifetime),
      token_type: 'Bearer',
      expires_in: lifetime,
      refresh_token: await refreshTokens.sign({ sub, client, generation, scopes }),
      scope,
    };
  }

  async function exchangeCode(req: Request, client: string) {
    const { code, code_verifier, redirect_uri } = parameters(req, exchangeSchema);
    const claims = await codes.verify(code);
    if (claims?.consent.client !== client)
      throw new InvalidGrantError("The code has expired, or is not this client's.");
    if (redirect_uri !== undefined && digest(redirect_uri) !== claims.redirect) {
      throw new InvalidGrantError('redirect_uri is not the one that the code was sent to.');
    }
    if (!sameSecret(hash('sha256', code_verifier, 'base64url'), claims.challenge)) {
      throw new InvalidGrantError('code_verifier does not match the challenge.');
    }
    const grant = await grants.create(claims.grant, claims.consent);
    if (grant) return issue(claims.grant, grant);
    await grants.revoke(claims.grant, 'code-replayed');
    throw new InvalidGrantError('The code has already been used.');
  }

  async function refresh(req: Request, client: string) {
    const { refresh_token, scope } = parameters(req, refreshSchema);
    const claims = await refreshTokens.verify(refresh_token);
    if (claims?.client !== client)
      throw new InvalidGrantError("The refresh token is invalid, or is not this client's.");
    // A client may repeat what it first asked for, although the owner granted less.
    const asked = knownScopes(scope);
    const granted = claims.scopes.filter((own) => asked.length === 0 || asked.includes(own));
    if (granted.length === 0) throw new InvalidScopeError('The owner did not grant that scope.');
    const grant = await grants.rotate(claims.sub, claims.generation);
    if (!grant) throw new InvalidGrantError('This connection has expired or was revoked. Connect again.');
    return issue(claims.sub, grant, granted);
  }

  return {
    async token(req, res) {
      const request = parameters(req, grantTypeSchema);
      const client = await authenticate(req);
      if (!GRANT_TYPES.includes(request.grant_type)) {
        throw new UnsupportedGrantTypeError(`grant_type must be ${GRANT_TYPES.join(' or ')}.`);
      }
      if (!namesResource(settings, request.resource)) throw new InvalidTargetError('That resource is not served here.');
      const redeem = request.grant_type === 'refresh_token' ? refresh : exchangeCode;
      res.json(await redeem(req, client));
    },

    async revoke(req, res) {
      const { token } = parameters(req, revokeSchema);
      const client = await authenticate(req);
      const claims = (await refreshTokens.verify(token)) ?? (await accessTokens.verify(token));
      if (claims?.client === client) await grants.revoke(claims.sub, 'client');
      res.json({});
    },
  };
}
