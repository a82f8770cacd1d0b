// The container that OneNote for Windows writes to disk. [MS-ONESTORE] 2.5.
import { type BlockReader, damaged, type Range, readUint64 } from './bytes.ts';
import { type FileNode, NodeLists, readRange } from './file-nodes.ts';
import { guidText, type Id, Ids, NO_ID } from './ids.ts';
import { type CompactIds, locked, oldFormat, type Revision, type Store } from './store.ts';

const Node = {
  rootSpace: 0x04,
  space: 0x08,
  revisionList: 0x10,
  revision2007: 0x1b,
  revision: 0x1e,
  revisionInContext: 0x1f,
  idTableEntry: 0x24,
  object2007: 0x2d,
  largeObject2007: 0x2e,
  root: 0x5a,
  role: 0x5c,
  roleInContext: 0x5d,
  fileObject: 0x72,
  largeFileObject: 0x73,
  fileStore: 0x90,
  storedFile: 0x94,
  object: 0xa4,
  largeObject: 0xa5,
  objectGroup: 0xb0,
  readOnlyObject: 0xc4,
  largeReadOnlyObject: 0xc5,
};
const OBJECTS = new Set([Node.object, Node.largeObject, Node.readOnlyObject, Node.largeReadOnlyObject]);
const CURRENT_ROLE = 1;
const ENCRYPTED = 2;
const STORED_FILE_HEAD = 36;

interface Manifest {
  base: Manifest | undefined;
  encrypted: boolean;
  nodes: FileNode[];
}

/** A count of characters, then UTF-16. */
function readString(buffer: Buffer, at: number): { text: string; end: number } {
  const length = Math.min(buffer.readUInt32LE(at), 4096);
  const end = at + 4 + 2 * length;
  return { text: buffer.toString('utf16le', at + 4, end), end };
}

export class DesktopStore implements Store {
  readonly ids = new Ids();
  readonly sectionSpace: Id = NO_ID;
  readonly #file: BlockReader;
  readonly #lists: NodeLists;
  readonly #spaces = new Map<Id, Range>();
  readonly #fileStore: Range | undefined;
  #storedFiles: Map<string, Range> | undefined;

  constructor(file: BlockReader, header: Buffer) {
    this.#file = file;
    this.#lists = new NodeLists(file, readRange(header, 160), header.readUInt32LE(96));
    for (const { id, target, buffer, at } of this.#lists.read(readRange(header, 172))) {
      if (id === Node.rootSpace) this.sectionSpace = this.ids.read(buffer, at);
      if (id === Node.space) this.#spaces.set(this.ids.read(buffer, at), target);
      if (id === Node.fileStore) this.#fileStore = target;
    }
  }

  current(space: Id): Revision | undefined {
    const spaceList = this.#spaces.get(space);
    if (!spaceList) throw damaged('a part that it refers to is missing');
    const revisionList = this.#lists.read(spaceList).findLast(({ id }) => id === Node.revisionList);
    const newest = revisionList && this.#currentManifest(revisionList.target);
    if (!newest) return undefined;
    if (newest.encrypted) throw locked();

    const chain: Manifest[] = [];
    for (let manifest: Manifest | undefined = newest; manifest; manifest = manifest.base) chain.push(manifest);
    const revision: Revision = { roots: new Map(), objects: new Map() };
    const groupsRead = new Set<number>();
    for (const { id, target, buffer, at } of chain.reverse().flatMap(({ nodes }) => nodes)) {
      if (id === Node.object2007 || id === Node.largeObject2007) throw oldFormat();
      if (id === Node.root) revision.roots.set(buffer.readUInt32LE(at + 20), this.ids.read(buffer, at));
      if (id !== Node.objectGroup || groupsRead.has(target.offset)) continue;
      groupsRead.add(target.offset);
      this.#readGroup(target, revision);
    }
    return revision;
  }

  /** The last revision to be given the current role outside any context. Contexts hold a page's history. */
  #currentManifest(list: Range): Manifest | undefined {
    const manifests = new Map<Id, Manifest>();
    let open: Manifest | undefined;
    let current: Manifest | undefined;
    for (const node of this.#lists.read(list)) {
      const { id, buffer, at } = node;
      if (id === Node.revision2007 || id === Node.revision || id === Node.revisionInContext) {
        const roleAt = at + (id === Node.revision2007 ? 48 : 40);
        const base = manifests.get(this.ids.read(buffer, at + 20));
        open = { base, encrypted: buffer.readUInt16LE(roleAt + 4) === ENCRYPTED, nodes: [] };
        manifests.set(this.ids.read(buffer, at), open);
        const inContext = id === Node.revisionInContext && this.ids.read(buffer, at + 46) !== NO_ID;
        if (!inContext && buffer.readUInt32LE(roleAt) === CURRENT_ROLE) current = open;
      } else if (id === Node.role || id === Node.roleInContext) {
        const inContext = id === Node.roleInContext && this.ids.read(buffer, at + 24) !== NO_ID;
        if (inContext || buffer.readUInt32LE(at + 20) !== CURRENT_ROLE) continue;
        current = manifests.get(this.ids.read(buffer, at));
        if (!current) throw damaged('the current revision is missing');
      } else open?.nodes.push(node);
    }
    return current;
  }

  #readGroup(list: Range, { objects }: Revision): void {
    const table = new Map<number, Id>();
    const expand = (compact: number): Id => {
      const base = compact === 0 ? undefined : table.get(compact >>> 8);
      return base === undefined ? NO_ID : base + (compact & 0xff);
    };
    const resolve = (compact: CompactIds) => ({
      objects: compact.objects.map(expand),
      spaces: compact.spaces.map(expand),
    });
    for (const { id, target, buffer, at } of this.#lists.read(list)) {
      if (id === Node.idTableEntry) {
        table.set(buffer.readUInt32LE(at), this.ids.base(buffer, at + 4));
      } else if (OBJECTS.has(id)) {
        const type = buffer.readUInt16LE(at + 4);
        objects.set(expand(buffer.readUInt32LE(at)), { type, properties: target, resolve });
      } else if (id === Node.fileObject || id === Node.largeFileObject) {
        const reference = readString(buffer, at + (id === Node.fileObject ? 9 : 12));
        objects.set(expand(buffer.readUInt32LE(at)), {
          type: buffer.readUInt16LE(at + 4),
          file: () => this.#storedFile(reference.text),
          extension: readString(buffer, reference.end).text,
        });
      }
    }
  }

  /** A reference of any other form names a file that is not in the section. */
  #storedFile(reference: string): Range | undefined {
    const guid = reference.match(/^<ifndf>\{(.{36})\}/)?.[1]?.toLowerCase();
    if (!guid || !this.#fileStore) return undefined;
    if (!this.#storedFiles) {
      const nodes = this.#lists.read(this.#fileStore).filter(({ id }) => id === Node.storedFile);
      this.#storedFiles = new Map(nodes.map(({ target, buffer, at }) => [guidText(buffer, at), target]));
    }
    const stored = this.#storedFiles.get(guid);
    if (!stored) return undefined;
    const length = readUint64(this.#file.read(stored.offset, STORED_FILE_HEAD), 16);
    return this.#file.checked({ offset: stored.offset + STORED_FILE_HEAD, length });
  }
}
