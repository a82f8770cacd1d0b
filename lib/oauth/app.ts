// The OAuth authorization server.
// - A client is an app that wants access: a product that we know, a registered one, or one named by an HTTPS id.
// - Consent is the owner's approval on our page, proved by the passphrase. It yields a code, which buys tokens.
// - A grant is the stored record of one approval. Tokens are signed, name their grant, and die with it.
// - A scope is what a grant allows: reading, or also writing.

import { InvalidClientError, OAuthError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { metadataHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/metadata.js';
import { clientRegistrationHandler } from '@modelcontextprotocol/sdk/server/auth/handlers/register.js';
import cors from 'cors';
import express, { type ErrorRequestHandler, type Express, type Router } from 'express';
import { contentSecurityPolicy } from 'helmet';
import { addresses } from '../http/addresses.ts';
import { onlyMethods, readBody, webApp } from '../http/app.ts';
import type { Runtime } from '../platform/runtime.ts';
import { authorization } from './authorize.ts';
import { AUTH_METHODS, GRANT_TYPES, openClients } from './clients.ts';
import { STYLE_SOURCE } from './consent-page.ts';
import { SCOPES } from './scopes.ts';
import { tokenEndpoints } from './token.ts';

const MAX_BODY_BYTES = 64 * 1024;

const metadata = (issuer: string) => ({
  issuer,
  authorization_endpoint: `${issuer}/authorize`,
  token_endpoint: `${issuer}/token`,
  registration_endpoint: `${issuer}/register`,
  revocation_endpoint: `${issuer}/revoke`,
  scopes_supported: [...SCOPES, 'offline_access'],
  response_types_supported: ['code'],
  response_modes_supported: ['query'],
  grant_types_supported: GRANT_TYPES,
  code_challenge_methods_supported: ['S256'],
  token_endpoint_auth_methods_supported: AUTH_METHODS,
  revocation_endpoint_auth_methods_supported: AUTH_METHODS,
  client_id_metadata_document_supported: true,
  authorization_response_iss_parameter_supported: true,
});

// No form-action: Chrome applies it to the redirect that carries the code back to the client.
const pagePolicy = contentSecurityPolicy({
  useDefaults: false,
  directives: { defaultSrc: "'none'", styleSrc: STYLE_SOURCE, baseUri: "'none'", frameAncestors: "'none'" },
});

const oauthErrors: ErrorRequestHandler = (error: unknown, _req, res, next) => {
  if (!(error instanceof OAuthError)) return next(error);
  if (error instanceof InvalidClientError) res.status(401).set('WWW-Authenticate', 'Basic realm="onenote-mcp"');
  else res.status(400);
  res.json(error.toResponseObject());
};

export function oauthRoutes(runtime: Runtime): Router {
  const clients = openClients(runtime);
  const { authorize, consent } = authorization(runtime, clients);
  const { token, revoke } = tokenEndpoints(runtime, clients);
  const form = readBody(express.urlencoded, MAX_BODY_BYTES);
  const register = clientRegistrationHandler({
    clientsStore: clients.registry,
    clientIdGeneration: false,
    rateLimit: false,
  });
  return express
    .Router()
    .use('/.well-known/oauth-authorization-server', metadataHandler(metadata(addresses(runtime.settings).issuer)))
    .all('/authorize', onlyMethods('GET', 'POST'), pagePolicy, form, authorize)
    .all('/consent', onlyMethods('POST'), pagePolicy, form, consent)
    .all('/token', cors(), onlyMethods('POST'), form, token)
    .all('/revoke', cors(), onlyMethods('POST'), form, revoke)
    .use('/register', readBody(express.json, MAX_BODY_BYTES), register)
    .use(oauthErrors);
}

export const oauthApp = (runtime: Runtime): Express => webApp(runtime, oauthRoutes(runtime));
