/** Stands for an extended GUID, which is a GUID and a number. It means something only within one open file. */
export type Id = number;
export const NO_ID: Id = 0;

/** A GUID stored in Windows byte order, as lower-case text. */
export function guidText(buffer: Buffer, at = 0): string {
  const hex = (from: number, to: number) => buffer.toString('hex', at + from, at + to);
  const reversed = (from: number, to: number) =>
    buffer
      .readUIntLE(at + from, to - from)
      .toString(16)
      .padStart(2 * (to - from), '0');
  return [reversed(0, 4), reversed(4, 6), reversed(6, 8), hex(8, 10), hex(10, 16)].join('-');
}

/** A file has millions of extended GUIDs and far fewer GUIDs, so each is kept as a GUID's index and its number. */
export class Ids {
  readonly #guids = ['\0'.repeat(16)];
  readonly #indexes = new Map([['\0'.repeat(16), 0]]);

  /** The id of the GUID at `at` with the number 0. Adding a number to it gives that number's id. */
  base(buffer: Buffer, at: number): Id {
    const guid = buffer.toString('latin1', at, at + 16);
    let index = this.#indexes.get(guid);
    if (index === undefined) {
      index = this.#guids.push(guid) - 1;
      this.#indexes.set(guid, index);
    }
    return index * 2 ** 32;
  }

  /** Reads 20 bytes: a GUID, then its number. */
  read(buffer: Buffer, at: number): Id {
    return buffer.readUInt32LE(at + 16) + this.base(buffer, at);
  }

  /** `GUID.NUMBER`, which is the same each time that the file is opened. */
  text(id: Id): string {
    const guid = Buffer.from(this.#guids[Math.floor(id / 2 ** 32)] ?? '', 'latin1');
    return `${guidText(guid)}.${numberOf(id)}`;
  }
}

export const numberOf = (id: Id): number => id % 2 ** 32;
