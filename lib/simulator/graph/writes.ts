import { z } from 'zod';
import { Importer } from '../html/input.ts';
import { withIds } from '../html/output.ts';
import { commandsSchema, patched } from '../html/patch.ts';
import { GraphError, json, type Reply } from '../http.ts';
import { type Item, notebookOf } from '../model.ts';
import { type Context, find, findPage, type Routes, writable } from './context.ts';
import { describe } from './listing.ts';
import { textOf, uploadOf } from './upload.ts';

const JSON_TYPE = /^application\/json/i;
const HTML_TYPE = /^(text\/html|application\/xhtml\+xml)/i;
const NOTEBOOK_NAMES = { length: 128, forbidden: /[?*\\/:<>|'"]/, code: 20115 };
const OTHER_NAMES = { length: 50, forbidden: /[?*\\/:<>|'"&#%~]/, code: 20153 };

function parsed<T>(text: string, schema: z.ZodType<T>, code: number): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new GraphError(400, code, 'The body is not the JSON that this request takes.');
  }
}

const jsonOf = <T>({ request }: Context, schema: z.ZodType<T>): T => parsed(textOf(request, JSON_TYPE), schema, 20126);

function newName(context: Context, siblings: { name: string }[], rules = OTHER_NAMES): string {
  const name = jsonOf(context, z.object({ displayName: z.string() })).displayName;
  if (!name.trim()) throw new GraphError(400, 20152, 'The name is empty.');
  if (name.startsWith(' ')) throw new GraphError(400, 20154, 'The name starts with a space.');
  if (name.length > rules.length) throw new GraphError(400, 20155, 'The name is too long.');
  if (rules.forbidden.test(name)) throw new GraphError(400, rules.code, 'The name has a forbidden character.');
  if (siblings.some((sibling) => sibling.name.toLowerCase() === name.toLowerCase())) {
    throw new GraphError(409, 20117, 'That name is taken.');
  }
  return name;
}

const created = (context: Context, item: Item) => json(201, describe(context, item));

function createPage(context: Context, sectionId: string): Reply {
  const { account, request } = context;
  const section = writable(find(context, 'section', sectionId));
  const { text, files } = uploadOf(request, 'Presentation', HTML_TYPE);
  if (!text) throw new GraphError(400, 20132, 'The request has no content.');
  const { title, body } = new Importer(account, 'create', files).page(text);
  const losesTitle = account.clock.now() < (section.losesTitlesUntil ?? 0);
  const page = account.addPage(section, { title: losesTitle ? '' : title });
  page.body = body;
  page.untitledUntil = page.created + account.quirks.titleLagMs;
  page.hiddenUntil = page.created + account.quirks.newPageHiddenMs;
  return created(context, page);
}

function patchPage(context: Context, id: string): Reply {
  const { account, request } = context;
  const { quirks } = account;
  const now = account.clock.now();
  const page = findPage(context, id);
  writable(page.section);
  if (page.patchedAt !== undefined && Math.abs(now - page.patchedAt) < quirks.writeSpacingMs) {
    throw new GraphError(409, 30103, 'The user account has experienced too many simultaneous requests.');
  }
  const { text, files } = uploadOf(request, 'Commands', JSON_TYPE);
  const { title, body } = patched(account, page, parsed(text, commandsSchema, 20109), files);
  const kept = body ?? (quirks.untouchedIdsSurvive ? withIds(page) : page.body);
  const edit = { title, html: body === undefined ? undefined : '' };
  account.editPage(page, edit, { silent: !quirks.patchMovesPageStamp, lagMs: quirks.contentLagMs });
  page.body = kept;
  page.patchedAt = now;
  if (request.body.length > quirks.slowPatchBytes) throw new GraphError(504, 'UnknownError', 'Gateway timeout.');
  return { status: 204 };
}

function deletePage(context: Context, id: string): Reply {
  const { account } = context;
  const page = findPage(context, id);
  if (account.quirks.firstDeleteFails && !page.survivedDelete) {
    page.survivedDelete = true;
    throw new GraphError(404, 20102, 'There is no such page.');
  }
  account.deletePage(page);
  return { status: 204 };
}

function copyPage(context: Context, id: string): Reply {
  const { account, copies, root } = context;
  if (context.version === 'v1.0' && account.quirks.copyNeedsBeta) {
    throw new GraphError(501, 20111, 'That OData feature is not implemented.');
  }
  const page = findPage(context, id);
  const target = jsonOf(
    context,
    z.object({ id: z.string(), groupId: z.string().nullish(), siteId: z.string().nullish() }),
  );
  const section = account.state.items.get(target.id);
  const isAddressed = (location: string) => {
    if (target.groupId) return location === `groups/${target.groupId}`;
    if (target.siteId) return location.startsWith('sites/') && location.includes(target.siteId);
    return location === 'me' || location === context.location;
  };
  if (section?.type !== 'section' || !isAddressed(notebookOf(section).location)) {
    throw new GraphError(404, 20156, 'The destination does not exist.');
  }
  const operation = copies.start(page, writable(section));
  return json(202, copies.describe(operation, root), { 'operation-location': `${root}/operations/${operation}` });
}

const containerRoutes = (type: 'notebook' | 'sectionGroup'): Routes => ({
  [`POST ${type}s/*/sections`]: (context, id) => {
    const parent = find(context, type, id);
    const section = context.account.addSection(parent, newName(context, parent.sections));
    section.losesTitlesUntil = section.created + context.account.quirks.newSectionLosesTitlesMs;
    return created(context, section);
  },
  [`POST ${type}s/*/sectionGroups`]: (context, id) => {
    const parent = find(context, type, id);
    return created(context, context.account.addGroup(parent, newName(context, parent.groups)));
  },
});

export const WRITES: Routes = {
  ...containerRoutes('notebook'),
  ...containerRoutes('sectionGroup'),
  'POST notebooks': (context) => {
    const { account, location } = context;
    const siblings = account.notebooks.filter((notebook) => notebook.location === location);
    return created(context, account.addNotebook(newName(context, siblings, NOTEBOOK_NAMES), { location }));
  },
  'POST sections/*/pages': createPage,
  'PATCH pages/*/content': patchPage,
  'POST pages/*/copyToSection': copyPage,
  'PATCH pages/*': () => {
    throw new GraphError(400, 20128, 'A page has no property that can be set, not even order or level.');
  },
  'DELETE pages/*': deletePage,
};
