import type { PageContent } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { getText } from '../store/blobs.ts';
import type { Copy } from '../store/records.ts';
import type { Context } from './context.ts';

/** The stored content; undefined if any of it is missing or out of reach. */
export async function loadCopy(
  { store, runtime }: Context,
  copy: Copy,
  { skipsCache = false } = {},
): Promise<PageContent | undefined> {
  const read = (name: string) => (skipsCache ? getText(runtime.blobs, name) : store.content(name));
  const load = (name: string) => read(name).catch(ignoring('store-unavailable'));
  const [html, ink, words] = await Promise.all(
    [copy.html, copy.ink, copy.recognised].map((name) => name && load(name)),
  );
  if (html === undefined || (copy.ink && ink === undefined) || (copy.recognised && !words)) return undefined;
  return words ? { html, ink, recognised: JSON.parse(words) } : { html, ink };
}
