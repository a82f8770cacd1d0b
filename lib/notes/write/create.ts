import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import { addNewPage } from '../../mirror/changes.ts';
import { changeIdOf, type Section } from '../../mirror/session.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { pageDocument } from '../../page/write/document.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { locateSection } from '../read/locate.ts';
import { type Names, sectionByName } from '../read/lookup.ts';
import { type Content, cleanTitle, isBlank } from './content.ts';
import { type Found, findCreated, hasTitle, type NewPage } from './find-created.ts';
import { withGraphAt } from './graph.ts';
import { runWrite } from './pipeline.ts';
import { renamePage } from './rename.ts';
import { recordCreation } from './undo/record.ts';
import { Uploads } from './uploads.ts';

const TITLE_LOST = 'OneNote made the page but dropped its title. Set it with update_page_title in a minute.';

/** Where the page is now. */
const sectionOf = (call: Call, { section }: NewPage, id = section.id): Section =>
  id === section.id ? section : (call.mirror.catalog.sections.get(id) ?? section);

function send(call: Call, wanted: NewPage) {
  const { section, title, fragment } = wanted;
  const landed = (found: Found) => ({
    result: { page: found.page, sectionId: found.section.id },
    change: addNewPage(found.section, found.page),
  });
  const uploads = new Uploads(call);
  let sent = pageDocument(title, fragment);
  return runWrite<string[], { page: PageInfo; sectionId?: string; changeId?: string }>(call, {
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
      return { evidence: namesakes, send: () => create().then((page) => landed({ section, page })) };
    },

    async look(attempt) {
      const found = await findCreated(call, wanted, attempt);
      return typeof found === 'string' ? found : landed(found);
    },

    async followUp({ page, sectionId }, marker) {
      const changeId = changeIdOf(page.id, marker);
      await recordCreation(
        call,
        { section: sectionOf(call, wanted, sectionId), page: { ...page, addedAt: 0 } },
        changeId,
        sent,
      );
      // A page made right after its section can lose its title.
      if (page.title !== '' || title === '') return { page, sectionId, changeId };
      const renamed = await renamePage(call, page.id, title).catch(ignoring());
      return { page: renamed ? { ...page, title } : page, sectionId, changeId };
    },
  });
}

async function create(call: Call, wanted: NewPage) {
  const { title } = wanted;
  const { page, sectionId, changeId, alreadySaved } = await send(call, wanted);
  const section = sectionOf(call, wanted, sectionId);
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
