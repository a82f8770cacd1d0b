import { leastCurrent } from '../../mirror/session.ts';
import { ignoring } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import type { IndexedPage, Paging } from '../../search/index.ts';
import type { Call } from '../call.ts';
import { openPage } from '../read/locate.ts';
import { answer, ifAny, pathOfHit } from './answer.ts';
import { todoGaps } from './coverage.ts';
import type { Filters } from './filters.ts';

/** With no stored content, each page costs a request. */
const PAGES_READ_LIVE = 20;

interface Todos extends Filters {
  status?: 'open' | 'done' | 'all' | undefined;
  tag?: string | undefined;
  query?: string | undefined;
  pageId?: string | undefined;
}

async function readLive(call: Call, pages: IndexedPage[]) {
  const html = new Map<string, string>();
  async function read({ id }: IndexedPage) {
    html.set(id, (await openPage(call, id)).html);
  }
  await Promise.all(pages.slice(0, PAGES_READ_LIVE).map((page) => read(page).catch(ignoring())));
  const unread = pages.length - html.size;
  const leftOut = `${counted(unread, 'page')}: at most the newest ${PAGES_READ_LIVE} are read`;
  return { html, leftOut: unread > 0 ? leftOut : undefined };
}

export async function listTodos(call: Call, request: Todos, { offset, limit }: Paging) {
  const { status = 'open', tag, query } = request;
  const only = request.pageId ? await openPage(call, request.pageId) : undefined;
  const filters = only ? { ...request, path: undefined, sectionId: only.section.id } : request;
  const { found, about } = await answer(call, filters, {
    ask: (index, filter) => index.todos({ ...filter, status, tag, query, offset, limit }),
    pageId: only?.page.id,
    // A deleted page's to-dos are nobody's work any more.
    skipsBin: true,
    gaps: todoGaps,
    withoutContent: async (pages) => (only ? { html: new Map([[only.page.id, only.html]]) } : readLive(call, pages)),
  });
  const todos = found.todos.map(({ text, done, heading, context, tag, transcribed, page }) => ({
    text,
    done,
    heading,
    context,
    tag: tag === 'to-do' ? undefined : tag,
    modelTranscribed: transcribed ? page.transcript : undefined,
    fromSectionFile: page.fromSectionFile,
    pageId: page.id,
    pageTitle: page.title,
    path: pathOfHit(call, page),
    createdDateTime: page.createdDateTime,
  }));
  const hasHandwritten = found.todos.some(({ transcribed }) => transcribed);
  const note = hasHandwritten
    ? 'A modelTranscribed to-do is handwriting, which cannot be ticked from here.'
    : undefined;
  const { tagsInUse, corrected } = found;
  const freshness = leastCurrent(about, only?.freshness);
  return { about: { ...about, ...freshness, tagsInUse, corrected: ifAny(corrected), note }, total: found.total, todos };
}
