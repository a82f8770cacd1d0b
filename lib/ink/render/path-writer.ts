/** Path coordinates are whole numbers of this fraction of a pixel, which are quick to write and to parse. */
export const UNITS_PER_PIXEL = 8;

const SPACE = 32;
const MINUS = 45;
const ZERO = 48;
const MOVE = 109;

/** Writes SVG straight into bytes: a tile has some 100,000 numbers, too many to make strings of. */
export class PathWriter {
  #bytes = Buffer.allocUnsafe(2 ** 19);
  #length = 0;
  #x = 0;
  #y = 0;
  #penDown = false;

  /** Markup between paths. Coordinates start afresh after it. */
  markup(text: string): void {
    this.#reserve(text.length);
    this.#length += this.#bytes.write(text, this.#length, 'latin1');
    this.#x = 0;
    this.#y = 0;
  }

  startShape(): void {
    this.#penDown = false;
  }

  point(x: number, y: number): void {
    const dx = Math.round(x * UNITS_PER_PIXEL) - this.#x;
    const dy = Math.round(y * UNITS_PER_PIXEL) - this.#y;
    if (this.#penDown && dx === 0 && dy === 0) return;
    this.#reserve(32);
    if (!this.#penDown) this.#bytes[this.#length++] = MOVE;
    this.#penDown = true;
    this.#number(dx | 0);
    this.#number(dy | 0);
    this.#x += dx;
    this.#y += dy;
  }

  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#length);
  }

  #number(value: number): void {
    const bytes = this.#bytes;
    let rest = Math.abs(value);
    let end = this.#length + 1;
    bytes[this.#length] = value < 0 ? MINUS : SPACE;
    for (let power = 10; power <= rest; power *= 10) end++;
    this.#length = end + 1;
    do {
      bytes[end--] = ZERO + (rest % 10);
      rest = (rest / 10) | 0;
    } while (rest > 0);
  }

  #reserve(length: number): void {
    if (this.#length + length > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * this.#bytes.length);
  }
}
