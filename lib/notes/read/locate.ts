// From what a caller passed as an id to the page or section that it means.
import type { LocatedPage, OpenPage, ReadOptions, Section } from '../../mirror/session.ts';
import type { Call } from '../call.ts';
import { idOfLink, isLink } from './links.ts';
import { isPath, sectionByPath } from './lookup.ts';
import type { Purpose } from './matching.ts';

/** Takes a section's id, or its path. No id holds a slash. */
export async function locateSection(call: Call, idOrPath: string, purpose: Purpose = 'write'): Promise<Section> {
  if (!isPath(idOrPath)) return call.mirror.locateSection(idOrPath);
  return (await sectionByPath(call, idOrPath, purpose)).section;
}

/** Takes a page's id, or a pasted link to it. */
export async function locatePage(call: Call, idOrLink: string): Promise<LocatedPage> {
  const id = isLink(idOrLink) ? await idOfLink(call, idOrLink) : idOrLink;
  return call.mirror.locatePage(id);
}

export async function openPage(call: Call, idOrLink: string, options?: ReadOptions): Promise<OpenPage> {
  return call.mirror.page(await locatePage(call, idOrLink), options);
}
