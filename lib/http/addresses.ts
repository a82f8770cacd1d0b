import type { Settings } from '../platform/settings.ts';

interface Addresses {
  /** Where the mcp function is served. */
  origin: string;
  /** The MCP endpoint, which tokens are bound to. */
  resource: string;
  /** Where the oauth function is served. */
  issuer: string;
}

/** Where clients reach us. These come from settings alone, since a request's headers are the caller's to choose. */
export function addresses(settings: Settings): Addresses {
  const origin = settings.MCP_PUBLIC_URL ?? `http://127.0.0.1:${settings.PORT}`;
  return { origin, resource: `${origin}/mcp`, issuer: settings.MCP_OAUTH_URL ?? origin };
}
