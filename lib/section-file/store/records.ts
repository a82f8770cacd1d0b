// The lowest level of the package container: a flat run of records, each with a type and a length. [MS-FSSHTTPB] 2.2.1.
import { type BlockReader, damaged, type Range, readUint64 } from './bytes.ts';
import { type Id, type Ids, NO_ID } from './ids.ts';

const LONG_LENGTH = 32767;

/** Steps from record to record, and reads the fields of the one that it is on. */
export class Records {
  /** The current record's type. */
  type = 0;
  /** Whether it only closes an earlier record. */
  isEnd = false;
  /** Where the next record starts. */
  next: number;
  readonly #file: BlockReader;
  readonly #ids: Ids;
  #position = 0;
  #window: Buffer = Buffer.alloc(0);
  #windowStart = 0;

  constructor(file: BlockReader, ids: Ids, start: number) {
    this.#file = file;
    this.#ids = ids;
    this.next = start;
  }

  advance(): void {
    this.#position = this.next;
    const first = this.#peek();
    const form = first & 3;
    let length = 0;
    this.isEnd = (form & 1) === 1;
    if (form === 1) this.type = this.#unsigned(1) >>> 2;
    else if (form === 3) this.type = this.#unsigned(2) >>> 2;
    else if (form === 0) {
      const header = this.#unsigned(2);
      this.type = (header >>> 3) & 0x3f;
      length = header >>> 9;
    } else {
      const header = this.#unsigned(4);
      this.type = (header >>> 3) & 0x3fff;
      length = header >>> 17 === LONG_LENGTH ? this.integer() : header >>> 17;
    }
    this.next = this.#position + length;
  }

  /** The lowest set bit of the first byte gives the width. */
  integer(): number {
    const first = this.#peek();
    if (first === 0) return this.#unsigned(1);
    const width = 32 - Math.clz32(first & -first);
    if (width <= 6) return Math.floor(this.#unsigned(width) / 2 ** width);
    this.#position++;
    if (width === 7) return this.#unsigned(6) * 2;
    const at = this.#take(8);
    return readUint64(this.#window, at);
  }

  id(): Id {
    const first = this.#peek();
    let number: number;
    if (first === 0) {
      this.#position++;
      return NO_ID;
    }
    if ((first & 0x07) === 0x04) number = this.#unsigned(1) >>> 3;
    else if ((first & 0x3f) === 0x20) number = this.#unsigned(2) >>> 6;
    else if ((first & 0x7f) === 0x40) number = this.#unsigned(3) >>> 7;
    else if (first === 0x80) number = Math.floor(this.#unsigned(5) / 256);
    else throw damaged('an id has an unknown form');
    const at = this.#take(16);
    return this.#ids.base(this.#window, at) + number;
  }

  /** A count, then that many items. */
  list<T>(item: () => T): T[] {
    const count = this.integer();
    if (count > this.next - this.#position) throw damaged('a list is longer than its record');
    const items: T[] = [];
    while (items.length < count) items.push(item());
    return items;
  }

  /** A length, then bytes, which are located and not read. */
  bytes(): Range {
    const length = this.integer();
    return this.#file.checked({ offset: this.#position, length });
  }

  #peek(): number {
    const byte = this.#unsigned(1);
    this.#position--;
    return byte;
  }

  #unsigned(width: number): number {
    const at = this.#take(width);
    return this.#window.readUIntLE(at, width);
  }

  /** Moves past `length` bytes, and says where they are in the window. */
  #take(length: number): number {
    let at = this.#position - this.#windowStart;
    if (at < 0 || at + length > this.#window.length) {
      this.#window = this.#file.atLeast(this.#position, length);
      this.#windowStart = this.#position;
      at = 0;
    }
    this.#position += length;
    return at;
  }
}
