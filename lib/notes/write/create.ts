import { z } from 'zod';
import { withGraphAt } from '../../mirror/check/check.ts';
import { stampTime } from '../../mirror/store/change.ts';
import type { Section } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { composeFragment, hasMarker, markFragment, pageDocument } from '../../page/write/compose.ts';
import { MINUTE } from '../../platform/clock.ts';
import { identify } from '../read/content.ts';
import { admitPage, locateSection } from '../read/locate.ts';
import { type Names, sectionByName } from '../read/lookup.ts';
import { showsAddition } from './marker.ts';
import { marking } from './marking.ts';
import { once } from './once.ts';

export type Content = Parameters<typeof composeFragment>[0];

/** Each costs a request. */
const CANDIDATES_READ = 4;

/** A title is one line. */
export const cleanTitle = (title: string): string =>
  title
    .toWellFormed()
    .replace(/\s*[\p{Cc}\u2028\u2029]+\s*/gu, ' ')
    .trim();

const isBlank = (content: Content) => !Object.values(content).join('').trim();

async function create(view: View, section: Section, title: string, fragment: string) {
  const sameTitle = (page: PageInfo) => tidyName(page.title) === tidyName(title);
  const write = () =>
    once(view, {
      call: ['create', section.id, title, fragment],
      evidence: z.array(z.string()),
      async send(marker, sending) {
        const known = [...((await view.manifest(section.id))?.pages.values() ?? [])];
        await sending(known.filter(sameTitle).map(({ id }) => id));
        return withGraphAt(view, section, (endpoints) =>
          endpoints.createPage(section.id, pageDocument(title, markFragment(fragment, marker))),
        );
      },
      look: ({ marker, sentAt, evidence: known }) =>
        withGraphAt(view, section, async (endpoints) => {
          const newest = await endpoints.pages(section.id, { newest: 100 });
          for (const page of newest
            .filter((each) => sameTitle(each) && !known.includes(each.id))
            .slice(0, CANDIDATES_READ)) {
            const { html } = await endpoints.content(page.id);
            const isNew = stampTime(page.created ?? page.stamp) - view.mirror.graph.clockSkewMs() > sentAt - MINUTE;
            if (hasMarker(html, marker) || (isNew && showsAddition(html, marker, fragment, 0))) return page;
          }
          return undefined;
        }),
    });
  const { alreadySaved, ...info } = await marking(
    view,
    { sectionId: section.id },
    write,
    ({ alreadySaved: _, ...page }) => ({
      pageId: page.id,
      title,
      edit: admitPage(section, { ...page, title }, view.moment()),
    }),
  );
  return {
    created: true,
    ...identify(view, { section, page: { ...info, title, addedAt: 0 } }),
    sectionId: section.id,
    alreadySaved,
  };
}

export async function createPage(view: View, where: string | Names, title: string, content: Content) {
  const fragment = isBlank(content) ? '' : composeFragment(content);
  if (typeof where === 'string') return create(view, await locateSection(view, where), cleanTitle(title), fragment);
  const { section, matchedBy } = await sectionByName(view, where, 'write');
  return { ...(await create(view, section, cleanTitle(title), fragment)), matchedBy };
}
