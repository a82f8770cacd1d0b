import { z } from 'zod';
import { addPage } from '../../mirror/changes.ts';
import { type Section, stampTime } from '../../mirror/session.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { composeFragment, hasMarker, markFragment, pageDocument } from '../../page/write/compose.ts';
import { MINUTE } from '../../platform/clock.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { locateSection } from '../read/locate.ts';
import { type Names, sectionByName } from '../read/lookup.ts';
import { withGraphAt } from './graph.ts';
import { showsAddition } from './marker.ts';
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

async function create(call: Call, section: Section, title: string, fragment: string) {
  const sameTitle = (page: PageInfo) => tidyName(page.title) === tidyName(title);
  const write = () =>
    once(call, {
      call: ['create', section.id, title, fragment],
      evidence: z.array(z.string()),
      async send(marker, sending) {
        const known = await call.mirror.storedPages(section.id);
        await sending(known.filter(sameTitle).map(({ id }) => id));
        return withGraphAt(call, section, (endpoints) =>
          endpoints.createPage(section.id, pageDocument(title, markFragment(fragment, marker))),
        );
      },
      look: ({ marker, sentAt, evidence: known }) =>
        withGraphAt(call, section, async (endpoints) => {
          const newest = await endpoints.pages(section.id, { newest: 100 });
          for (const page of newest
            .filter((each) => sameTitle(each) && !known.includes(each.id))
            .slice(0, CANDIDATES_READ)) {
            const { html } = await endpoints.content(page.id);
            const isNew = stampTime(page.created ?? page.stamp) - call.graph.clockSkewMs() > sentAt - MINUTE;
            if (hasMarker(html, marker) || (isNew && (await showsAddition(html, marker, fragment, 0)))) return page;
          }
          return undefined;
        }),
    });
  const { alreadySaved, ...info } = await call.mirror.changes.around(
    { sectionId: section.id },
    write,
    ({ alreadySaved: _, ...page }) => addPage(section, { ...page, title }),
  );
  return {
    created: true,
    ...identify(call, { section, page: { ...info, title, addedAt: 0 } }),
    sectionId: section.id,
    alreadySaved,
  };
}

export async function createPage(call: Call, where: string | Names, title: string, content: Content) {
  const fragment = isBlank(content) ? '' : composeFragment(content);
  if (typeof where === 'string') return create(call, await locateSection(call, where), cleanTitle(title), fragment);
  const { section, matchedBy } = await sectionByName(call, where, 'write');
  return { ...(await create(call, section, cleanTitle(title), fragment)), matchedBy };
}
