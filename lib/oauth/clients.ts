import { randomBytes } from 'node:crypto';
import type { OAuthRegisteredClientsStore } from '@modelcontextprotocol/sdk/server/auth/clients.js';
import { CustomOAuthError, InvalidClientMetadataError } from '@modelcontextprotocol/sdk/server/auth/errors.js';
import { z } from 'zod';
import { SECOND } from '../platform/clock.ts';
import type { Runtime } from '../platform/runtime.ts';
import { isAllowedRedirect, type RedirectRule } from './redirects.ts';
import { defineSigner, deriveSecret } from './signing.ts';

export interface Client {
  id: string;
  name: string;
  /** The client chose its own name, and nobody checked it. */
  unverified?: boolean;
  redirects: RedirectRule[];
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
      (uri) => /^https:\/\/chatgpt\.com\/connector\/oauth\/[\w-]+$/.test(uri),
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
  (uri: string) => /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$)/.test(uri),
];

const MAX_REDIRECT_CHARACTERS = 2000;
const MAX_NAME_LENGTH = 80;

export const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];

/** A registration is signed into the client's id, so that registering stores nothing. */
const registrationSigner = defineSigner(
  'client',
  z.object({ nonce: z.string(), name: z.string(), redirects: z.array(z.string()), confidential: z.boolean() }),
);

/** Control and direction characters could disguise a name on the consent page or in a terminal. */
function displayName(name = ''): string {
  const visible = name.replace(/[\s\p{C}]+/gu, ' ').trim();
  return [...visible].slice(0, MAX_NAME_LENGTH).join('') || 'An unnamed app';
}

export function openClients(runtime: Runtime) {
  const { settings, clock } = runtime;
  const registrations = registrationSigner(runtime);
  const isAllowed = (uri: string) => isAllowedRedirect(settings, uri);
  const secretOf = (nonce: string) => deriveSecret(runtime, `client-secret ${nonce}`).toString('hex');

  function preRegistered(id: string): Client | undefined {
    if (id !== settings.MCP_OAUTH_CLIENT_ID) return undefined;
    const listed = settings.MCP_OAUTH_CLIENT_REDIRECT_URIS;
    const redirects = listed.length > 0 ? listed : USUAL_REDIRECTS;
    return { id, name: displayName(id), redirects, secret: settings.MCP_OAUTH_CLIENT_SECRET };
  }

  /** An id that is the address of a metadata document. We do not fetch it, so it earns what registering would. */
  function namedByUrl(id: string): Client | undefined {
    const url = URL.parse(id);
    if (url?.protocol !== 'https:') return undefined;
    return { id, name: displayName(url.host), unverified: true, redirects: [isAllowed] };
  }

  async function registered(id: string): Promise<Client | undefined> {
    const registration = await registrations.verify(id);
    if (!registration) return undefined;
    // Checked again, as a host may have left the allowlist since.
    const redirects = registration.redirects.filter(isAllowed);
    const secret = registration.confidential ? secretOf(registration.nonce) : undefined;
    return { id, name: registration.name, unverified: true, redirects, secret };
  }

  async function find(id: string): Promise<Client | undefined> {
    const known = KNOWN_CLIENTS.find((client) => client.id === id);
    return preRegistered(id) ?? known ?? namedByUrl(id) ?? registered(id);
  }

  const registry: OAuthRegisteredClientsStore = {
    // The SDK's registration handler never looks a client up.
    getClient: () => undefined,
    async registerClient({ redirect_uris, client_name, token_endpoint_auth_method }) {
      const method = token_endpoint_auth_method ?? 'client_secret_basic';
      if (!AUTH_METHODS.includes(method)) {
        throw new InvalidClientMetadataError(`token_endpoint_auth_method must be one of: ${AUTH_METHODS.join(', ')}.`);
      }
      // Cursor lists a private scheme beside addresses that we allow. The reply says which were kept.
      const redirects = redirect_uris.filter(isAllowed);
      if (redirects.length === 0) {
        throw new CustomOAuthError(
          'invalid_redirect_uri',
          'A redirect URI must be on loopback, or HTTPS on an allowed host. MCP_OAUTH_REDIRECT_HOSTS adds hosts.',
        );
      }
      if (Buffer.byteLength(redirects.join('')) > MAX_REDIRECT_CHARACTERS) {
        throw new InvalidClientMetadataError(`The redirect URIs pass ${MAX_REDIRECT_CHARACTERS} characters in all.`);
      }
      const nonce = randomBytes(9).toString('base64url');
      const name = displayName(client_name);
      const confidential = method !== 'none';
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
