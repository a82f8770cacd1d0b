// The account as OneDrive shows it: a notebook is a package, a group is a folder, and a section is a `.one` file.
import type { Account } from '../account.ts';
import { stamp } from '../clock.ts';
import { guid } from '../ids.ts';
import type { Container, Section } from '../model.ts';

export interface DriveItem {
  id: string;
  name: string;
  /** The notebook, group or section that it is. */
  of?: Container | Section;
  /** Absent for a file. */
  children?: () => DriveItem[];
}

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';

/** A personal item's id is OneNote's without its prefix. A work item's is `01` and, in base32, 4 bytes and a GUID. */
function itemId(oneNoteId: string): string {
  if (oneNoteId.startsWith('0-')) return oneNoteId.slice(2);
  const digits = BigInt(`0xd51be000${oneNoteId.slice(2).replaceAll('-', '')}`).toString(32);
  return `01${[...digits].map((digit) => BASE32[Number.parseInt(digit, 32)]).join('')}`;
}

const fileOf = (section: Section): DriveItem => ({ id: itemId(section.id), name: `${section.name}.one`, of: section });

function folderOf(container: Container): DriveItem {
  const id = itemId(container.id);
  const extras: DriveItem[] = [{ id: `${id}TOC`, name: 'Open Notebook.onetoc2' }];
  if (container.type === 'notebook') extras.push({ id: `${id}BIN`, name: 'OneNote_RecycleBin', children: () => [] });
  const children = () => [...extras, ...container.groups.map(folderOf), ...container.sections.map(fileOf)];
  return { id, name: container.name, of: container, children };
}

export function driveId({ user, quirks }: Account, location: string): string {
  return location === 'me' && !quirks.workAccount ? user.cid : `b!${guid(location)}`;
}

/** The root of a location's drive. Beside the notebooks it holds a folder that is none of our business. */
export function rootOf(account: Account, location: string): DriveItem {
  const notebooks = account.notebooks.filter((notebook) => notebook.location === location);
  const other: DriveItem = { id: 'PRIVATE', name: 'Private', children: () => [{ id: 'TAXES', name: 'Taxes.pdf' }] };
  return { id: 'root', name: 'root', children: () => [other, ...notebooks.map(folderOf)] };
}

export function itemWithId(from: DriveItem, id: string): DriveItem | undefined {
  if (from.id === id) return from;
  for (const child of from.children?.() ?? []) {
    const found = itemWithId(child, id);
    if (found) return found;
  }
  return undefined;
}

export function itemAtPath(root: DriveItem, path: string): DriveItem | undefined {
  let item: DriveItem | undefined = root;
  for (const name of path.split('/').filter(Boolean))
    item = item?.children?.().find((child) => child.name.toLowerCase() === name.toLowerCase());
  return item;
}

function facetOf({ of, children }: DriveItem): object {
  if (of?.type === 'notebook') return { package: { type: 'oneNote' } };
  return children ? { folder: { childCount: children().length } } : { file: { mimeType: 'application/msonenote' } };
}

/** A section's `size` can be far from the bytes sent, so here it always is. */
export function describeItem(item: DriveItem, drive: string): object {
  return {
    id: item.id,
    name: item.name,
    size: 170,
    lastModifiedDateTime: stamp(item.of?.modified ?? 0),
    parentReference: { driveId: drive },
    ...facetOf(item),
  };
}
