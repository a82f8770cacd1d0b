import { Failure } from '../platform/errors.ts';
import type { Settings } from '../platform/settings.ts';

const PUBLIC_GRAPH = 'https://graph.microsoft.com';
const RETIRED_API = 'https://www.onenote.com';

/** The URL, given that the token may be sent there. Behind a proxy, Graph's replies still name its public origin. */
export function onGraph(settings: Settings, address: string | undefined, base?: URL): URL | undefined {
  const url = address === undefined ? null : URL.parse(address, base?.href);
  if (!url || url.username || url.password) return undefined;
  const { origin } = new URL(settings.GRAPH_BASE_URL);
  if (url.origin === origin) return url;
  return url.origin === PUBLIC_GRAPH ? new URL(origin + url.pathname + url.search) : undefined;
}

/** An id as one path segment. Encoding is not enough for those that a server would decode into another route. */
export function segment(id: string): string {
  if (/^\.*$|^\$|[/\\]/.test(id) || id.length > 500 || !id.isWellFormed()) {
    throw new Failure('not-found', 'Not found: that is not a OneNote id. List or search for the item to get its id.');
  }
  return encodeURIComponent(id);
}

export function locationUrl(baseUrl: string, location: string): string {
  const [, kind, id = ''] = /^(users|sites|groups)\/(.*)$/s.exec(location) ?? [];
  if (kind) return `${baseUrl}/${kind}/${segment(id).replace(/%2C|%40/g, decodeURIComponent)}`;
  if (location === 'me') return `${baseUrl}/me`;
  throw new Failure('invalid', 'A location is me, users/ID, sites/ID or groups/ID.');
}

export const locationRoot = (baseUrl: string, location: string): string => `${locationUrl(baseUrl, location)}/onenote`;

/** Where to download what a page's HTML names, which can be any address. `root` is the page's location. */
export function resourceUrl(address: string, root: string): string {
  const url = URL.parse(address);
  const id = /\/resources\/([^/]+)\/(\$value|%24value|content)$/.exec(url?.pathname ?? '')?.[1];
  if (!url || !id)
    throw new Failure('forbidden', 'This image or file is not stored in OneNote, so it was not fetched.');
  if (url.origin === RETIRED_API) return `${root}/resources/${id}/$value`;
  return url.href.replace(/\/siteCollections\//i, '/sites/');
}
