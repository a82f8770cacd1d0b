// From what a caller passed as an id to the page or section that it means.
import type { LocatedPage, OpenPage, ReadOptions, Section } from '../../mirror/session.ts';
import type { Call } from '../call.ts';
import { idOfLink, isLink } from './links.ts';

export const locateSection = (call: Call, id: string): Promise<Section> => call.mirror.locateSection(id);

/** Takes a page's id, or a pasted link to it. */
export async function locatePage(call: Call, idOrLink: string): Promise<LocatedPage> {
  const id = isLink(idOrLink) ? await idOfLink(call, idOrLink) : idOrLink;
  return call.mirror.locatePage(id);
}

export async function openPage(call: Call, idOrLink: string, options?: ReadOptions): Promise<OpenPage> {
  return call.mirror.page(await locatePage(call, idOrLink), options);
}
