import { z } from 'zod';
import type { GroupNode } from '../page/model/source.ts';
import { withoutPlaceholder } from '../page/model/web-url.ts';
import type { Reply } from './http.ts';
import type { Batch } from './paging.ts';
import type { Operation } from './types.ts';

/** Graph leaves a property out, or sends null, as it pleases. */
const maybe = <T>(schema: z.ZodType<T>) => schema.nullish().transform((value) => value ?? undefined);
const text = maybe(z.string());
const href = text.transform(withoutPlaceholder);
const link = maybe(z.object({ href }));
const links = maybe(z.object({ oneNoteWebUrl: link, oneNoteClientUrl: link }));
const parent = maybe(z.object({ id: text }));
const named = z.object({ id: z.string().min(1), displayName: text, lastModifiedDateTime: text });
/** An expanded list that Graph cut short must not pass for the whole. */
const uncut = { 'sections@odata.nextLink': z.null().optional(), 'sectionGroups@odata.nextLink': z.null().optional() };

const node = (raw: z.infer<typeof named>) => ({
  id: raw.id,
  name: raw.displayName ?? '',
  stamp: raw.lastModifiedDateTime,
});

export const section = named.transform(node);

export const sectionWithParent = named
  .extend({ parentNotebook: parent })
  .transform((raw) => ({ ...node(raw), notebookId: raw.parentNotebook?.id }));

export const group: z.ZodType<GroupNode> = named
  .extend({ ...uncut, sections: maybe(z.array(section)), sectionGroups: maybe(z.array(z.lazy(() => group))) })
  .transform((raw) => ({ ...node(raw), sections: raw.sections, groups: raw.sectionGroups }));

const linked = named.extend({ links });
const notebookInfo = (raw: z.infer<typeof linked>) => ({ ...node(raw), webUrl: raw.links?.oneNoteWebUrl?.href });

export const notebook = linked.transform(notebookInfo);

export const recentNotebook = z
  .object({ displayName: text, links })
  .transform((raw) => ({ name: raw.displayName ?? '', webUrl: raw.links?.oneNoteWebUrl?.href }));

export const expandedNotebook = linked
  .extend({ ...uncut, sections: z.array(section), sectionGroups: z.array(group) })
  .transform((raw) => ({ ...notebookInfo(raw), sections: raw.sections, groups: raw.sectionGroups }));

const rawPage = z.object({
  id: z.string().min(1),
  title: text,
  createdDateTime: text,
  lastModifiedDateTime: text,
  level: maybe(z.number()),
  order: maybe(z.number()),
  links,
});
const PAGE_ID = /page-id=(?:\{|%7b)?([\da-f-]{36})/i;

const pageInfo = (raw: z.infer<typeof rawPage>) => ({
  id: raw.id,
  title: raw.title ?? '',
  stamp: raw.lastModifiedDateTime ?? raw.createdDateTime ?? '',
  created: raw.createdDateTime,
  level: raw.level,
  order: raw.order,
  webUrl: raw.links?.oneNoteWebUrl?.href,
  linkId: PAGE_ID.exec(raw.links?.oneNoteClientUrl?.href ?? '')?.[1]?.toLowerCase(),
});

export const page = rawPage.transform(pageInfo);

export const pageWithParent = rawPage
  .extend({ parentSection: parent })
  .transform((raw) => ({ ...pageInfo(raw), sectionId: raw.parentSection?.id }));

function pageIdIn(url: string | undefined): string | undefined {
  const written = /\/pages\/([^/?#]+)/.exec(url ?? '')?.[1];
  return written && decodeURIComponent(written);
}

export const operation = z
  .object({
    status: z.string().toLowerCase(),
    resourceId: text,
    resourceLocation: text,
    error: maybe(z.object({ code: maybe(z.coerce.string()) })),
  })
  .transform(({ status, resourceId, resourceLocation, error }): Operation => {
    if (status === 'failed') return { status, code: error?.code };
    if (status !== 'completed') return { status: 'running' };
    return { status, pageId: resourceId || pageIdIn(resourceLocation) };
  });

const decoder = new TextDecoder();

export const json =
  <T>(schema: z.ZodType<T>) =>
  (reply: Reply): T =>
    schema.parse(JSON.parse(decoder.decode(reply.body)));

const list = json(z.object({ value: z.array(z.unknown()), '@odata.nextLink': text }));

export const batchOf =
  <T>(item: z.ZodType<T>) =>
  (reply: Reply): Batch<T> => {
    const { value, '@odata.nextLink': nextLink } = list(reply);
    return { items: value.map((each) => item.parse(each)), nextLink };
  };
