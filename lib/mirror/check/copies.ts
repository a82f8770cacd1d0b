import type { PageContent } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Copy } from '../store/records.ts';
import type { Context } from './context.ts';

/** The stored content; undefined if any of it is missing or out of reach. */
export async function loadCopy({ store }: Context, copy: Copy): Promise<PageContent | undefined> {
  const load = (name: string) => store.content(name).catch(ignoring('store-unavailable'));
  const [html, ink, words] = await Promise.all(
    [copy.html, copy.ink, copy.recognised].map((name) => name && load(name)),
  );
  if (html === undefined || (copy.ink && ink === undefined) || (copy.recognised && !words)) return undefined;
  return words ? { html, ink, recognised: JSON.parse(words) } : { html, ink };
}
