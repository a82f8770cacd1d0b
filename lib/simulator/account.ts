import type { RecognisedWords } from '../page/model/source.ts';
import type { Clock } from './clock.ts';
import { pageHtml, resourceRoot, STORED_ORIGIN, STORED_RESOURCE, STORED_RESOURCES, typedBody } from './html/output.ts';
import { containerId, pageId, resourceId, USER, type User } from './ids.ts';
import type { Container, Group, Item, Notebook, Page, Resource, Section } from './model.ts';
import { bodyOf, groupsUnder, notebookOf, sectionsUnder } from './model.ts';
import { DEFAULT_QUIRKS, type Quirks } from './quirks.ts';

interface NewPage {
  title: string;
  /** Body content as Graph would return it. A function is called on every read, and its result is not held. */
  html?: string | (() => string);
  ink?: string;
  recognised?: RecognisedWords;
  modified?: number;
  level?: number;
  /** Like some old pages, it answers every PATCH of its title with a 500. */
  fixedTitle?: boolean;
}

interface PageEdit {
  html?: string;
  /** An empty string erases the ink. */
  ink?: string;
  /** Goes with `ink`. New ink without it is ink that OneNote has not read. */
  recognised?: RecognisedWords;
  title?: string;
}

interface EditOptions {
  /** Leaves the page's stamp alone, as a rename always does. */
  silent?: boolean;
  /** How long Graph goes on serving the page as it was. */
  lagMs?: number;
}

export interface AccountState {
  notebooks: Notebook[];
  items: Map<string, Item>;
  resources: Map<string, Resource>;
  /** Counts every change, and seeds every id. */
  serial: number;
}

function remove<T>(list: T[], entry: T): void {
  if (list.includes(entry)) list.splice(list.indexOf(entry), 1);
}

/** A OneNote account, and what its user can do in OneNote itself. The same calls always give the same ids. */
export class Account {
  readonly clock: Clock;
  readonly quirks: Quirks;
  readonly user: User;
  state: AccountState = { notebooks: [], items: new Map(), resources: new Map(), serial: 0 };
  /** Where the account is being served. */
  origin = STORED_ORIGIN;
  resourceOrigin: string | undefined;
  /** The web addresses that submitted pages made OneNote download. */
  readonly downloads: string[] = [];
  readonly #sectionsWithStampsDue = new Set<Section>();

  constructor(clock: Clock = Date, quirks: Partial<Quirks> = {}, user = USER) {
    this.clock = clock;
    this.user = user;
    this.quirks = { ...DEFAULT_QUIRKS, ...quirks };
  }

  get notebooks(): Notebook[] {
    return this.state.notebooks;
  }

  sections(): Section[] {
    return this.notebooks.flatMap(sectionsUnder);
  }

  pages(section?: Section): Page[] {
    return (section ? [section] : this.sections()).flatMap(({ pages }) => pages);
  }

  page(id: string): Page | undefined {
    const item = this.state.items.get(id);
    return item?.type === 'page' ? item : undefined;
  }

  /** The page as it is now, whatever Graph's lag, without generated ids. */
  htmlOf(page: Page): string {
    return pageHtml(page, page, this.origin, false);
  }

