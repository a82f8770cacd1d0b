// Objects as the rest of the reader sees them: properties by number, with references followed. [MS-ONESTORE] 2.6.
import { type BlockReader, damaged, type Range } from './bytes.ts';
import { type Id, NO_ID } from './ids.ts';
import type { Revision, StoredObject } from './store.ts';

const MAX_NESTING = 16;
const Kind = {
  nothing: 1,
  boolean: 2,
  byte: 3,
  eightBytes: 6,
  bytes: 7,
  object: 8,
  objects: 9,
  space: 10,
  spaces: 11,
  context: 12,
  contexts: 13,
  sets: 16,
  set: 17,
};

type Value = boolean | Buffer | { objects: Id[] } | { spaces: Id[] } | { sets: Properties[] };

/** A property that is missing, or of another kind than the one asked for, reads as absent. */
export class Properties {
  readonly #values: Map<number, Value>;
  readonly #space: Space;

  constructor(values: Map<number, Value>, space: Space) {
    this.#values = values;
    this.#space = space;
  }

  has(property: number): boolean {
    return this.#values.has(property);
  }

  flag(property: number): boolean | undefined {
    const value = this.#values.get(property);
    return typeof value === 'boolean' ? value : undefined;
  }

  bytes(property: number): Buffer | undefined {
    const value = this.#values.get(property);
    return value instanceof Buffer ? value : undefined;
  }

  /** The width of one property differs between writers. */
  integer(property: number): number | undefined {
    const bytes = this.bytes(property);
    return bytes?.length ? bytes.readUIntLE(0, Math.min(bytes.length, 4)) : undefined;
  }

  float(property: number): number | undefined {
    const bytes = this.bytes(property);
    const value = bytes?.length === 4 ? bytes.readFloatLE() : undefined;
    return Number.isFinite(value) ? value : undefined;
  }

  /** UTF-16, without the NUL that may end it. */
  text(property: number): string | undefined {
    const text = this.bytes(property)?.toString('utf16le');
    return text?.endsWith('\0') ? text.slice(0, -1) : text;
  }

  /** Keeps the positions: an object that is missing is `undefined`. */
  slots(property: number): (SpaceObject | undefined)[] {
    const value = this.#values.get(property);
    return typeof value === 'object' && 'objects' in value ? value.objects.map((id) => this.#space.object(id)) : [];
  }

  objects(property: number): SpaceObject[] {
    return this.slots(property).filter((object) => object !== undefined);
  }

  object(property: number): SpaceObject | undefined {
    return this.slots(property)[0];
  }

  spaces(property: number): Id[] {
    const value = this.#values.get(property);
    return typeof value === 'object' && 'spaces' in value ? value.spaces.filter((id) => id !== NO_ID) : [];
  }

  sets(property: number): Properties[] {
    const value = this.#values.get(property);
    return typeof value === 'object' && 'sets' in value ? value.sets : [];
  }
}

function parseProperties(buffer: Buffer, { resolve }: StoredObject, space: Space): Properties {
  let at = 0;
  const take = (length: number): number => {
    if (at + length > buffer.length) throw damaged('an object is longer than its place');
    at += length;
    return at - length;
  };
  const word = () => buffer.readUInt32LE(take(4));
  const words = (count: number): number[] => {
    const values = [];
    while (values.length < count) values.push(word());
    return values;
  };
  const bytes = (length: number) => buffer.subarray(take(length), at);

  const objectsHeader = word();
  const compactObjects = words(objectsHeader & 0xffffff);
  const spacesHeader = objectsHeader >>> 31 ? 0 : word();
  const compactSpaces = words(spacesHeader & 0xffffff);
  const hasContexts = (spacesHeader >>> 30) & 1;
  if (hasContexts) words(word() & 0xffffff);
  const streams = resolve?.({ objects: compactObjects, spaces: compactSpaces }) ?? { objects: [], spaces: [] };
  const used = { objects: 0, spaces: 0 };
  const nextIds = (stream: 'objects' | 'spaces', count: number): Id[] => {
    used[stream] += count;
    return streams[stream].slice(used[stream] - count, used[stream]);
  };

  function readValue(header: number, depth: number): Value {
    const kind = (header >>> 26) & 0x1f;
    if (kind >= Kind.byte && kind <= Kind.eightBytes) return bytes(1 << (kind - Kind.byte));
    switch (kind) {
      case Kind.boolean:
        return header >>> 31 === 1;
      case Kind.bytes:
        return bytes(word());
      case Kind.object:
      case Kind.objects:
        return { objects: nextIds('objects', kind === Kind.object ? 1 : word()) };
      case Kind.space:
      case Kind.spaces:
        return { spaces: nextIds('spaces', kind === Kind.space ? 1 : word()) };
      case Kind.nothing:
      case Kind.context:
        return true;
      case Kind.contexts:
        return word() > 0;
      case Kind.set:
        return { sets: [readSet(depth + 1)] };
      case Kind.sets: {
        const count = word();
        const sets: Properties[] = [];
        if (count > 0) word();
        while (sets.length < count) sets.push(readSet(depth + 1));
        return { sets };
      }
      default:
        throw damaged('a property is of an unknown kind');
    }
  }

  function readSet(depth: number): Properties {
    if (depth > MAX_NESTING) throw damaged('properties are nested too deeply');
    const values = new Map<number, Value>();
    for (const header of words(buffer.readUInt16LE(take(2)))) values.set(header & 0x3ffffff, readValue(header, depth));
    return new Properties(values, space);
  }

  return readSet(0);
}

export class SpaceObject {
  readonly id: Id;
  readonly type: number;
  readonly #stored: StoredObject;
  readonly #space: Space;
  #properties: Properties | undefined;

  constructor(id: Id, stored: StoredObject, space: Space) {
    this.id = id;
    this.type = stored.type;
    this.#stored = stored;
    this.#space = space;
  }

  /** Parsed on first use, so that reading a page's text does not touch its strokes. */
  get properties(): Properties {
    const range = this.#stored.properties;
    this.#properties ??= range
      ? parseProperties(this.#space.file.read(range.offset, range.length), this.#stored, this.#space)
      : new Properties(new Map(), this.#space);
    return this.#properties;
  }

  get file(): Range | undefined {
    return this.#stored.file?.();
  }

  get extension(): string | undefined {
    return this.#stored.extension;
  }
}

export class Space {
  readonly file: BlockReader;
  readonly #revision: Revision;
  readonly #objects = new Map<Id, SpaceObject>();

  constructor(file: BlockReader, revision: Revision) {
    this.file = file;
    this.#revision = revision;
  }

  root(role: number): SpaceObject | undefined {
    return this.object(this.#revision.roots.get(role) ?? NO_ID);
  }

  object(id: Id): SpaceObject | undefined {
    let object = this.#objects.get(id);
    if (object || id === NO_ID) return object;
    const stored = this.#revision.objects.get(id);
    if (!stored) return undefined;
    object = new SpaceObject(id, stored, this);
    this.#objects.set(id, object);
    return object;
  }
}
