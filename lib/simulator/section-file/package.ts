// Writes the container that OneDrive sends: [MS-FSSHTTPB] data elements, as [MS-ONESTORE] 2.7 and 2.8 use them.
import { guid } from '../ids.ts';
import { encodeProperties, type FileSpace, guidBytes, idStreams, objectsOf, text, uint } from './objects.ts';

const SECTION_FILE = '7b5c52e4-d88c-4da7-aeb1-5378d02996d3';
const PACKAGE = '638de92f-a6d4-4bc1-9a36-b3fc2511a5b7';
const SECTION_SCHEMA = '1f937cb4-b26f-445f-b9f8-17e20160e461';
const DEFAULT_CONTEXT = guidBytes('84defab9-aaa3-4a0d-a3a8-520c77ac7073');
const ROOT_ROLES = guidBytes('4a3717f8-1c14-49e7-9526-81d942de1741');
const ENCRYPTION_KEY_ROLE = 3;
const FILE_EXTENSION = 0x3424;
const NIL = Buffer.of(0);

const ElementKind = { index: 1, storage: 2, cell: 3, revision: 4, objectGroup: 5, blob: 10 };

function integer(value: number): Buffer {
  if (value === 0) return NIL;
  const width = Math.ceil((32 - Math.clz32(value)) / 7);
  return uint((2 * value + 1) * 2 ** (width - 1), width);
}

function id(guidPart: Buffer, number: number): Buffer {
  if (number < 2 ** 5) return Buffer.concat([uint(number * 8 + 4, 1), guidPart]);
  if (number < 2 ** 10) return Buffer.concat([uint(number * 64 + 32, 2), guidPart]);
  if (number < 2 ** 17) return Buffer.concat([uint(number * 128 + 64, 3), guidPart]);
  return Buffer.concat([Buffer.of(0x80), uint(number), guidPart]);
}

const list = (items: Buffer[]): Buffer => Buffer.concat([integer(items.length), ...items]);
const cellOf = (space: FileSpace): Buffer => Buffer.concat([id(DEFAULT_CONTEXT, 1), id(guidBytes(space.guid), 1)]);

class PackageWriter {
  /** The file, in pieces. An embedded file is one of them, and is not copied. */
  readonly parts: Buffer[] = [];
  readonly #guid: Buffer;
  #lastNumber = 0;

  constructor(seed: string) {
    this.#guid = guidBytes(guid(`elements of ${seed}`));
  }

  newId(): Buffer {
    return id(this.#guid, ++this.#lastNumber);
  }

  /** A record with `inside` holds other records, and has an end. */
  record(type: number, fields: Buffer[], inside?: () => void): void {
    const length = fields.reduce((sum, field) => sum + field.length, 0);
    const typeBits = type * 8 + (inside ? 4 : 0);
    if (type < 64 && length < 128) this.parts.push(uint(typeBits + length * 2 ** 9, 2));
    else this.parts.push(uint(2 + typeBits + Math.min(length, 32767) * 2 ** 17));
    if (length >= 32767) this.parts.push(integer(length));
    this.parts.push(...fields);
    if (!inside) return;
    inside();
    this.parts.push(type < 64 ? uint(type * 4 + 1, 1) : uint(type * 4 + 3, 2));
  }

  element(kind: number, inside: () => void, elementId = this.newId()): Buffer {
    this.record(0x01, [elementId, NIL, integer(kind)], inside);
    return elementId;
  }

  objectGroup(space: FileSpace): Buffer {
    const spaceGuid = guidBytes(guid(`objects of ${space.guid}`));
    const declarations: [number, Buffer[]][] = [];
    const data: [number, Buffer[]][] = [];
    for (const { source, number, references, spaces, body } of objectsOf(space)) {
      const objectId = id(spaceGuid, number);
      const addPart = (partition: number, bytes: Buffer, objects: Buffer[] = [], cells: Buffer[] = []) => {
        const sizes = [partition, bytes.length, objects.length, cells.length].map(integer);
        declarations.push([0x18, [objectId, ...sizes]]);
        data.push([0x16, [list(objects), list(cells), integer(bytes.length), bytes]]);
      };
      const { file } = source;
      const properties = file ? encodeProperties({ [FILE_EXTENSION]: text(file.extension) }).body : body;
      const compactSpaces = spaces.map((_, index) => index + 1);
      const propertySet = Buffer.concat([idStreams(references, compactSpaces), properties]);
      const referred = references.map((target) => id(spaceGuid, target));
      addPart(4, uint(source.type + (file ? 0x80000 : 0x60000)));
      addPart(1, propertySet, referred, spaces.map(cellOf));
      if (!file) continue;
      const blob = this.element(ElementKind.blob, () => this.record(0x02, [integer(file.bytes.length), file.bytes]));
      declarations.push([0x05, [objectId, blob, integer(2), NIL, NIL]]);
      data.push([0x1c, [NIL, NIL, blob]]);
    }
    const writeAll = (records: [number, Buffer[]][]) => () => {
      for (const [type, fields] of records) this.record(type, fields);
    };
    return this.element(ElementKind.objectGroup, () => {
      this.record(0x1d, [], writeAll(declarations));
      this.record(0x1e, [], writeAll(data));
    });
  }

  /** Writes a space with one revision, and returns what the index must say of it. */
  space(space: FileSpace, isLocked: boolean) {
    const spaceGuid = guidBytes(guid(`objects of ${space.guid}`));
    const group = this.objectGroup(space);
    const revision = this.newId();
    const roles = Object.keys(space.roots).map(Number);
    if (isLocked) roles.push(ENCRYPTION_KEY_ROLE);
    const revisionElement = this.element(ElementKind.revision, () => {
      this.record(0x1a, [revision, NIL]);
      for (const [index, role] of roles.entries()) this.record(0x0a, [id(ROOT_ROLES, role), id(spaceGuid, index + 1)]);
      this.record(0x19, [group]);
    });
    const cellElement = this.element(ElementKind.cell, () => this.record(0x0b, [revision]));
    return { cell: cellOf(space), cellElement, revision, revisionElement };
  }
}

/** The file, as pieces to be joined or written in turn. */
export function writePackage(section: FileSpace, pages: FileSpace[], { locked = false } = {}): Buffer[] {
  const writer = new PackageWriter(section.guid);
  const index = writer.newId();
  const schema = guidBytes(SECTION_SCHEMA);

  function writeElements(): void {
    const spaces = [section, ...pages].map((space) => writer.space(space, locked));
    const storage = writer.element(ElementKind.storage, () => {
      writer.record(0x0c, [schema]);
      writer.record(0x07, [id(DEFAULT_CONTEXT, 2), cellOf(section)]);
    });
    const writeIndex = () => {
      writer.record(0x11, [storage, NIL]);
      for (const { cell, cellElement, revision, revisionElement } of spaces) {
        writer.record(0x0e, [cell, cellElement, NIL]);
        writer.record(0x0d, [revision, revisionElement, NIL]);
      }
    };
    writer.element(ElementKind.index, writeIndex, index);
  }

  writer.parts.push(...[SECTION_FILE, section.guid, section.guid, PACKAGE].map(guidBytes), uint(0));
  writer.record(0x7a, [index, schema], () => writer.record(0x15, [NIL], writeElements));
  return writer.parts;
}
