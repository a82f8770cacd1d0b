import { isDeepStrictEqual } from 'node:util';
import type { GroupNode, NotebookNode, SectionNode } from '../../page/model/source.ts';
import type { Draft } from './draft.ts';
import { type Catalog, emptyCatalog, type Group, type Notebook, type Section } from './records.ts';
import { type Observation, observeStamp } from './stamps.ts';

/** Builds the next catalog from replies, keeping what we know of whatever they do not speak about. */
class Merge {
  readonly next = emptyCatalog();
  readonly #known: Catalog;
  readonly #observation: Observation;
  readonly #groupsIn: Map<string, Group[]>;
  readonly #sectionsIn: Map<string | undefined, Section[]>;

  constructor(known: Catalog, observation: Observation) {
    this.#known = known;
    this.#observation = observation;
    this.#groupsIn = Map.groupBy(known.groups.values(), (group) => group.parentId);
    this.#sectionsIn = Map.groupBy(known.sections.values(), (section) => section.parentId);
  }

  add(notebook: Notebook, reply: Pick<GroupNode, 'sections' | 'groups'>): void {
    this.next.notebooks.set(notebook.id, notebook);
    this.#addChildren(notebook, { ...reply, id: notebook.id });
  }

  #addChildren(notebook: Notebook, container: Omit<GroupNode, 'name'>): void {
    const sections = container.sections?.map((node) => this.#section(notebook, container.id, node));
    for (const section of sections ?? this.#sectionsIn.get(container.id) ?? [])
      this.next.sections.set(section.id, section);
    for (const group of container.groups ?? this.#groupsIn.get(container.id) ?? []) {
      this.next.groups.set(group.id, {
        id: group.id,
        name: group.name,
        notebookId: notebook.id,
        parentId: container.id,
      });
      this.#addChildren(notebook, group);
    }
  }

  #section({ id: notebookId, location }: Notebook, parentId: string, { id, name, stamp }: SectionNode): Section {
    const known = this.#known.sections.get(id);
    const { recheckAt, ...stampState } = observeStamp(known, stamp, this.#observation);
    const section: Section = { ...known, ...stampState, id, name, location, notebookId, parentId };
    // A field left undefined would make an unchanged catalog compare as different from the stored one.
    if (stamp) section.stamp = stamp;
    if (recheckAt) section.recheckAt = recheckAt;
    else delete section.recheckAt;
    return section;
  }
}

function replaceCatalog(draft: Draft, next: Catalog): void {
  if (!isDeepStrictEqual(draft.catalog, next)) draft.catalog = next;
}

const sectionsOf = (node: Pick<GroupNode, 'sections' | 'groups'>): SectionNode[] => [
  ...(node.sections ?? []),
  ...(node.groups ?? []).flatMap(sectionsOf),
];

/** The sections of a notebook that the tree request shows. */
const shallowSections = (catalog: Catalog, sections: Section[]): Section[] =>
  sections.filter(
    ({ parentId, notebookId }) => (catalog.groups.get(parentId ?? '')?.parentId ?? parentId) === notebookId,
  );

/** Whether the reply leaves us knowing every group in the notebook. */
function isExplored(catalog: Catalog, node: NotebookNode, knownSections: Section[]): boolean {
  if (node.groups.every((group) => group.groups?.length === 0)) return true;
  const known = catalog.notebooks.get(node.id);
  const groups = node.groups.flatMap((group) => [group, ...(group.groups ?? [])]);
  if (!known?.explored || groups.some((group) => !catalog.groups.has(group.id))) return false;
  // A section that vanished, or a change that no visible section explains, points into a nested group.
  const stamps = new Map(sectionsOf(node).map((section) => [section.id, section.stamp]));
  const shown = shallowSections(catalog, knownSections);
  if (shown.some((section) => !stamps.has(section.id))) return false;
  return (
    known.stamp === node.stamp ||
    stamps.size > shown.length ||
    shown.some((section) => stamps.get(section.id) !== section.stamp)
  );
}

function withName(known: Notebook | undefined, name: string) {
  if (!known || known.name === name) return { ...known, name };
  return { ...known, name, formerNames: [...new Set([...(known.formerNames ?? []), known.name])] };
}

/** Applies one location's tree. Locations that the settings no longer name are dropped. */
export function mergeTree(
  draft: Draft,
  location: string,
  locations: string[],
  nodes: NotebookNode[],
  observation: Observation,
): void {
  const { catalog } = draft;
  const merge = new Merge(catalog, observation);
  const sectionsByNotebook = Map.groupBy(catalog.sections.values(), (section) => section.notebookId);
  for (const notebook of catalog.notebooks.values()) {
    if (notebook.location !== location && locations.includes(notebook.location)) merge.add(notebook, {});
  }
  // A notebook reachable through two locations stays with the one that showed it first.
  for (const node of nodes.filter(({ id }) => !merge.next.notebooks.has(id))) {
    const explored = isExplored(catalog, node, sectionsByNotebook.get(node.id) ?? []);
    merge.add(
      {
        ...withName(catalog.notebooks.get(node.id), node.name),
        id: node.id,
        location,
        ...(node.stamp && { stamp: node.stamp }),
        ...(node.webUrl && { webUrl: node.webUrl }),
        explored,
      },
      node,
    );
  }
  // Out of sight is not yet gone while its notebook may hide it in a group that we have not read.
  for (const section of catalog.sections.values()) {
    if (merge.next.sections.has(section.id) || merge.next.notebooks.get(section.notebookId ?? '')?.explored !== false)
      continue;
    merge.next.sections.set(section.id, { ...section, parentId: undefined });
  }
  replaceCatalog(draft, merge.next);
}

/** Applies a complete reading of one notebook's groups. */
export function mergeGroups(draft: Draft, notebookId: string, groups: GroupNode[], observation: Observation): void {
  const merge = new Merge(draft.catalog, observation);
  for (const notebook of draft.catalog.notebooks.values()) {
    const { refusal: _, ...rest } = notebook;
    if (notebook.id === notebookId) merge.add({ ...rest, explored: true }, { groups });
    else merge.add(notebook, {});
  }
  for (const section of draft.catalog.sections.values()) {
    const unplaced = !section.parentId && section.notebookId !== notebookId && !merge.next.sections.has(section.id);
    if (unplaced) merge.next.sections.set(section.id, section);
  }
  replaceCatalog(draft, merge.next);
}
