import { z } from 'zod';
import type { Container, GroupNode, NotebookNode, PageInfo } from '../page/model/source.ts';
import { Failure, isFailure } from '../platform/errors.ts';
import { readContent } from './content.ts';
import { bodyWithParts } from './multipart.ts';
import { BATCH, listAll, listByStamp, SKIP_IGNORED } from './paging.ts';
import { type Dialect, NODE, TREE_NAMING_NESTED } from './queries.ts';
import * as replies from './replies.ts';
import type { Session } from './session.ts';
import { EMPTY_FILE, type Endpoints, type Operation } from './types.ts';
import { locationRoot, resourceUrl, segment } from './urls.ts';

/** Without `$expand` the tree costs two requests a notebook, which only a small account can afford. */
const MAX_NOTEBOOKS_WALKED = 10;

const NO_BYTES =
  'OneNote sent no bytes for this picture or file. If it was added in the last two minutes it is not ready yet: try again shortly. Otherwise the file is empty.';

const jsonBody = (value: unknown) => ({ type: 'application/json', data: JSON.stringify(value) });

function destination(location: string): object {
  const [kind, id = ''] = location.split('/');
  const [, siteCollectionId, siteId] = id.split(',');
  if (kind === 'groups') return { groupId: id };
  return kind === 'sites' ? { siteCollectionId, siteId: siteId ?? id } : {};
}

