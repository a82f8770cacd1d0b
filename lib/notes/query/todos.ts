import { compute } from '../../compute/compute.ts';
import { ignoring } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import type { Hit, Paging } from '../../search/hits.ts';
import { namesTag, type TodoResult } from '../../search/lists.ts';
import type { Call } from '../call.ts';
import { isBin } from '../read/bin.ts';
import { openPage } from '../read/locate.ts';
import { answer, partOf, pathOfHit } from './answer.ts';
import type { Filters } from './filters.ts';

/** With no stored content, each page costs a request. */
const PAGES_READ_LIVE = 20;

interface Todos extends Filters {
  status: 'open' | 'done' | 'all';
  tag?: string | undefined;
}

async function readLive(call: Call, pages: Hit[], { status, tag: typed }: Todos) {
  async function tagsOf(page: Hit) {
    const { html } = await openPage(call, page.id);
    return (await compute.readPage(html)).tags.map((tag) => ({ ...tag, page }));
  }
  const read = await Promise.all(pages.slice(0, PAGES_READ_LIVE).map((page) => tagsOf(page).catch(ignoring())));
  const todos = read
    .flatMap((tags) => tags ?? [])
    .filter(
      ({ tag, checkbox, done }) =>
        (typed ? namesTag(typed, tag) : checkbox) && (status === 'all' || done === (status === 'done')),
    )
    .map(({ checkbox: _, ...todo }) => todo);
  return { todos, unread: pages.length - read.filter(Boolean).length };
}

export async function listTodos(call: Call, request: Todos, { offset, limit }: Paging) {
  const { status, tag } = request;
  // A deleted page's to-dos are nobody's work any more.
  const counts = (sectionId: string) =>
    request.sectionId || !isBin(call.mirror.catalog.sections.get(sectionId)?.name ?? '');
  const { found, about } = await answer<TodoResult>(call, request, {
    fromIndex: (index, sectionIds = [...call.mirror.catalog.sections.keys()]) =>
      index.todos({ status, tag, sectionIds: sectionIds.filter(counts), offset, limit }),
    async fromListings(pages) {
      const { todos, unread } = await readLive(
        call,
        pages.filter((page) => counts(page.sectionId)),
        request,
      );
      const { total, hits } = partOf(todos, { offset, limit });
      const leftOut = unread > 0 && `${counted(unread, 'page')}: at most the newest ${PAGES_READ_LIVE} are read`;
      return { found: { total, todos: hits }, leftOut };
    },
  });
  const todos = found.todos.map(({ page, tag, ...todo }) => ({
    ...todo,
    ...(tag !== 'to-do' && { tag }),
    pageId: page.id,
    pageTitle: page.title,
    path: pathOfHit(call, page),
  }));
  return { about: { ...about, tagsInUse: found.tagsInUse }, total: found.total, todos };
}
