import { pathOf } from '../../mirror/check/tree.ts';
import type { Group, Notebook, PageRecord, Section } from '../../mirror/store/records.ts';
import type { View } from '../../mirror/view.ts';
import { foldName } from '../../page/model/names.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { type Source, weakest } from '../source.ts';
import { sectionPages } from './listing.ts';
import { loosest, type MatchedBy, matchName, nearest, onlyMatch, type Purpose } from './matching.ts';
import { currentGroups, currentTree } from './structure.ts';

export interface Names {
  notebookName: string;
  sectionGroupName?: string | undefined;
  sectionName: string;
}

/** Resolves names one level at a time, and remembers how loosely they matched and how current the evidence was. */
class Lookup {
  matchedBy: MatchedBy = 'exact';
  source: Source = { source: 'onenote' };
  readonly #view: View;
  readonly #purpose: Purpose;

  constructor(view: View, purpose: Purpose) {
    this.#view = view;
    this.#purpose = purpose;
  }

  async notebook(name: string): Promise<Notebook> {
    this.#rely(await currentTree(this.#view));
    const notebooks = [...this.#view.catalog.notebooks.values()];
    return (
      this.#view.catalog.notebooks.get(name) ?? this.#only('notebook', name, [notebooks], (notebook) => notebook.name)
    );
  }

  async section({ notebookName, sectionGroupName = '', sectionName }: Names): Promise<Section> {
    const { id: notebookId, name: notebook } = await this.notebook(notebookName);
    const { catalog } = this.#view;
    const isNamed = (name: string, among: Iterable<Group | Section>) =>
      [...among].some((child) => child.notebookId === notebookId && foldName(child.name) === foldName(name));
    // Results show a section as a path from its notebook, so a path has to be taken back.
    const path = isNamed(sectionName, catalog.sections.values()) ? [sectionName] : sectionName.split('/');
    const groups = (path.length > 1 ? path.slice(0, -1) : sectionGroupName.split('/')).filter((name) => name.trim());
    if (foldName(groups[0] ?? '') === foldName(notebook) && !isNamed(notebook, catalog.groups.values())) groups.shift();
    if (path.length > 1 && sectionGroupName.trim()) {
      throw new Failure('invalid', 'Give the groups either in sectionGroupName or as a path in sectionName, not both.');
    }

    let parentId = notebookId;
    for (const name of groups) {
      parentId = (
        await this.#child<Group>('section group', name, notebookId, parentId, () => this.#view.catalog.groups)
      ).id;
    }
    return this.#child<Section>('section', path.at(-1) ?? '', notebookId, parentId, () => this.#view.catalog.sections);
  }

  async pages(section: Section, title: string) {
    const { source, pages } = await sectionPages(this.#view, section);
    this.#rely(source);
    const matches = matchName(title, [pages], (page) => page.title, this.#purpose);
    this.matchedBy = loosest(this.matchedBy, matches.matchedBy);
    return { matches, pages };
  }

  /** A direct child by preference, or else one in any group below. */
  async #child<T extends Group | Section>(
    kind: string,
    name: string,
    notebookId: string,
    parentId: string,
    all: () => Map<string, T>,
  ): Promise<T> {
    const view = this.#view;
    const direct = () => [...all().values()].filter((child) => child.parentId === parentId);
    const isBelow = (id = ''): boolean =>
      id === parentId || (view.catalog.groups.has(id) && isBelow(view.catalog.groups.get(id)?.parentId));
    const { found, matchedBy } = matchName(name, [direct()], (child) => child.name, this.#purpose);
    const shownByTree =
      parentId === notebookId || (kind === 'section' && view.catalog.groups.get(parentId)?.parentId === notebookId);
    if (!shownByTree || found.length === 0 || matchedBy === 'substring')
      this.#rely(await currentGroups(view, notebookId));
    const deeper = [...all().values()].filter((child) => child.parentId !== parentId && isBelow(child.parentId));
    return this.#only(kind, name, [direct(), deeper], (child) => pathOf(view.catalog, child));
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

  #rely(source: Source): void {
    if (this.#purpose === 'write' && source.source !== 'onenote') {
      throw new Failure('unavailable', `Nothing was written, since the names could not be confirmed. ${source.reason}`);
    }
    this.source = weakest(source, this.source);
  }
}

/** A name that the mirror lacks is tried against OneNote. A write's names always are. */
async function lookUp<T extends object>(view: View, purpose: Purpose, find: (lookup: Lookup) => Promise<T>) {
  if (purpose === 'write') view.live = true;
  for (;;) {
    const lookup = new Lookup(view, purpose);
    try {
      return { ...(await find(lookup)), matchedBy: lookup.matchedBy, source: lookup.source };
    } catch (error) {
      if (!isFailure(error, 'not-found')) throw error;
      if (lookup.source.source === 'mirror')
        throw new Failure('unavailable', `${error.message} ${lookup.source.reason}`);
      if (view.live) throw error;
      view.live = true;
    }
  }
}

export const notebookByName = (view: View, name: string) =>
  lookUp(view, 'read', async (lookup) => ({ notebook: await lookup.notebook(name) }));

export const sectionByName = (view: View, names: Names, purpose: Purpose) =>
  lookUp(view, purpose, async (lookup) => ({ section: await lookup.section(names) }));

/** Every page with that title, or when there is none, the nearest titles. */
export async function pagesByName(view: View, names: Names, title: string) {
  const find = () =>
    lookUp(view, 'read', async (lookup) => {
      const section = await lookup.section(names);
      const { matches, pages } = await lookup.pages(section, title);
      const neighbours =
        matches.found.length > 0
          ? undefined
          : nearest(
              title,
              pages.map((page) => page.title),
            );
      return { section, pages: matches.found, neighbours };
    });
  const found = await find();
  if (!found.neighbours || view.live || found.source.source === 'mirror') return found;
  view.live = true;
  return find();
}

export const pageToWrite = (view: View, names: Names, title: string) =>
  lookUp(view, 'write', async (lookup) => {
    const section = await lookup.section(names);
    const { matches, pages } = await lookup.pages(section, title);
    return { section, page: onlyMatch<PageRecord>('page', title, matches, pages, (page) => page.title) };
  });
