// The objects of a section file, before they have ids or bytes.

/** A property's kind, as [MS-ONESTORE] 2.6.6 numbers it, with its value. */
export type Value =
  | { kind: 2; flag: boolean }
  | { kind: 3 | 4 | 5 | 6 | 7; bytes: Buffer }
  | { kind: 8 | 9; objects: FileObject[] }
  | { kind: 11; spaces: FileSpace[] }
  | { kind: 16; sets: PropertySet[] };

/** By property number. An undefined value is left out. */
export type PropertySet = Record<number, Value | undefined>;

export interface FileObject {
  type: number;
  properties: PropertySet;
  file?: { bytes: Buffer; extension: string };
}

export interface FileSpace {
  guid: string;
  /** The content, the metadata and the version data, by their roles. */
  roots: { 1: FileObject; 2?: FileObject; 4?: FileObject };
}

export const object = (type: number, properties: PropertySet = {}): FileObject => ({ type, properties });

export function uint(value: number, width = 4): Buffer {
  const buffer = Buffer.allocUnsafe(width);
  for (let at = 0, rest = value; at < width; at++, rest = Math.floor(rest / 256)) buffer[at] = rest % 256;
  return buffer;
}

export const float32 = (value: number): Buffer => Buffer.from(Float32Array.of(value).buffer);

/** In Windows byte order. */
export function guidBytes(guid: string): Buffer {
  const bytes = Buffer.from(guid.replaceAll('-', ''), 'hex');
  bytes.subarray(0, 4).swap32();
  bytes.subarray(4, 8).swap16();
  return bytes;
}

export const flag = (isSet: boolean): Value | undefined => (isSet ? { kind: 2, flag: true } : undefined);
export const byte = (value: number): Value => ({ kind: 3, bytes: uint(value, 1) });
export const short = (value: number): Value => ({ kind: 4, bytes: uint(value, 2) });
export const word = (value: number): Value => ({ kind: 5, bytes: uint(value) });
export const float = (value: number): Value => ({ kind: 5, bytes: float32(value) });
export const bytes = (value: Buffer): Value => ({ kind: 7, bytes: value });
export const text = (value: string): Value => bytes(Buffer.from(`${value}\0`, 'utf16le'));
export const one = (target: FileObject): Value => ({ kind: 8, objects: [target] });
export const many = (objects: FileObject[]): Value => ({ kind: 9, objects });
export const sets = (values: PropertySet[]): Value | undefined =>
  values.length > 0 ? { kind: 16, sets: values } : undefined;

/** A length in px, stored in half inches. */
export const length = (px: number | undefined): Value | undefined => (px === undefined ? undefined : float(px / 48));

/** In tenths of a microsecond since 1601. */
export const fileTime = (ms: number): Value => ({
  kind: 6,
  bytes: Buffer.from(BigUint64Array.of(BigInt(Math.floor(ms) + 11_644_473_600_000) * 10_000n).buffer),
});

/** A property set's bytes, and what it refers to, in order. */
export function encodeProperties(properties: PropertySet) {
  const objects: FileObject[] = [];
  const spaces: FileSpace[] = [];
  const parts: Buffer[] = [];

  function writeValue(value: Value): void {
    if (value.kind === 7) parts.push(uint(value.bytes.length));
    if ('bytes' in value) parts.push(value.bytes);
    if (value.kind === 9) parts.push(uint(value.objects.length));
    if ('objects' in value) for (const target of value.objects) objects.push(target);
    if (value.kind === 11) {
      parts.push(uint(value.spaces.length));
      spaces.push(...value.spaces);
    }
    if (value.kind === 16) {
      parts.push(uint(value.sets.length), uint(17 << 26));
      value.sets.forEach(writeSet);
    }
  }

  function writeSet(set: PropertySet): void {
    const entries = Object.entries(set).filter((entry): entry is [string, Value] => entry[1] !== undefined);
    parts.push(uint(entries.length, 2));
    for (const [number, value] of entries) {
      const flagBit = value.kind === 2 && value.flag ? 2 ** 31 : 0;
      parts.push(uint(Number(number) + (value.kind << 26) + flagBit));
    }
    for (const [, value] of entries) writeValue(value);
  }

  writeSet(properties);
  return { objects, spaces, body: Buffer.concat(parts) };
}

/** The streams of compact ids that stand in front of a property set. */
export function idStreams(objects: number[], spaces: number[]): Buffer {
  const noSpaces = 2 ** 31;
  const words =
    spaces.length > 0
      ? [objects.length, ...objects, spaces.length, ...spaces]
      : [objects.length + noSpaces, ...objects];
  return Buffer.from(Uint32Array.from(words).buffer);
}

/** Every object that a space's roots lead to, numbered from 1 and encoded. */
export function objectsOf(space: FileSpace) {
  const numbers = new Map(Object.values(space.roots).map((root, index) => [root, index + 1]));
  const encoded = [];
  // A map's iterator also reaches the entries that are added on the way.
  for (const [source, number] of numbers) {
    const { objects, spaces, body } = encodeProperties(source.properties);
    const references = objects.map((target) => {
      if (!numbers.has(target)) numbers.set(target, numbers.size + 1);
      return numbers.get(target) as number;
    });
    encoded.push({ source, number, references, spaces, body });
  }
  return encoded;
}
