// From names to notebooks, sections and pages.
import {
  type Freshness,
  type Group,
  leastCurrent,
  type MirrorSession,
  type Notebook,
  type PageRecord,
  type Section,
} from '../../mirror/session.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { loosest, type MatchedBy, matchName, onlyMatch, type Purpose, suggestedNames } from './matching.ts';

export interface Names {
  notebookName: string;
  sectionGroupName?: string | undefined;
  sectionName: string;
}

/** Resolves names one level at a time, and remembers how loosely they matched and how current the evidence was. */
class Lookup {
  matchedBy: MatchedBy = 'exact';
  freshness: Freshness = { source: 'onenote' };
  readonly #mirror: MirrorSession;
  readonly #purpose: Purpose;
  readonly #options: { fresh: boolean };

  constructor(mirror: MirrorSession, purpose: Purpose, fresh: boolean) {
    this.#mirror = mirror;
    this.#purpose = purpose;
    this.#options = { fresh };
  }

  async notebook(name: string): Promise<Notebook> {
    this.#relyOn(await this.#mirror.tree(this.#options));
    const { notebooks } = this.#mirror.catalog;
    return notebooks.get(name) ?? this.#only('notebook', name, [[...notebooks.values()]], (notebook) => notebook.name);
  }

  async section(names: Names): Promise<Section> {
    const notebook = await this.notebook(names.notebookName);
    const { groupNames, sectionName } = this.#pathIn(notebook, names);
    return this.sectionIn(notebook, [...groupNames, sectionName]);
  }

  /** `names` are those of the groups, and last that of the section. */
  async sectionIn(notebook: Notebook, names: string[]): Promise<Section> {
    const parentId = await this.#descend(notebook, names.slice(0, -1));
    return this.#child('section', names.at(-1) ?? '', notebook.id, parentId, () => this.#mirror.catalog.sections);
  }

  /** The notebook, group or section that a path names. */
  async area([notebookName = '', ...names]: string[]): Promise<Notebook | Group | Section> {
    const loneSection = names.length === 0 ? await this.#sectionAnywhere(notebookName) : undefined;
    if (loneSection) return loneSection;
    const notebook = await this.notebook(notebookName);
    const last = names.pop();
    if (last === undefined) return notebook;
    const parentId = await this.#descend(notebook, names);
    const groupsAndSections = () => {
      const { groups, sections } = this.#mirror.catalog;
      return new Map<string, Group | Section>([...groups, ...sections]);
    };
    return this.#child('section or group', last, notebook.id, parentId, groupsAndSections);
  }

  /** A name that fits no notebook may be the whole name of a section, as "Quick Notes" usually is. */
  async #sectionAnywhere(name: string): Promise<Section | undefined> {
    const mirror = this.#mirror;
    this.#relyOn(await mirror.tree(this.#options));
    const { notebooks, sections } = mirror.catalog;
    if (matchName(name, [[...notebooks.values()]], (each) => each.name, this.#purpose).found.length > 0)
      return undefined;
    const named = [...sections.values()].filter((section) => foldName(section.name) === foldName(name));
    return named.length > 0 ? this.#only('section', name, [named], (section) => mirror.pathOf(section)) : undefined;
  }

  /** The id of the innermost of these groups. */
  async #descend(notebook: Notebook, groupNames: string[]): Promise<string> {
    let parentId = notebook.id;
    for (const name of groupNames) {
      const group = await this.#child('section group', name, notebook.id, parentId, () => this.#mirror.catalog.groups);
      parentId = group.id;
    }
    return parentId;
  }

  async pages(section: Section, title: string) {
    const { freshness, pages } = await this.#mirror.pages(section, this.#options);
    this.#relyOn(freshness);
    const matches = matchName(title, [pages], (page) => page.title, this.#purpose);
    this.matchedBy = loosest(this.matchedBy, matches.matchedBy);
    return { matches, pages };
  }

  /** Results show a section as a path from its notebook, so a path has to be taken back. */
  #pathIn(notebook: Notebook, { sectionGroupName = '', sectionName }: Names) {
    const { sections, groups } = this.#mirror.catalog;
    const exists = (name: string, among: Iterable<Group | Section>) =>
      [...among].some((child) => child.notebookId === notebook.id && foldName(child.name) === foldName(name));
    const path = exists(sectionName, sections.values()) ? [sectionName] : sectionName.split('/');
    if (path.length > 1 && sectionGroupName.trim())
      throw new Failure('invalid', 'Give the groups either in sectionGroupName or as a path in sectionName, not both.');

    const written = path.length > 1 ? path.slice(0, -1) : sectionGroupName.split('/');
    const groupNames = written.filter((name) => name.trim());
    const startsWithNotebook = foldName(groupNames[0] ?? '') === foldName(notebook.name);
    if (startsWithNotebook && !exists(notebook.name, groups.values())) groupNames.shift();
    return { groupNames, sectionName: path.at(-1) ?? '' };
  }

