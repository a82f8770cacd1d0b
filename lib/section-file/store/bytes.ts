import { Failure } from '../../platform/errors.ts';

/** Random access to a file, so that what is embedded in it need not be in memory. */
export interface Bytes {
  size: number;
  /** The range is always inside the file. The result must not be overwritten by a later read. */
  read(offset: number, length: number): Buffer;
}

export interface Range {
  offset: number;
  length: number;
}

export const bytesOf = (buffer: Buffer): Bytes => ({
  size: buffer.length,
  read: (offset, length) => buffer.subarray(offset, offset + length),
});

export const damaged = (reason: string): Failure =>
  new Failure('invalid', `The section file is damaged: ${reason}.`, { code: 'damaged' });

export const cutOff = (): Failure =>
  new Failure('invalid', 'The section file is cut off. Copy or download it again.', { code: 'cut-off' });

const BLOCK_SIZE = 64 * 1024;
const MAX_BLOCKS = 128;
/** No structure comes near this. Embedded files do, but they are located and not read. */
const MAX_STRUCTURE = 64 * 1024 * 1024;

/** Checks every range against the file's size, and serves small reads from a few cached blocks. */
export class BlockReader {
  readonly size: number;
  readonly #bytes: Bytes;
  readonly #blocks = new Map<number, Buffer>();

  constructor(bytes: Bytes) {
    this.#bytes = bytes;
    this.size = bytes.size;
  }

  checked(range: Range): Range {
    if (!(range.offset >= 0 && range.length >= 0 && range.offset + range.length <= this.size)) throw cutOff();
    return range;
  }

  read(offset: number, length: number): Buffer {
    return this.atLeast(offset, length).subarray(0, length);
  }

  /** The bytes asked for, and as many after them as are at hand. */
  atLeast(offset: number, length: number): Buffer {
    this.checked({ offset, length });
    if (length > MAX_STRUCTURE) throw damaged('a structure is too large');
    const inBlock = offset % BLOCK_SIZE;
    if (inBlock + length > BLOCK_SIZE) return this.#bytes.read(offset, length);
    return this.#block(offset - inBlock).subarray(inBlock);
  }

  #block(start: number): Buffer {
    let block = this.#blocks.get(start);
    if (block) return block;
    if (this.#blocks.size >= MAX_BLOCKS) this.#blocks.clear();
    block = this.#bytes.read(start, Math.min(BLOCK_SIZE, this.size - start));
    this.#blocks.set(start, block);
    return block;
  }
}

/** Exact for any offset or length that a real file can have. */
export const readUint64 = (buffer: Buffer, at: number): number =>
  buffer.readUInt32LE(at) + buffer.readUInt32LE(at + 4) * 2 ** 32;