export function endpointsAt(session: Session, baseUrl: string, location: string, dialect: Dialect): Endpoints {
  const root = locationRoot(baseUrl, location);
  const pagePath = (id: string) => `/pages/${segment(id)}`;
  const containerPath = ({ type, id }: Container) => `/${type}s/${segment(id)}`;
  const get = <T>(path: string, schema: z.ZodType<T>) => session.send({ url: root + path, read: replies.json(schema) });
  const batchesOf =
    <T>(item: z.ZodType<T>) =>
    (url: string) =>
      session.send({ url, read: replies.batchOf(item) });
  const list = <T extends { id: string }>(path: string, item: z.ZodType<T>) => listAll(root + path, batchesOf(item));
  const pageBatch = batchesOf(replies.page);
  const create = <T>(path: string, name: string, schema: z.ZodType<T>) =>
    session.send({
      method: 'POST',
      url: root + path,
      body: jsonBody({ displayName: name }),
      read: replies.json(schema),
    });

  async function walkTree(cause: Failure): Promise<NotebookNode[]> {
    const notebooks = await endpoints.notebooks();
    if (notebooks.length > MAX_NOTEBOOKS_WALKED) throw cause;
    const tree = [];
    for (const notebook of notebooks) {
      tree.push({ ...notebook, ...(await endpoints.children({ type: 'notebook', id: notebook.id })) });
    }
    return tree;
  }

  async function allPages(path: string): Promise<PageInfo[]> {
    const byStamp = () => dialect.ask('pagesByStamp', (query) => listByStamp(root + path + query, pageBatch));
    if (dialect.ignoresSkip) return byStamp();
    try {
      return await dialect.ask('pages', (query) => list(path + query, replies.page));
    } catch (error) {
      if (!isFailure(error) || error.code !== SKIP_IGNORED) throw error;
      const pages = await byStamp();
      dialect.ignoresSkip = true;
      return pages;
    }
  }

  /** Follows up on every group whose contents a reply left out. */
  async function withContents(groups: GroupNode[]): Promise<GroupNode[]> {
    const read = (id: string) =>
      dialect.ask('groups', (query) => get(`/sectionGroups/${segment(id)}${query}`, replies.group));
    const completed: GroupNode[] = [];
    for (const group of groups) {
      const whole = group.sections && group.groups ? group : await read(group.id);
      completed.push({ ...whole, sections: whole.sections ?? [], groups: await withContents(whole.groups ?? []) });
    }
    return completed;
  }

  const expandedNotebooks = (query: string) => list(`/notebooks${query}`, replies.expandedNotebook);

  const endpoints: Endpoints = {
    async tree({ nameNested = false } = {}) {
      try {
        return await (nameNested
          ? expandedNotebooks(`?${TREE_NAMING_NESTED}`)
          : dialect.ask('tree', expandedNotebooks));
      } catch (error) {
        // Graph also answers 19999 to queries that it will never take.
        if (isFailure(error) && error.code === '19999') return nameNested ? endpoints.tree() : walkTree(error);
        if (!nameNested || !isFailure(error, 'invalid')) throw error;
        throw new Failure('unsupported', 'Graph does not name nested groups in the tree.', { code: error.code });
      }
    },

    notebooks: () => dialect.ask('notebooks', (query) => list(`/notebooks${query}`, replies.notebook)),

    async recentNotebooks() {
      const url = `${root}/notebooks/getRecentNotebooks(includePersonalNotebooks=true)`;
      const { items } = await batchesOf(replies.recentNotebook)(url);
      return items;
    },

    children: async (parent) => ({
      sections: await list(`${containerPath(parent)}/sections?${NODE}`, replies.section),
      groups: await list(`${containerPath(parent)}/sectionGroups?${NODE}`, replies.group),
    }),

    async groups(notebookId) {
      const path = `/notebooks/${segment(notebookId)}/sectionGroups`;
      return withContents(await dialect.ask('groups', (query) => list(path + query, replies.group)));
    },

    section: (id) =>
      dialect.ask('section', (query) => get(`/sections/${segment(id)}${query}`, replies.sectionWithParent)),

    async pages(sectionId, { newest } = {}) {
      const path = `/sections/${segment(sectionId)}/pages`;
      if (newest === undefined) return allPages(path);
      const { items } = await dialect.ask('newestPages', (query) =>
        pageBatch(`${root}${path}${query}&$top=${Math.min(newest, BATCH)}`),
      );
      return items;
    },

    page: (id) => dialect.ask('page', (query) => get(pagePath(id) + query, replies.pageWithParent)),

    content: async (id) =>
      session.send({ url: `${root}${pagePath(id)}/content?includeIDs=true&includeInkML=true`, read: readContent }),

    async resource(url, { maxBytes }) {
      const { body, headers } = await session.send({ url: resourceUrl(url, root), maxBytes, read: (reply) => reply });
      // A file that was just written has no bytes until it is ready.
      if (body.length === 0) throw new Failure('unavailable', NO_BYTES, { code: EMPTY_FILE });
      return { bytes: body, type: headers['content-type'] ?? 'application/octet-stream' };
    },

    createPage: async (sectionId, text, parts = []) =>
      session.send({
        method: 'POST',
        url: `${root}/sections/${segment(sectionId)}/pages`,
        body: await bodyWithParts('Presentation', { type: 'text/html; charset=utf-8', data: text }, parts),
        read: replies.json(replies.page),
      }),

    patchPage: async (id, commands, parts = []) =>
      session.send({
        method: 'PATCH',
        url: `${root}${pagePath(id)}/content`,
        body: await bodyWithParts('Commands', jsonBody(commands), parts),
        read() {},
      }),

    async startCopy(pageId, sectionId, destinationLocation) {
      const copyThrough = (base: string) =>
        session.send({
          method: 'POST',
          url: `${locationRoot(base, location)}${pagePath(pageId)}/copyToSection`,
          body: jsonBody({ id: sectionId, ...destination(destinationLocation) }),
          read: ({ headers }) => new URL(z.string().parse(headers['operation-location']), base).href,
        });
      const beta = baseUrl.replace(/\/v1\.0$/, '/beta');
      if (dialect.copiesThroughBeta) return copyThrough(beta);
      return copyThrough(baseUrl).catch((error: unknown) => {
        if (!isFailure(error, 'unsupported') || beta === baseUrl) throw error;
        dialect.copiesThroughBeta = true;
        return copyThrough(beta);
      });
    },

    // A poll answers 503 while the copy is running.
    operation: (url) =>
      session.send<Operation>({
        url,
        expectedStatus: 503,
        read: (reply) => (reply.status === 503 ? { status: 'running' } : replies.json(replies.operation)(reply)),
      }),

    deletePage: async (id) => session.send({ method: 'DELETE', url: root + pagePath(id), read() {} }),

    createNotebook: async (name) => ({
      ...(await create('/notebooks', name, replies.notebook)),
      sections: [],
      groups: [],
    }),

    createChild: async (parent, kind, name) => create(`${containerPath(parent)}/${kind}s`, name, replies.section),
  };
  return endpoints;
}
