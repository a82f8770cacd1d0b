// Where a code may be sent. Whoever receives the code receives the access, so this is what tells clients apart.

import { redirectUriMatches } from '@modelcontextprotocol/sdk/server/auth/handlers/authorize.js';
import { isLoopback, type Settings } from '../platform/settings.ts';

/** An exact address, on any port if it is on loopback, or a test that an address must pass. */
export type RedirectRule = string | ((uri: string) => boolean);

const PRODUCT_HOSTS = ['claude.ai', 'claude.com', 'chatgpt.com', 'vscode.dev', 'insiders.vscode.dev', 'www.cursor.com'];

function parseRedirect(uri: string): URL | undefined {
  const url = URL.parse(uri);
  if (!url || url.username || url.password || uri.includes('#')) return undefined;
  const isPrivate = url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url));
  return isPrivate ? url : undefined;
}

/** Whether a client that nobody has verified may use this address. */
export function isAllowedRedirect(settings: Settings, uri: string): boolean {
  const url = parseRedirect(uri);
  if (!url) return false;
  return isLoopback(url) || PRODUCT_HOSTS.includes(url.host) || settings.MCP_OAUTH_REDIRECT_HOSTS.includes(url.host);
}

/** Where to send the answer: the requested address if a rule allows it, or else the client's only address. */
export function chooseRedirect(rules: RedirectRule[], requested: string | undefined): string | undefined {
  const onlyRule = rules.length === 1 ? rules[0] : undefined;
  const uri = requested ?? onlyRule;
  if (typeof uri !== 'string' || !parseRedirect(uri)) return undefined;
  const matches = (rule: RedirectRule) => (typeof rule === 'string' ? redirectUriMatches(uri, rule) : rule(uri));
  return rules.some(matches) ? uri : undefined;
}
