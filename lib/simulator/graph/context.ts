import type { Account } from '../account.ts';
import { GraphError, type Incoming, type Reply } from '../http.ts';
import { type Item, notebookOf, type Page, type Section } from '../model.ts';
import type { Copies } from './copies.ts';

export interface Context {
  account: Account;
  copies: Copies;
  request: Incoming;
  version: string;
  /** `me`, `sites/ID` or `groups/ID`. */
  location: string;
  /** The URL that the links in a reply start with. */
  root: string;
}

/** A method and a path under `onenote/`, in which `*` stands for the id that the handler gets. */
export type Routes = Record<string, (context: Context, id: string) => Reply>;

export function find<T extends Item['type']>({ account, location }: Context, type: T, id: string) {
  if (!/^\d-/.test(id)) throw new GraphError(400, 20112, 'That is not a valid id.');
  const item = account.state.items.get(id);
  if (item?.type !== type || notebookOf(item).location !== location) {
    throw new GraphError(404, 20102, `There is no such ${type}.`);
  }
  return item as Extract<Item, { type: T }>;
}

export function unlocked(section: Section): Section {
  if (section.locked) throw new GraphError(403, 20185, 'The section is encrypted.');
  return section;
}

export function writable(section: Section): Section {
  if (section.locked) throw new GraphError(403, 10004, 'The section has a password.');
  if (section.full) throw new GraphError(507, 30102, 'The section is full.');
  return section;
}

export function findPage(context: Context, id: string): Page {
  const page = find(context, 'page', id);
  unlocked(page.section);
  const isHidden = context.account.clock.now() < (page.hiddenUntil ?? 0);
  if (isHidden) throw new GraphError(404, 20102, 'There is no such page.');
  return page;
}
