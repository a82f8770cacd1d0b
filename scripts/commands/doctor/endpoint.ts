import { z } from 'zod';
import { SECOND } from '../../../lib/platform/clock.ts';
import { isLoopback } from '../../../lib/platform/settings.ts';
import { type Report, warn } from './report.ts';

/** Claude gives up on discovery after this long, a cold start included. */
const TIMEOUT_MS = 10 * SECOND;

const resourceMetadata = z.object({ resource: z.string(), authorization_servers: z.tuple([z.url()], z.string()) });
const serverMetadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  code_challenge_methods_supported: z.array(z.string()).default([]),
});

async function request(url: string, init: RequestInit = {}) {
  try {
    const response = await fetch(url, { ...init, redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { url, status: response.status, headers: response.headers, text: await response.text() };
  } catch {
    throw new Error(`${url} did not answer within 10 s. Check the address, and that the server is running.`);
  }
}

type Answer = Awaited<ReturnType<typeof request>>;

function expectStatus({ url, status }: Answer, expected: number): void {
  if (status === expected) return;
  const fix =
    status === 403
      ? "The function is not public: it needs run.invoker for allUsers, which an organisation's policy can block."
      : status >= 500
        ? "The function's log names the cause."
        : 'Use the connector URL that Terraform or `serve` printed.';
  throw new Error(`${url} answered ${status}, not ${expected}. ${fix}`);
}

function documentIn<T>(answer: Answer, schema: z.ZodType<T>): T {
  expectStatus(answer, 200);
  try {
    return schema.parse(JSON.parse(answer.text));
  } catch {
    throw new Error(`${answer.url} is not the discovery document that it should be. Check what serves that address.`);
  }
}

function connectorUrl(typed: string): URL {
  const url = URL.parse(typed.trim());
  if (!url || !(url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url)))) {
    throw new Error('--url takes the connector URL, such as https://NAME.run.app/mcp. Only loopback may be http.');
  }
  return url;
}

async function checkIssuer(issuer: string): Promise<string> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  const oauth = await request(`${origin}/.well-known/oauth-authorization-server${path}`);
  // An outside identity provider may publish OpenID's document alone.
  const answer = oauth.status === 404 ? await request(`${origin}${path}/.well-known/openid-configuration`) : oauth;
  const metadata = documentIn(answer, serverMetadata);
  if (metadata.issuer !== issuer) {
    throw new Error(`It calls itself ${metadata.issuer}, not ${issuer}. Give both functions the same MCP_OAUTH_URL.`);
  }
  if (!metadata.code_challenge_methods_supported.includes('S256')) {
    throw new Error('It does not offer PKCE with S256, which Claude needs. Turn that on at the identity provider.');
  }
  return issuer;
}

/** Follows the path that Claude takes from a pasted URL, with no credentials. */
export async function checkEndpoint(report: Report, typed: string): Promise<void> {
  const { origin, href } = connectorUrl(typed);
  const resource = `${origin}/mcp`;
  const isUp = await report.check('Endpoint', async () => {
    expectStatus(await request(`${origin}/health`), 200);
    return href === resource ? resource : warn(`It is up, but the URL to give Claude is ${resource}`);
  });
  if (!isUp) return;

  let metadataUrl = `${origin}/.well-known/oauth-protected-resource/mcp`;
  await report.check('401 challenge', async () => {
    const answer = await request(resource, {
      method: 'POST',
      headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' }),
    });
    if (answer.status === 200) throw new Error('It answers without a token. Take it offline, and check any proxy.');
    expectStatus(answer, 401);
    const named = /resource_metadata="([^"]+)"/.exec(answer.headers.get('www-authenticate') ?? '')?.[1];
    if (!named) throw new Error('The 401 names no resource_metadata. Check that no proxy drops WWW-Authenticate.');
    if (!named.startsWith(`${origin}/`)) throw new Error(`It points to ${named}. Set MCP_PUBLIC_URL to ${origin}.`);
    metadataUrl = named;
    return 'A request without a token is refused, and told where to get one';
  });

  let issuer = '';
  await report.check('Resource metadata', async () => {
    const metadata = documentIn(await request(metadataUrl), resourceMetadata);
    if (metadata.resource !== resource) {
      throw new Error(`It describes ${metadata.resource}. Give Claude that URL, or set MCP_PUBLIC_URL to ${origin}.`);
    }
    [issuer] = metadata.authorization_servers;
    return metadataUrl;
  });
  if (issuer) await report.check('Authorization server', () => checkIssuer(issuer));
}
