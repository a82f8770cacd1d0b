import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import { addNewPage } from '../../mirror/changes.ts';
import { changeIdOf, type Section, stampTime } from '../../mirror/session.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { pageDocument } from '../../page/write/document.ts';
import { MINUTE } from '../../platform/clock.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { locateSection } from '../read/locate.ts';
import { type Names, sectionByName } from '../read/lookup.ts';
import type { Attempt } from './attempts.ts';
import { type Content, cleanTitle, isBlank } from './content.ts';
import { withGraphAt } from './graph.ts';
import { showsAddition } from './marker.ts';
import { runWrite } from './pipeline.ts';
import { renamePage } from './rename.ts';
import { recordCreation } from './undo/record.ts';
import { Uploads } from './uploads.ts';

/** Each costs a request. */
const CANDIDATES_READ = 8;
const TITLE_LOST = 'OneNote made the page but dropped its title. Set it with update_page_title in a minute.';

interface NewPage {
  section: Section;
  title: string;
  fragment: string;
}

/** The evidence is the ids of the pages that had the title before. */
type CreateAttempt = Attempt<string[]>;

const hasTitle = (page: PageInfo, title: string) => tidyName(page.title) === tidyName(title);

function isFromAfter(page: PageInfo, { sentAt, skewMs = 0 }: CreateAttempt): boolean {
  return stampTime(page.created ?? page.stamp) > sentAt + skewMs - MINUTE;
}

/** The pages that the attempt may have made, likeliest first. A new page can lose its title, or have been renamed. */
async function candidatesFor(call: Call, { section, title }: NewPage, attempt: CreateAttempt): Promise<PageInfo[]> {
  const newest = await call.mirror.changes.listPages(section, { newest: 100 });
  const unknown = newest.filter((page) => !attempt.evidence.includes(page.id));
  const titled = unknown.filter((page) => hasTitle(page, title));
  const retitled = unknown.filter((page) => !hasTitle(page, title) && isFromAfter(page, attempt));
  const distance = (page: PageInfo) => Math.abs(stampTime(page.created) - attempt.sentAt - (attempt.skewMs ?? 0));
  const nearestFirst = (a: PageInfo, b: PageInfo) => distance(a) - distance(b);
  return [...titled.sort(nearestFirst), ...retitled.sort(nearestFirst)].slice(0, CANDIDATES_READ);
}

async function findCreated(call: Call, wanted: NewPage, attempt: CreateAttempt) {
  let verdict: 'absent' | 'unclear' = 'absent';
  for (const page of await candidatesFor(call, wanted, attempt)) {
    const looksLikeIt = isFromAfter(page, attempt) && (hasTitle(page, wanted.title) || page.title === '');
    const reading = withGraphAt(call, wanted.section, (endpoints) => endpoints.content(page.id));
    const html = (await reading.catch(ignoring('not-found')))?.html;
    if (html === undefined) {
      // A page just made is listed before it can be read.
      if (looksLikeIt) verdict = 'unclear';
      continue;
    }
    if (await compute.hasMarker(html, attempt.marker)) return page;
    if (looksLikeIt && (await showsAddition(html, attempt.marker, wanted.fragment, 0))) return page;
  }
  return verdict;
}

function send(call: Call, wanted: NewPage) {
  const { section, title, fragment } = wanted;
  const landed = (page: PageInfo) => ({ result: { page }, change: addNewPage(section, page) });
  const uploads = new Uploads(call);
  let sent = pageDocument(title, fragment);
  return runWrite<string[], { page: PageInfo; changeId?: string }>(call, {
    identity: ['create', section.id, title, fragment],
    target: { sectionId: section.id },
    evidenceSchema: z.array(z.string()),

    async prepare(marker) {
      const stored = await call.mirror.storedPages(section.id);
      const namesakes = stored.filter((page) => hasTitle(page, title)).map((page) => page.id);
      const marked = pageDocument(title, await compute.markFragment(fragment, marker));
      const { document, parts } = await uploads.forNewPage(marked);
      sent = document;
      const create = () => withGraphAt(call, section, (endpoints) => endpoints.createPage(section.id, document, parts));
      return { evidence: namesakes, send: () => create().then(landed) };
    },

    async look(attempt) {
      const found = await findCreated(call, wanted, attempt);
      return typeof found === 'string' ? found : landed(found);
    },

    async followUp({ page }, marker) {
      const changeId = changeIdOf(page.id, marker);
      await recordCreation(call, { section, page: { ...page, addedAt: 0 } }, changeId, sent);
      // A page made right after its section can lose its title.
      if (page.title !== '' || title === '') return { page, changeId };
      const renamed = await renamePage(call, page.id, title).catch(ignoring());
      return { page: renamed ? { ...page, title } : page, changeId };
    },
  });
}

async function create(call: Call, wanted: NewPage) {
  const { section, title } = wanted;
  const { page, changeId, alreadySaved } = await send(call, wanted);
  const hasItsTitle = page.title !== '' || title === '';
  return {
    created: true,
    ...identify(call, { section, page: { ...page, title: hasItsTitle ? title : '', addedAt: 0 } }),
    sectionId: section.id,
    changeId,
    alreadySaved,
    note: hasItsTitle ? undefined : TITLE_LOST,
  };
}

export async function createPage(call: Call, where: string | Names, writtenTitle: string, content: Content) {
  const title = cleanTitle(writtenTitle);
  const fragment = isBlank(content) ? '' : await compute.composeFragment(content, title);
  if (typeof where === 'string') return create(call, { section: await locateSection(call, where), title, fragment });
  const { section, matchedBy } = await sectionByName(call, where, 'write');
  const created = await create(call, { section, title, fragment });
  return { ...created, matchedBy };
}
