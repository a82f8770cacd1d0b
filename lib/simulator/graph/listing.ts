import { GraphError, json, type Reply } from '../http.ts';
import type { Item, Section } from '../model.ts';
import type { Context } from './context.ts';
import { fieldReader, presenter, type View } from './entities.ts';
import { optionsOf, parseFilter, parseShape, sorted } from './odata.ts';

const MAX_TOP = 100;
const KNOWN_OPTIONS = ['select', 'expand', 'filter', 'orderby', 'top', 'skip', 'count', 'pagelevel'];

function parseQuery({ request, root, account }: Context, type: Item['type'], section?: Section) {
  const options = optionsOf(request.url.searchParams);
  const unknown = [...options.keys()].find((name) => !KNOWN_OPTIONS.includes(name));
  if (unknown) throw new GraphError(400, 20108, `The query option ${unknown} is not supported.`);
  const view: View = { root, placeholderLinks: account.quirks.placeholderLinks };
  if (options.get('pagelevel') === 'true') {
    if (!section) throw new GraphError(400, 20104, 'pagelevel needs a section or a page.');
    view.order = new Map(section.pages.map((page, order) => [page, order]));
  }
  const shape = parseShape(options);
  const namesNested = type === 'notebook' && shape.expand.get('sectionGroups')?.expand.has('sectionGroups');
  if (namesNested && !account.quirks.treeNamesNestedGroups) {
    throw new GraphError(400, 20143, 'Groups inside groups cannot be expanded from a notebook.');
  }
  return { options, view, present: presenter(type, view, shape) };
}

function wholeNumber(text: string | undefined): number | undefined {
  if (text !== undefined && !/^\d+$/.test(text)) throw new GraphError(400, 20128, `${text} is not a whole number.`);
  return text === undefined ? undefined : Number(text);
}

export const describe = (context: Context, item: Item): object =>
  parseQuery(context, item.type, item.type === 'page' ? item.section : undefined).present(item);

export function list(context: Context, type: Item['type'], items: Item[], section?: Section): Reply {
  const { options, view, present } = parseQuery(context, type, section);
  const reader = (property: string) => fieldReader(type, view, property);
  const top = wholeNumber(options.get('top'));
  if (top !== undefined && top > MAX_TOP) throw new GraphError(400, 20129, `$top is at most ${MAX_TOP}.`);
  const skip = context.account.quirks.skipIgnored ? 0 : (wholeNumber(options.get('skip')) ?? 0);
  const end = skip + (top ?? (type === 'notebook' ? MAX_TOP : 20));

  const filter = options.get('filter');
  const matching = filter ? items.filter(parseFilter(filter, reader)) : items;
  const orderBy = options.get('orderby') ?? (type === 'page' ? 'lastModifiedDateTime desc' : 'displayName');
  const next = new URL(context.request.url);
  next.searchParams.delete('skip');
  next.searchParams.set('$skip', String(end));
  return json(200, {
    '@odata.context': `${context.account.origin}/${context.version}/$metadata#${type}s`,
    '@odata.count': options.get('count') === 'true' ? matching.length : undefined,
    value: sorted(matching, orderBy, reader).slice(skip, end).map(present),
    // With $top, a list just stops.
    '@odata.nextLink': top === undefined && end < matching.length ? next.href : undefined,
  });
}
