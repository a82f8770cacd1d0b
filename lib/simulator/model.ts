import type { RecognisedWords } from '../page/model/source.ts';

interface Entity {
  id: string;
  created: number;
  modified: number;
}

interface Folder extends Entity {
  name: string;
  sections: Section[];
  groups: Group[];
}

export interface Notebook extends Folder {
  type: 'notebook';
  /** `me`, `sites/ID` or `groups/ID`. */
  location: string;
}

export interface Group extends Folder {
  type: 'sectionGroup';
  parent: Container;
}

export type Container = Notebook | Group;

export interface Section extends Entity {
  type: 'section';
  name: string;
  parent: Container;
  pages: Page[];
  locked: boolean;
  full: boolean;
  /** When the stamp is due to move, for edits that Graph does not show yet. */
  stampsDue?: number[];
  /** A page that the API makes here before this time loses its title. */
  losesTitlesUntil?: number;
}

export interface PageVersion {
  title: string;
  /** What is inside `body`. A function stands for content that is generated on each read instead of held. */
  body: string | (() => string);
  ink: string | undefined;
  /** What OneNote read in the ink. Only the section's file has it. */
  recognised?: RecognisedWords;
  revision: number;
}

export interface Page extends Entity, PageVersion {
  type: 'page';
  section: Section;
  level: number;
  /** Earlier versions that Graph still serves, oldest first. */
  lagging?: (PageVersion & { until: number })[];
  untitledUntil?: number;
  /** The page is listed, but every request for it gets a 404 until this time. */
  hiddenUntil?: number;
  patchedAt?: number;
  /** Set once a DELETE has been answered with a 404 and ignored. */
  survivedDelete?: boolean;
  /** A PATCH of the title always gets a 500. */
  fixedTitle?: boolean;
}

export type Item = Notebook | Group | Section | Page;

export interface Resource {
  bytes: Buffer;
  type: string;
  /** A download has no bytes until this time. */
  emptyUntil?: number;
}

export function notebookOf(item: Item): Notebook {
  if (item.type === 'notebook') return item;
  return notebookOf(item.type === 'page' ? item.section : item.parent);
}

export const groupsUnder = (parent: Container): Group[] =>
  parent.groups.flatMap((group) => [group, ...groupsUnder(group)]);

export const sectionsUnder = (parent: Container): Section[] =>
  [parent, ...groupsUnder(parent)].flatMap((folder) => folder.sections);

/** The version of a page that Graph serves at this time. */
export const servedVersion = (page: Page, now: number): PageVersion =>
  page.lagging?.find(({ until }) => until > now) ?? page;

export const bodyOf = ({ body }: PageVersion): string => (typeof body === 'string' ? body : body());

/** Makes a notebook that was just built look its age: each section is stamped like its newest page. */
export function backdate(notebook: Notebook, created: number): void {
  for (const folder of [notebook, ...groupsUnder(notebook)]) Object.assign(folder, { created, modified: created });
  for (const section of sectionsUnder(notebook)) {
    Object.assign(section, { created, modified: Math.max(created, ...section.pages.map((page) => page.modified)) });
  }
}
