import { stamp } from '../clock.ts';
import { pageHtml } from '../html/output.ts';
import { GraphError, json, type Reply } from '../http.ts';
import { guid } from '../ids.ts';
import { type Page, type Section, sectionsUnder, servedVersion } from '../model.ts';
import { type Context, find, findPage, type Routes, unlocked } from './context.ts';
import { links } from './entities.ts';
import { describe, list } from './listing.ts';
import { optionsOf } from './odata.ts';

const TOO_MANY_SECTIONS = 55;
const TYPED_PAGE_REPLIES = ['html', 'blank-part', 'empty-ink'] as const;
const EMPTY_INK = `<?xml version="1.0" encoding="utf-8"?>
<inkml:ink xmlns:inkml="http://www.w3.org/2003/InkML">
  <inkml:definitions />
  <inkml:traceGroup />
</inkml:ink>`;

const undetermined = () => new GraphError(500, 19999, 'Something failed.');
const notebooks = ({ account, location }: Context) => account.notebooks.filter((book) => book.location === location);
const sections = (context: Context) => notebooks(context).flatMap(sectionsUnder);

function listedPages({ account: { quirks, clock } }: Context, section: Section) {
  if (quirks.sectionsListEmpty) return [];
  return section.pages.filter(({ hiddenUntil = 0 }) => quirks.hiddenPagesListed || hiddenUntil <= clock.now());
}

/** Every notebook that the user has opened, whoever owns it, with links and no id. */
function recentNotebooks({ account, root }: Context): Reply {
  const value = account.notebooks.map((notebook) => ({
    displayName: notebook.name,
    lastAccessedTime: stamp(notebook.modified),
    links: links(notebook, { root }),
    sourceService: notebook.id.startsWith('1') ? 'OneDriveForBusiness' : 'OneDrive',
  }));
  return json(200, { value });
}

function inkPart(page: Page, { account }: Context): string | undefined {
  const { ink } = servedVersion(page, account.clock.now());
  if (ink) return ink;
  const wanted = account.quirks.typedPageReply;
  const form = wanted === 'varies' ? TYPED_PAGE_REPLIES[Number.parseInt(page.id.slice(2, 6), 16) % 3] : wanted;
  return form === 'html' ? undefined : form === 'blank-part' ? '' : EMPTY_INK;
}

function content(context: Context, id: string): Reply {
  const { account, request } = context;
  const page = findPage(context, id);
  const options = optionsOf(request.url.searchParams);
  const version = servedVersion(page, account.clock.now());
  const html = pageHtml(page, version, account.resourceOrigin ?? account.origin, options.get('includeids') === 'true');
  const ink = options.get('includeinkml') === 'true' ? inkPart(page, context) : undefined;
  if (ink === undefined) return { status: 200, headers: { 'content-type': 'text/html' }, body: html };
  const boundary = guid(`boundary ${id}`);
  const part = (type: string, text: string) =>
    `--${boundary}\r\nContent-Type: ${type}; charset=utf-8\r\n\r\n${text}\r\n`;
  return {
    status: 200,
    headers: { 'content-type': `multipart/mixed; boundary=${boundary}` },
    body: `${part('text/html', html)}${part('application/inkml+xml', ink)}--${boundary}--\r\n`,
  };
}

function resource({ account }: Context, id: string): Reply {
  const found = account.state.resources.get(id);
  if (!found) throw new GraphError(404, 20102, 'There is no such resource.');
  const isReady = account.clock.now() >= (found.emptyUntil ?? 0);
  return { status: 200, headers: { 'content-type': found.type }, body: isReady ? found.bytes : '' };
}

const containerRoutes = (type: 'notebook' | 'sectionGroup'): Routes => ({
  [`GET ${type}s/*/sections`]: (context, id) => list(context, 'section', find(context, type, id).sections),
  [`GET ${type}s/*/sectionGroups`]: (context, id) => list(context, 'sectionGroup', find(context, type, id).groups),
});

export const READS: Routes = {
  ...containerRoutes('notebook'),
  ...containerRoutes('sectionGroup'),
  'GET notebooks/*': (context, id) => {
    if (id === 'getRecentNotebooks(includePersonalNotebooks=true)') return recentNotebooks(context);
    return json(200, describe(context, find(context, 'notebook', id)));
  },
  'GET notebooks': (context) => list(context, 'notebook', notebooks(context)),
  'GET sectionGroups/*': (context, id) => json(200, describe(context, find(context, 'sectionGroup', id))),
  'GET sectionGroups': () => {
    throw undetermined();
  },
  'GET sections': (context) => {
    const filter = optionsOf(context.request.url.searchParams).get('filter');
    if (!filter || /tolower\(\w+\) eq /.test(filter)) throw undetermined();
    return list(context, 'section', sections(context));
  },
  'GET sections/*': (context, id) => json(200, describe(context, find(context, 'section', id))),
  'GET sections/*/pages': (context, id) => {
    const section = unlocked(find(context, 'section', id));
    return list(context, 'page', listedPages(context, section), section);
  },
  'GET pages': (context) => {
    const all = sections(context);
    if (all.length >= TOO_MANY_SECTIONS) throw new GraphError(400, 20266, 'Too many sections: list one at a time.');
    const pages = all.flatMap((section) => (section.locked ? [] : listedPages(context, section)));
    return list(context, 'page', pages);
  },
  'GET pages/*': (context, id) => {
    const page = findPage(context, id);
    const described = describe(context, page);
    const untitled = 'title' in described && context.account.clock.now() < (page.untitledUntil ?? 0);
    return json(200, untitled ? { ...described, title: '' } : described);
  },
  'GET pages/*/content': content,
  'GET resources/*/$value': resource,
  'GET resources/*/content': resource,
  'GET operations/*': (context, id) => json(200, context.copies.poll(id, context.root)),
};