  /** A direct child by preference, or else one in any group below. */
  async #child<T extends Group | Section>(
    kind: string,
    name: string,
    notebookId: string,
    parentId: string,
    all: () => Map<string, T>,
  ): Promise<T> {
    const mirror = this.#mirror;
    const parentOf = (groupId: string) => mirror.catalog.groups.get(groupId)?.parentId;
    const isBelow = (id: string | undefined): boolean => id !== undefined && (id === parentId || isBelow(parentOf(id)));
    const direct = () => [...all().values()].filter((child) => child.parentId === parentId);

    const { found, matchedBy } = matchName(name, [direct()], (child) => child.name, this.#purpose);
    const isShownByTree = parentId === notebookId || (kind !== 'section group' && parentOf(parentId) === notebookId);
    if (!isShownByTree || found.length === 0 || matchedBy === 'substring')
      this.#relyOn(await mirror.groups(notebookId, this.#options));
    const deeper = [...all().values()].filter((child) => child.parentId !== parentId && isBelow(child.parentId));
    return this.#only(kind, name, [direct(), deeper], (child) => mirror.pathOf(child));
  }

  #only<T extends { id: string; name: string }>(
    kind: string,
    name: string,
    pools: T[][],
    label: (item: T) => string,
  ): T {
    const matches = matchName(name, pools, (item) => item.name, this.#purpose);
    this.matchedBy = loosest(this.matchedBy, matches.matchedBy);
    return onlyMatch(kind, name, matches, pools.flat(), label);
  }

  #relyOn(freshness: Freshness): void {
    if (this.#purpose === 'write' && freshness.source !== 'onenote')
      throw new Failure(
        'unavailable',
        `Nothing was written, since the names could not be confirmed. ${freshness.reason}`,
      );
    this.freshness = leastCurrent(freshness, this.freshness);
  }
}

/** A name that the mirror lacks is tried against OneNote. A write's names always are. */
async function lookUp<T extends object>(
  call: Call,
  purpose: Purpose,
  find: (lookup: Lookup) => Promise<T>,
  fresh = purpose === 'write',
): Promise<T & { matchedBy: MatchedBy; freshness: Freshness }> {
  const lookup = new Lookup(call.mirror, purpose, fresh);
  try {
    const found = await find(lookup);
    return { ...found, matchedBy: lookup.matchedBy, freshness: lookup.freshness };
  } catch (error) {
    if (!isFailure(error, 'not-found')) throw error;
    const { source, reason } = lookup.freshness;
    if (source === 'mirror') throw new Failure('unavailable', `${error.message} ${reason}`);
    if (fresh) throw error;
    return lookUp(call, purpose, find, true);
  }
}

export const notebookByName = (call: Call, name: string) =>
  lookUp(call, 'read', async (lookup) => ({ notebook: await lookup.notebook(name) }));

export const sectionByName = (call: Call, names: Names, purpose: Purpose) =>
  lookUp(call, purpose, async (lookup) => ({ section: await lookup.section(names) }));

export const isPath = (idOrPath: string): boolean => /[/\\]/.test(idOrPath);

/** The names in a path. A name that itself holds a slash stays whole if the mirror knows it. */
function namesIn({ mirror }: Call, path: string): string[] {
  const { notebooks, groups, sections } = mirror.catalog;
  const withSlash = [...notebooks.values(), ...groups.values(), ...sections.values()].filter(({ name }) =>
    isPath(name),
  );
  const known = new Set(withSlash.map(({ name }) => foldName(name)));
  const parts = path.split(/[/\\]/).filter((part) => part.trim());
  const names: string[] = [];
  while (parts.length > 0) {
    const last = parts.findLastIndex((_, index) => known.has(foldName(parts.slice(0, index + 1).join('/'))));
    names.push(parts.splice(0, Math.max(0, last) + 1).join('/'));
  }
  return names;
}

export const areaByPath = (call: Call, path: string) =>
  lookUp(call, 'read', async (lookup) => ({ area: await lookup.area(namesIn(call, path)) }));

export async function sectionByPath(call: Call, path: string, purpose: Purpose) {
  const [notebookName, ...names] = namesIn(call, path);
  if (!notebookName || names.length === 0) {
    throw new Failure('invalid', "A section's path starts with its notebook and ends with the section: Work/Meetings.");
  }
  return lookUp(call, purpose, async (lookup) => {
    const notebook = await lookup.notebook(notebookName);
    return { section: await lookup.sectionIn(notebook, names) };
  });
}

/** Every page with that title, or when there is none, the nearest titles. */
export async function pagesByName(call: Call, names: Names, title: string) {
  async function find(lookup: Lookup) {
    const section = await lookup.section(names);
    const { matches, pages } = await lookup.pages(section, title);
    const titles = pages.map((page) => page.title);
    const neighbours = matches.found.length > 0 ? undefined : suggestedNames(title, titles);
    return { section, pages: matches.found, neighbours };
  }
  const found = await lookUp(call, 'read', find);
  if (!found.neighbours || found.freshness.source === 'mirror') return found;
  return lookUp(call, 'read', find, true);
}

export const pageToWrite = (call: Call, names: Names, title: string) =>
  lookUp(call, 'write', async (lookup) => {
    const section = await lookup.section(names);
    const { matches, pages } = await lookup.pages(section, title);
    return { section, page: onlyMatch<PageRecord>('page', title, matches, pages, (page) => page.title) };
  });
