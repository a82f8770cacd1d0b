import { randomBytes } from 'node:crypto';
import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import { CustomOAuthError, InvalidClientMetadataError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { redirectUriMatches } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import { z } from 'zod';
import { SECOND } from '../platform/clock.ts';
import type { Runtime } from '../platform/runtime.ts';
import { isLoopback } from '../platform/settings.ts';
import { defineSigner, deriveSecret } from './signing.ts';

export interface Client {
  id: string;
  name: string;
  /** The client chose its own name, and nobody checked it. */
  unverified?: boolean;
  redirects: (string | RegExp)[];
  secret?: string;
}

/** What these clients' metadata documents say. Fetching them fails from cloud addresses, so nothing is fetched. */
const KNOWN_CLIENTS: Client[] = [
  {
    id: 'https://claude.ai/oauth/mcp-oauth-client-metadata',
    name: 'Claude',
    redirects: ['https://claude.ai/api/mcp/auth_callback', 'https://claude.com/api/mcp/auth_callback'],
  },
  {
    id: 'https://claude.ai/oauth/claude-code-client-metadata',
    name: 'Claude Code',
    redirects: ['http://localhost/callback', 'http://127.0.0.1/callback'],
  },
  {
    id: 'https://chatgpt.com/oauth/client.json',
    name: 'ChatGPT',
    redirects: [
      'https://chatgpt.com/connector_platform_oauth_redirect',
      /^https:\/\/chatgpt\.com\/connector\/oauth\/[\w-]+$/,
    ],
  },
  {
    id: 'https://vscode.dev/oauth/client-metadata.json',
    name: 'VS Code',
    redirects: ['http://127.0.0.1/', 'https://vscode.dev/redirect'],
  },
];

/** For the pre-registered client, unless its own are set. A code is of no use without that client's secret. */
const USUAL_REDIRECTS = [
  ...KNOWN_CLIENTS.flatMap((client) => client.redirects),
  /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/,
];

const REDIRECT_HOSTS = ['claude.ai', 'claude.com', 'chatgpt.com', 'vscode.dev', 'insiders.vscode.dev'];
const MAX_REDIRECT_CHARACTERS = 2000;
const MAX_NAME_LENGTH = 80;

export const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

/** A registration is signed into the client's id, so that registering stores nothing. */
const registrationSigner = defineSigner(
  'client',
  z.object({ nonce: z.string(), name: z.string(), redirects: z.array(z.string()), confidential: z.boolean() }),
);

function parseRedirect(uri: string): URL | undefined {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || uri.includes('#')) return undefined;
  return url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)) ? url : undefined;
}

/** Where to send the answer: the requested address if it is the client's own, or else the only one that it has. */
export function redirectFor({ redirects }: Client, requested: string | undefined): string | undefined {
  const uri = requested ?? (redirects.length === 1 ? redirects[0] : undefined);
  if (typeof uri !== 'string' || !parseRedirect(uri)) return undefined;
  return redirects.some((own) => (own instanceof RegExp ? own.test(uri) : redirectUriMatches(uri, own)))
    ? uri
    : undefined;
}

/** Control and direction characters could disguise a name on the consent page or in a terminal. */
const displayName = (name = '') =>
  [...name.replace(/[\s\p{C}]+/gu, ' ').trim()].slice(0, MAX_NAME_LENGTH).join('') || 'An unnamed app';

export function openClients(runtime: Runtime) {
  const { settings, clock } = runtime;
  const registrations = registrationSigner(runtime);
  const hosts = [...REDIRECT_HOSTS, ...settings.MCP_OAUTH_REDIRECT_HOSTS];
  const secretOf = (nonce: string) => deriveSecret(runtime, `client-secret ${nonce}`).toString('hex');

  function isAllowed(uri: string): boolean {
    const url = parseRedirect(uri);
    return url !== undefined && (isLoopback(url) || hosts.includes(url.host));
  }

  async function find(id: string): Promise<Client | undefined> {
    if (id === settings.MCP_OAUTH_CLIENT_ID) {
      const own = settings.MCP_OAUTH_CLIENT_REDIRECT_URIS;
      const redirects = own.length > 0 ? own : USUAL_REDIRECTS;
      return { id, name: displayName(id), redirects, secret: settings.MCP_OAUTH_CLIENT_SECRET };
    }
    const registered = await registrations.verify(id);
    if (!registered) return KNOWN_CLIENTS.find((client) => client.id === id);
    const { name, redirects, confidential, nonce } = registered;
    // Checked again, as a host may have left the allowlist since.
    const allowed = redirects.filter(isAllowed);
    return { id, name, unverified: true, redirects: allowed, secret: confidential ? secretOf(nonce) : undefined };
  }

  const registry: OAuthRegisteredClientsStore = {
    // The SDK's registration handler never looks a client up.
    getClient: () => undefined,
    async registerClient({ redirect_uris: redirects, client_name, token_endpoint_auth_method }) {
      const method = token_endpoint_auth_method ?? 'client_secret_basic';
      if (!AUTH_METHODS.includes(method)) {
        throw new InvalidClientMetadataError(`token_endpoint_auth_method must be one of: ${AUTH_METHODS.join(', ')}.`);
      }
      if (redirects.length === 0 || !redirects.every(isAllowed)) {
        throw new CustomOAuthError(
          'invalid_redirect_uri',
          'Each redirect URI must be on loopback, or HTTPS on an allowed host. MCP_OAUTH_REDIRECT_HOSTS adds hosts.',
        );
      }
      if (Buffer.byteLength(redirects.join('')) > MAX_REDIRECT_CHARACTERS) {
        throw new InvalidClientMetadataError(`The redirect URIs pass ${MAX_REDIRECT_CHARACTERS} characters in all.`);
      }
      const [nonce, name, confidential] = [
        randomBytes(9).toString('base64url'),
        displayName(client_name),
        method !== 'none',
      ];
      return {
        client_id: await registrations.sign({ nonce, name, redirects, confidential }),
        client_id_issued_at: Math.floor(clock.now() / SECOND),
        ...(confidential && { client_secret: secretOf(nonce), client_secret_expires_at: 0 }),
        client_name: name,
        redirect_uris: redirects,
        token_endpoint_auth_method: method,
        grant_types: GRANT_TYPES,
        response_types: ['code'],
      };
    },
  };

  return { find, registry };
}

export type Clients = ReturnType<typeof openClients>;
