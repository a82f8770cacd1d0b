// The lowest level of the desktop container: lists of file nodes, and the log that says how much of each is committed.
// [MS-ONESTORE] 2.3 and 2.4.
import { type BlockReader, damaged, type Range, readUint64 } from './bytes.ts';

const FRAGMENT_MAGIC = 0xf5f7f4c4;
const FRAGMENT_HEAD = 16;
const FRAGMENT_TAIL = 20;
const END_OF_FRAGMENT = 0xff;
const END_OF_TRANSACTION = 1;
const OFFSET_WIDTHS = [8, 4, 2, 4];
const LENGTH_WIDTHS = [4, 8, 1, 2];

export interface FileNode {
  id: number;
  /** What the node points to. Empty for a node with no reference. */
  target: Range;
  /** The node's own fields start at `at` in `buffer`. */
  buffer: Buffer;
  at: number;
}

const NOWHERE: Range = { offset: 0, length: 0 };

/** An 8-byte offset and a 4-byte length. */
export const readRange = (buffer: Buffer, at: number): Range => ({
  offset: readUint64(buffer, at),
  length: buffer.readUInt32LE(at + 8),
});

const isNil = ({ offset, length }: Range): boolean => length === 0 || offset >= 2 ** 63;

/** Formats 2 and 3 count in eights. */
function readField(buffer: Buffer, at: number, width: number, format: number): number {
  const value = width === 8 ? readUint64(buffer, at) : buffer.readUIntLE(at, width);
  return format >= 2 ? value * 8 : value;
}

function readNode(buffer: Buffer, start: number, header: number): FileNode {
  const id = header & 0x3ff;
  const at = start + 4;
  const hasReference = ((header >>> 27) & 0xf) !== 0;
  if (!hasReference) return { id, target: NOWHERE, buffer, at };
  const offsetFormat = (header >>> 23) & 3;
  const lengthFormat = (header >>> 25) & 3;
  const offsetWidth = OFFSET_WIDTHS[offsetFormat] as number;
  const lengthWidth = LENGTH_WIDTHS[lengthFormat] as number;
  const offset = readField(buffer, at, offsetWidth, offsetFormat);
  const length = readField(buffer, at + offsetWidth, lengthWidth, lengthFormat);
  return { id, target: { offset, length }, buffer, at: at + offsetWidth + lengthWidth };
}

// Where a fragment's content ends, and its reference to the next one starts. In the log, padding can follow that.
const endOfNodes = (length: number): number => length - FRAGMENT_TAIL;
const endOfEntries = (length: number): number => Math.floor((length - 12) / 8) * 8;

/** Follows a chain of fragments. They never overlap, so a chain that is longer than the file is a loop. */
function* fragments(file: BlockReader, first: Range, endOf: (length: number) => number): Generator<Buffer> {
  let total = 0;
  for (let range = first; !isNil(range); ) {
    total += range.length;
    const fragment = file.read(range.offset, range.length);
    if (endOf(range.length) < 0 || total > file.size) throw damaged('a chain of fragments is broken');
    yield fragment;
    range = readRange(fragment, endOf(range.length));
  }
}

export class NodeLists {
  readonly #file: BlockReader;
  /** How many nodes are committed, by list id. */
  readonly #counts = new Map<number, number>();

  constructor(file: BlockReader, log: Range, transactions: number) {
    this.#file = file;
    let left = transactions;
    for (const fragment of fragments(file, log, endOfEntries)) {
      for (let at = 0; left > 0 && at < endOfEntries(fragment.length); at += 8) {
        const list = fragment.readUInt32LE(at);
        if (list === END_OF_TRANSACTION) left--;
        else this.#counts.set(list, fragment.readUInt32LE(at + 4));
      }
      if (left === 0) break;
    }
  }

  /** The committed nodes of the list that starts at `first`. */
  read(first: Range): FileNode[] {
    const nodes: FileNode[] = [];
    for (const fragment of fragments(this.#file, first, endOfNodes)) {
      if (fragment.readUInt32LE(0) !== FRAGMENT_MAGIC) throw damaged('a list is not where it should be');
      const committed = this.#counts.get(fragment.readUInt32LE(8)) ?? 0;
      const end = endOfNodes(fragment.length);
      for (let at = FRAGMENT_HEAD; at + 4 <= end && nodes.length < committed; ) {
        const header = fragment.readUInt32LE(at);
        // The node that ends a fragment is not among those that the log counts.
        if (header === 0 || (header & 0x3ff) === END_OF_FRAGMENT) break;
        const size = (header >>> 10) & 0x1fff;
        if (size < 4 || at + size > end) throw damaged('a node has an impossible size');
        nodes.push(readNode(fragment, at, header));
        at += size;
      }
      if (nodes.length >= committed) break;
    }
    return nodes;
  }
}
