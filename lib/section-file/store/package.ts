// The container that OneDrive and SharePoint send. [MS-ONESTORE] 2.7 and 2.8.
// It is a heap of data elements. An index leads from a cell (a context and a space) to a revision, and from there to groups
// of objects.
import { Failure } from '../../platform/errors.ts';
import { type BlockReader, damaged, type Range } from './bytes.ts';
import { type Id, Ids, NO_ID, numberOf } from './ids.ts';
import { Records } from './records.ts';
import { locked, type Revision, Role, type Store, type StoredObject } from './store.ts';

const Type = {
  element: 0x01,
  blob: 0x02,
  excludedData: 0x03,
  blobDeclaration: 0x05,
  storageRoot: 0x07,
  revisionRoot: 0x0a,
  currentRevision: 0x0b,
  revisionEntry: 0x0d,
  cellEntry: 0x0e,
  manifestEntry: 0x11,
  elements: 0x15,
  data: 0x16,
  declaration: 0x18,
  objectGroup: 0x19,
  revision: 0x1a,
  blobReference: 0x1c,
  fragment: 0x6a,
  package: 0x7a,
};
const Partition = { properties: 1, type: 4 };
const SECTION_ROOT = '84defab9-aaa3-4a0d-a3a8-520c77ac7073.2';

/** A compact id of 0 is a null reference, which the record's own list may leave out. */
function byPosition(compact: number[], listed: Id[]): Id[] {
  if (listed.length >= compact.length) return listed;
  let next = 0;
  return compact.map((id) => (id === 0 ? NO_ID : (listed[next++] ?? NO_ID)));
}

export class PackageStore implements Store {
  readonly ids = new Ids();
  readonly sectionSpace: Id;
  readonly #file: BlockReader;
  /** Where each data element's first inner record is. */
  readonly #elements = new Map<Id, number>();
  /** The element of each space in the default context, and of each revision. */
  readonly #cells = new Map<Id, Id>();
  readonly #revisions = new Map<Id, Id>();

  /** `start` is the offset of the first record. */
  constructor(file: BlockReader, start: number) {
    this.#file = file;
    const index = this.#locateElements(start);
    const cells: { context: Id; space: Id; element: Id }[] = [];
    let manifest = NO_ID;
    for (const record of this.#recordsOf(index)) {
      if (record.type === Type.manifestEntry) manifest = record.id();
      if (record.type === Type.cellEntry)
        cells.push({ context: record.id(), space: record.id(), element: record.id() });
      if (record.type === Type.revisionEntry) this.#revisions.set(record.id(), record.id());
    }
    const section = this.#sectionCell(manifest);
    this.sectionSpace = section.space;
    for (const { context, space, element } of cells) {
      if (context === section.context) this.#cells.set(space, element);
    }
  }

  current(space: Id): Revision | undefined {
    let newest = NO_ID;
    for (const record of this.#recordsOf(this.#cells.get(space))) {
      if (record.type === Type.currentRevision) newest = record.id();
    }
    if (newest === NO_ID) return undefined;

    const chain = new Map<Id, { roots: [number, Id][]; groups: Id[] }>();
    for (let id = newest; id !== NO_ID && !chain.has(id); ) {
      const manifest = this.#readManifest(id);
      chain.set(id, manifest);
      id = manifest.base;
    }
    const oldestFirst = [...chain.values()].reverse();
    const revision: Revision = { roots: new Map(oldestFirst.flatMap(({ roots }) => roots)), objects: new Map() };
    if (revision.roots.has(Role.encryptionKey)) throw locked();
    const groups = new Set(oldestFirst.flatMap((manifest) => manifest.groups));
    for (const group of groups) this.#readGroup(group, space, revision);
    return revision;
  }

  /** Returns the id of the index to use. */
  #locateElements(start: number): Id {
    const records = new Records(this.#file, this.ids, start);
    let index = NO_ID;
    let element = NO_ID;
    for (;;) {
      records.advance();
      const { type, isEnd } = records;
      if (isEnd && (type === Type.elements || type === Type.package)) return index;
      if (isEnd) continue;
      if (type === Type.package) index = records.id();
      else if (type === Type.element) {
        element = records.id();
        this.#elements.set(element, records.next);
      }
      // The index does not always name every revision that another builds on.
      else if (type === Type.revision) this.#revisions.set(records.id(), element);
      else if (type === 0) throw damaged('its records stop early');
      else if (type === Type.fragment) {
        const message =
          'The section file is stored in fragments, which cannot be read. Export the section from OneNote.';
        throw new Failure('unsupported', message, { code: 'fragments' });
      }
    }
  }

  *#recordsOf(element: Id | undefined): Generator<Records> {
    const start = this.#elements.get(element ?? NO_ID);
    if (start === undefined) throw damaged('a part that it refers to is missing');
    const records = new Records(this.#file, this.ids, start);
    for (records.advance(); records.type !== Type.element; records.advance()) {
      if (!records.isEnd) yield records;
    }
  }

  #sectionCell(manifest: Id): { context: Id; space: Id } {
    for (const record of this.#recordsOf(manifest)) {
      const isSection = record.type === Type.storageRoot && this.ids.text(record.id()) === SECTION_ROOT;
      if (isSection) return { context: record.id(), space: record.id() };
    }
    throw damaged('it names no section');
  }

  #readManifest(revision: Id) {
    const roots: [number, Id][] = [];
    const groups: Id[] = [];
    let base = NO_ID;
    for (const record of this.#recordsOf(this.#revisions.get(revision))) {
      if (record.type === Type.revision) {
        record.id();
        base = record.id();
      }
      if (record.type === Type.revisionRoot) roots.push([numberOf(record.id()), record.id()]);
      if (record.type === Type.objectGroup) groups.push(record.id());
    }
    return { base, roots, groups };
  }

  /** A group declares the parts of its objects, then gives their data in the same order. */
  #readGroup(group: Id, space: Id, { objects }: Revision): void {
    const declared: { id: Id; partition: number }[] = [];
    let next = 0;
    for (const record of this.#recordsOf(group)) {
      const { type } = record;
      if (type === Type.declaration || type === Type.blobDeclaration) {
        const id = record.id();
        if (type === Type.blobDeclaration) record.id();
        declared.push({ id, partition: record.integer() });
      } else if (type === Type.excludedData) {
        next++;
      } else if (type === Type.data || type === Type.blobReference) {
        const part = declared[next++];
        if (!part) throw damaged('an object has data but no declaration');
        const object = objects.get(part.id) ?? { type: 0 };
        objects.set(part.id, object);
        this.#readPart(record, part.partition, space, object);
      }
    }
  }

  #readPart(record: Records, partition: number, ownSpace: Id, object: StoredObject): void {
    const objects = record.list(() => record.id());
    const cells = record.list(() => ({ context: record.id(), space: record.id() }));
    if (record.type === Type.blobReference) {
      const blob = record.id();
      object.file = () => this.#blob(blob);
    } else if (partition === Partition.type) {
      object.type = this.#file.read(record.bytes().offset, 2).readUInt16LE();
    } else if (partition === Partition.properties) {
      const spaces = cells.map(({ space }) => space).filter((space) => space !== ownSpace);
      object.properties = record.bytes();
      object.resolve = (compact) => ({
        objects: byPosition(compact.objects, objects),
        spaces: byPosition(compact.spaces, spaces),
      });
    }
  }

  #blob(element: Id): Range | undefined {
    if (!this.#elements.has(element)) return undefined;
    for (const record of this.#recordsOf(element)) {
      if (record.type === Type.blob) return record.bytes();
    }
    return undefined;
  }
}