  addNotebook(name: string, { location = 'me' } = {}): Notebook {
    const folder = { ...this.#newContainer(name, location), sections: [], groups: [] };
    return this.#keep<Notebook>(this.notebooks, { ...folder, type: 'notebook', location });
  }

  addGroup(parent: Container, name: string): Group {
    const folder = { ...this.#newContainer(name, notebookOf(parent).location), sections: [], groups: [] };
    return this.#keep<Group>(parent.groups, { ...folder, type: 'sectionGroup', parent });
  }

  addSection(parent: Container, name: string, { locked = false, full = false } = {}): Section {
    const section = { ...this.#newContainer(name, notebookOf(parent).location), pages: [], locked, full };
    return this.#keep<Section>(parent.sections, { ...section, type: 'section', parent });
  }

  addPage(section: Section, page: NewPage): Page {
    const { title, html = '', ink, modified = this.clock.now(), level = 0, fixedTitle } = page;
    this.touch(section);
    return this.#keep<Page>(section.pages, {
      type: 'page',
      id: pageId(this.state.serial, section),
      title,
      body: typeof html === 'string' ? this.stored(typedBody(html)) : html,
      ink,
      recognised: page.recognised,
      section,
      level,
      created: modified,
      modified,
      revision: 0,
      fixedTitle,
    });
  }

  /** Returns a URL to use in a page's HTML. */
  addResource(bytes: Uint8Array, type: string, { lagMs = 0 } = {}): string {
    const id = resourceId(++this.state.serial);
    const emptyUntil = lagMs > 0 ? this.clock.now() + lagMs : undefined;
    this.state.resources.set(id, { bytes: Buffer.from(bytes), type, emptyUntil });
    return `${this.origin === STORED_ORIGIN ? STORED_RESOURCES : resourceRoot(this.origin, 'me')}${id}/$value`;
  }

  /** Takes this server's address out of the resource URLs in `html`. */
  stored(html: string): string {
    if (this.origin === STORED_ORIGIN) return html;
    const served = new RegExp(`${RegExp.escape(this.origin)}/v1\\.0/[^"<> ]*?/onenote/resources/`, 'g');
    return html.replace(served, STORED_RESOURCES);
  }

  editPage(page: Page, { html, ink, recognised, title }: PageEdit, options: EditOptions = {}): void {
    const { silent = !this.quirks.appEditMovesPageStamp, lagMs = this.quirks.appLagMs } = options;
    const edited = html !== undefined || ink !== undefined;
    this.#keepServing(page, lagMs);
    if (html !== undefined) page.body = this.stored(typedBody(html));
    if (ink !== undefined) Object.assign(page, { ink: ink || undefined, recognised });
    page.title = title ?? page.title;
    page.revision++;
    this.state.serial++;
    if (edited && !silent) page.modified = this.clock.now();
    if (edited || this.quirks.renameMovesSectionStamp) this.#touchAfter(page.section, lagMs);
  }

  /** The copy has new ids and resource URLs, and the original's stamps. */
  copyPage(page: Page, section: Section, { resourceLagMs = 0 } = {}): Page {
    const html = bodyOf(page).replace(STORED_RESOURCE, (url, id) => {
      const resource = this.state.resources.get(id);
      return resource ? this.addResource(resource.bytes, resource.type, { lagMs: resourceLagMs }) : url;
    });
    const copy = this.addPage(section, { title: page.title, ink: page.ink, modified: page.modified });
    return Object.assign(copy, { body: this.stored(html), created: page.created, recognised: page.recognised });
  }

  movePage(page: Page, section: Section): Page {
    const moved = this.copyPage(page, section);
    this.deletePage(page);
    return moved;
  }

  deletePage(page: Page): void {
    this.#forget(page.section.pages, page);
    this.touch(page.section);
  }

  /** Sets or removes a section's password. No stamp moves. */
  lockSection(section: Section, locked = true): void {
    section.locked = locked;
    this.state.serial++;
  }

  renameSection(section: Section, name: string): void {
    section.name = name;
    this.state.serial++;
  }

  /** Returns the section: the same one within a notebook, and one with new ids throughout in another. */
  moveSection(section: Section, parent: Container): Section {
    if (notebookOf(parent) === notebookOf(section)) {
      this.#forget(section.parent.sections, section);
      return this.#keep(parent.sections, Object.assign(section, { parent }));
    }
    const moved = this.addSection(parent, section.name, section);
    for (const page of section.pages) this.copyPage(page, moved).level = page.level;
    this.deleteSection(section);
    return Object.assign(moved, { modified: section.modified });
  }

  deleteSection(section: Section): void {
    for (const page of section.pages) this.state.items.delete(page.id);
    this.#forget(section.parent.sections, section);
  }

  deleteGroup(group: Group): void {
    this.#empty(group);
    this.#forget(group.parent.groups, group);
  }

  deleteNotebook(notebook: Notebook): void {
    this.#empty(notebook);
    this.#forget(this.notebooks, notebook);
  }

  #empty(container: Container): void {
    for (const section of sectionsUnder(container)) this.deleteSection(section);
    for (const group of groupsUnder(container)) this.state.items.delete(group.id);
  }

  #newContainer(name: string, location: string) {
    const id = containerId(++this.state.serial, this.quirks.workAccount || location !== 'me', this.user);
    return { id, name, created: this.clock.now(), modified: this.clock.now() };
  }

  #keep<T extends Item>(siblings: T[], item: T): T {
    siblings.push(item);
    this.state.items.set(item.id, item);
    return item;
  }

  #forget<T extends Item>(siblings: T[], item: T): void {
    remove(siblings, item);
    this.state.items.delete(item.id);
    this.state.serial++;
  }

  /** Moves a section's stamp, which can happen with no edit. */
  touch(section: Section): void {
    section.modified = this.clock.now();
    this.state.serial++;
  }

  /** Moves the stamps that were waiting for their edits to show. */
  moveDueStamps(): void {
    const now = this.clock.now();
    for (const section of this.#sectionsWithStampsDue) {
      const times = section.stampsDue ?? [];
      section.modified = Math.max(section.modified, ...times.filter((time) => time <= now));
      section.stampsDue = times.filter((time) => time > now);
      if (section.stampsDue.length === 0) this.#sectionsWithStampsDue.delete(section);
    }
  }

  #touchAfter(section: Section, lagMs: number): void {
    if (lagMs === 0 || this.quirks.sectionStampMoves === 'before-content') {
      this.touch(section);
      return;
    }
    section.stampsDue = [...(section.stampsDue ?? []), this.clock.now() + lagMs];
    this.#sectionsWithStampsDue.add(section);
  }

  /** Versions show in order, so a quick edit also brings the slow ones before it. */
  #keepServing(page: Page, lagMs: number): void {
    const now = this.clock.now();
    const { title, ink, revision } = page;
    const versions = [...(page.lagging ?? []), { title, body: bodyOf(page), ink, revision, until: Infinity }];
    const shortened = versions.map((version) => ({ ...version, until: Math.min(version.until, now + lagMs) }));
    page.lagging = shortened.filter(({ until }) => until > now);
  }
}
