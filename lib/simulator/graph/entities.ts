import { stamp } from '../clock.ts';
import { GraphError } from '../http.ts';
import { guid, USER } from '../ids.ts';
import { type Container, type Group, type Item, notebookOf, type Page, type Section } from '../model.ts';
import type { Shape } from './odata.ts';

export interface View {
  root: string;
  /** Each page's place in its section, when `pagelevel=true` asked for it. */
  order?: Map<Page, number>;
  placeholderLinks?: boolean;
}

type Fields<T> = Record<string, (item: T, view: View) => unknown>;
type Relation<T> = [Item['type'], (item: T) => Item | Item[] | null];

const self = (item: Item, { root }: View) => `${root}/${item.type}s/${item.id}`;
const under = (path: string) => (item: Item, view: View) => `${self(item, view)}/${path}`;
const user = () => ({ user: { id: USER.cid, displayName: USER.name } });

const PLACEHOLDER_LINK = { href: 'https://www.onenote.com/notebooks' };

export function links(item: Item, { placeholderLinks }: View) {
  if (placeholderLinks && item.type === 'page') {
    return { oneNoteClientUrl: PLACEHOLDER_LINK, oneNoteWebUrl: PLACEHOLDER_LINK };
  }
  const { location, name: notebookName } = notebookOf(item);
  const library = location === 'me' ? 'Documents' : `${location}/Documents`;
  const notebook = `https://onenote.example/${library}/${encodeURIComponent(notebookName)}`;
  let [client, web] = [notebook, notebook];
  if (item.type === 'page') {
    const { section, title } = item;
    const [sectionLink, pageLink] = [guid(section.id), guid(item.id)];
    const ids = `section-id={${sectionLink.toUpperCase()}}&page-id={${pageLink.toUpperCase()}}`;
    const [file, name] = [`${section.name}.one`.toWellFormed(), title.toWellFormed()];
    // Work accounts write the same GUIDs bare and in lower case.
    const written = item.id.startsWith('1') ? ids.replace(/[{}]/g, '').toLowerCase() : ids;
    client += `/${encodeURIComponent(file)}#${encodeURIComponent(name)}&${written}&end`;
    web += `?wd=target%28${encodeURIComponent(`${file}|${sectionLink}/${name}|${pageLink}/`)}%29`;
  }
  return { oneNoteClientUrl: { href: `onenote:${client}` }, oneNoteWebUrl: { href: web } };
}

const common: Fields<Item> = {
  id: (item) => item.id,
  self,
  createdDateTime: (item) => stamp(item.created),
  lastModifiedDateTime: (item) => stamp(item.modified),
};
const named: Fields<Container | Section> = {
  ...common,
  displayName: (item) => item.name,
  createdBy: user,
  lastModifiedBy: user,
};
const folder: Fields<Container> = {
  ...named,
  sectionsUrl: under('sections'),
  sectionGroupsUrl: under('sectionGroups'),
};
const page: Fields<Page> = {
  ...common,
  title: (item) => item.title,
  createdByAppId: () => '',
  contentUrl: under('content'),
  links,
  level: (item, { order }) => order && item.level,
  order: (item, { order }) => order?.get(item),
};

const children: Record<string, Relation<Container>> = {
  sections: ['section', (item) => item.sections],
  sectionGroups: ['sectionGroup', (item) => item.groups],
};
const parents: Record<string, Relation<Group | Section>> = {
  parentNotebook: ['notebook', notebookOf],
  parentSectionGroup: ['sectionGroup', ({ parent }) => (parent.type === 'notebook' ? null : parent)],
};
const pageParents: Record<string, Relation<Page>> = {
  parentNotebook: ['notebook', notebookOf],
  parentSection: ['section', (item) => item.section],
};

const FIELDS = {
  notebook: { ...folder, isDefault: () => false, isShared: () => false, userRole: () => 'Owner', links },
  sectionGroup: folder,
  section: { ...named, isDefault: () => false, pagesUrl: under('pages'), links },
  page,
} as Record<Item['type'], Fields<Item>>;

const RELATIONS = {
  notebook: children,
  sectionGroup: { ...children, ...parents },
  section: parents,
  page: pageParents,
} as Record<Item['type'], Record<string, Relation<Item>>>;

const EXPANDED_BY_DEFAULT = {
  notebook: [],
  sectionGroup: Object.keys(parents),
  section: Object.keys(parents),
  page: ['parentSection'],
};
const BRIEF: Shape = { select: ['id', 'displayName', 'self'], expand: new Map() };

export function fieldReader(type: Item['type'], view: View, property: string): (item: Item) => unknown {
  const read = Object.hasOwn(FIELDS[type], property) ? FIELDS[type][property] : undefined;
  if (!read) throw new GraphError(400, 20127, `A ${type} has no property ${property}.`);
  return (item) => read(item, view);
}

/** Checks a query's shape, whether or not there is anything to show, and returns what writes an item in it. */
export function presenter(type: Item['type'], view: View, shape?: Shape, nested = false): (item: Item) => object {
  const { select, expand } = shape ?? { expand: new Map<string, Shape>() };
  const relations = RELATIONS[type];
  const implied = nested || expand.size > 0 ? [] : EXPANDED_BY_DEFAULT[type];
  const expanded = new Map(expand);
  for (const name of implied) if (select?.includes(name) ?? true) expanded.set(name, BRIEF);

  const readers = (select ?? Object.keys(FIELDS[type]))
    .filter((name) => !Object.hasOwn(relations, name))
    .map((name) => [name, fieldReader(type, view, name)] as const);
  for (const [name, inner] of expanded) {
    const relation = Object.hasOwn(relations, name) ? relations[name] : undefined;
    if (!relation) throw new GraphError(400, 20144, `A ${type} cannot expand ${name}.`);
    const present = presenter(relation[0], view, inner, true);
    const read = (item: Item) => {
      const related = relation[1](item);
      return Array.isArray(related) ? related.map(present) : related && present(related);
    };
    readers.push([name, read]);
  }
  return (item) => Object.fromEntries(readers.map(([name, read]) => [name, read(item)]));
}
