// Which folder and file each thing gets. A thing keeps the path that it had for as long as its name and place stay,
// and a new one takes the first name that nothing has, in any letter case.
import type { Dirent } from 'node:fs';
import type { MirrorSession } from '../../mirror/session.ts';
import { clamp } from '../../platform/numbers.ts';
import type { Destination } from './destination.ts';
import type { DocumentEntry, FolderEntry } from './journal.ts';
import { firstFree, folded, folderOf, pathIn, safeName } from './names.ts';

/** Windows programs take paths of 260 characters, and the export's own folder needs some. */
const PATH_LENGTH = 200;
const FOLDER_NAME_LENGTH = 50;
const PAGE_NAME_LENGTH = 80;
export const SHORTEST_LIMIT = 20;
/** `.assets/image-100.jpeg` and a number. */
const ROOM_AFTER_PAGE_NAME = 28;

/** How long a name in this folder may be, if `roomAfter` more characters are to follow it. */
export const nameLimit = (folder: string, roomAfter: number, most = PAGE_NAME_LENGTH): number =>
  clamp(PATH_LENGTH - folder.length - roomAfter, SHORTEST_LIMIT, most);

interface Named {
  id: string;
  name: string;
}

/** The things that are still named and placed as the journal has them, with their paths. */
function keptPaths(things: Named[], folder: string, earlier: Map<string, Named & { path: string }>) {
  const kept = new Map<string, string>();
  for (const { id, name } of things) {
    const entry = earlier.get(id);
    if (entry && folderOf(entry.path) === folder && folded(entry.name) === folded(name)) kept.set(id, entry.path);
  }
  return kept;
}

/** A folder that is there is shared, under its own spelling. A link or a file of that name is not. */
export function freeFolder(onDisk: Map<string, Dirent>, stem: string, taken = new Set<string>()): string {
  const isFree = (name: string) => !taken.has(folded(name)) && onDisk.get(folded(name))?.isDirectory() !== false;
  const name = firstFree(stem, '', isFree);
  const existing = onDisk.get(folded(name))?.name;
  return existing === undefined || existing.normalize('NFC') === name ? name : existing;
}

/** A folder for everything in the catalog, so that a narrower export places its part as a whole one would. */
export function layOutFolders({ disk, journal }: Destination, catalog: MirrorSession['catalog']) {
  const children = Map.groupBy([...catalog.groups.values(), ...catalog.sections.values()], (child) => child.parentId);
  const folders = new Map<string, FolderEntry>();

  function place(things: (Named & { location?: string })[], parent?: FolderEntry): void {
    const folder = parent?.path ?? '';
    const limit = nameLimit(folder, PAGE_NAME_LENGTH, FOLDER_NAME_LENGTH);
    const named = things.map(({ id, name, location }) => ({ id, name: safeName(name, limit), location }));
    const kept = keptPaths(named, folder, journal.folders);
    for (const [id, path] of kept) if (disk.stat(path) && !disk.isFolder(path)) kept.delete(id);
    const taken = new Set([...kept.values()].map((path) => folded(path.slice(path.lastIndexOf('/') + 1))));
    const onDisk = kept.size < named.length ? disk.list(folder) : new Map();
    for (const { id, name, location } of named) {
      let path = kept.get(id);
      if (!path) {
        const free = freeFolder(onDisk, name, taken);
        taken.add(folded(free));
        path = pathIn(folder, free);
      }
      const entry = { id, parentId: parent?.id, location: parent ? undefined : location, name, path };
      folders.set(id, entry);
      if (children.has(id)) place(children.get(id) ?? [], entry);
    }
  }

  // A section that was only ever reached by its id has no known place.
  const unplaced = (children.get(undefined) ?? []).map(({ id, name }) => ({ id, name }));
  place([...catalog.notebooks.values(), ...unplaced]);
  return folders;
}

/** Hands out the paths of Markdown files. */
export class DocumentPaths {
  readonly #destination: Destination;
  /** Folded. */
  readonly #taken = new Set<string>();

  constructor(destination: Destination) {
    this.#destination = destination;
    for (const { path } of destination.journal.documents.values()) this.#taken.add(folded(path));
  }

  /** Of things with one title, the first gets the plain name. */
  place(things: { id: string; title: string }[], parent: FolderEntry | undefined): DocumentEntry[] {
    const { disk, journal } = this.#destination;
    const folder = parent?.path ?? '';
    const limit = nameLimit(folder, ROOM_AFTER_PAGE_NAME);
    const named = things.map(({ id, title }) => ({ id, name: safeName(title, limit) }));
    const kept = keptPaths(named, folder, journal.documents);
    // A run that was cut short may have chosen a path that the user has taken since.
    for (const [id, path] of kept) if (!journal.files.has(path) && disk.stat(path)) kept.delete(id);
    const onDisk = kept.size < named.length ? disk.list(folder) : new Map();
    const lastNumbers = new Map<string, number>();

    const isFree = (name: string) => !onDisk.has(folded(name)) && !this.#taken.has(folded(pathIn(folder, name)));
    return named.map(({ id, name }) => {
      const path = kept.get(id) ?? pathIn(folder, firstFree(name, '.md', isFree, lastNumbers));
      this.#taken.add(folded(path));
      return { id, parentId: parent?.id, name, path };
    });
  }
}
