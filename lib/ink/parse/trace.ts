import type { TraceFormat } from './definitions.ts';

/** Each point is three numbers: x and y in px, and pressure from 0 to 1. */
export const POINT_SIZE = 3;

/** 100 km. Past it a 32-bit float cannot tell one letter from the next. */
const MAX_COORDINATE = 4e8;
const BLOCK_LENGTH = 262_144;

// Character codes. The bundler inlines plain constants.
const COMMA = 44;
const MINUS = 45;
const PLUS = 43;
const DOT = 46;
const ZERO = 48;
const SPACE = 32;
const HASH = 35;
const EXPLICIT = 33;
const FIRST_DIFFERENCE = 39;
const SECOND_DIFFERENCE = 34;

const RARE_VALUE = /[?*TF]|[-+]?(?:#[\dA-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)/y;
const BEYOND_LATIN1 = /[\u0100-\uffff]/;

/** Reads the numbers in traces, into blocks of memory that many strokes share. */
export class TraceReader {
  /** How many traces had a point that could not be read. Each keeps the points before it. */
  broken = 0;
  #bytes = Buffer.alloc(0);
  #block = new Float32Array(0);
  #used = 0;
  // For each channel: its latest value and change, the latest number written, and the encoding in force.
  #values = new Float64Array(0);
  #changes = new Float64Array(0);
  #written = new Float64Array(0);
  #encodings = new Uint8Array(0);

  read(text: string, { x, y, pressure, size }: TraceFormat): Float32Array {
    const channels = Math.max(x.index, y.index, pressure?.index ?? 0) + 1;
    const needed = Math.max(x.index, y.index) + 1;
    const length = this.#load(text, channels);
    const bytes = this.#bytes;
    const block = this.#block;
    const values = this.#values;
    const changes = this.#changes;
    const written = this.#written;
    const encodings = this.#encodings;
    bytes[length] = COMMA;
    const start = this.#used;
    let end = start;
    let channel = 0;
    let at = 0;
    let surplus = false;

    while (at <= length) {
      let byte = bytes[at] as number;
      if (byte === SPACE) byte = bytes[++at] as number;
      if (byte === COMMA) {
        at++;
        if (channel === 0) continue;
        const pointX = (values[x.index] as number) * x.factor;
        const pointY = (values[y.index] as number) * y.factor;
        if (channel < needed || !(Math.abs(pointX) + Math.abs(pointY) < MAX_COORDINATE)) break;
        block[end++] = pointX;
        block[end++] = pointY;
        const force = pressure ? (values[pressure.index] as number) * pressure.factor : 0;
        block[end++] = force > 0 ? Math.min(force, 1) : 0;
        surplus ||= channel > size;
        channel = 0;
        continue;
      }
      if (byte <= FIRST_DIFFERENCE && byte !== HASH) {
        if (byte === EXPLICIT || byte === FIRST_DIFFERENCE || byte === SECOND_DIFFERENCE) encodings[channel] = byte;
        else if (byte !== SPACE && byte !== 9 && byte !== 10 && byte !== 13) break;
        at++;
        continue;
      }

      const from = at;
      const sign = byte === MINUS ? -1 : 1;
      if (byte === MINUS || byte === PLUS) byte = bytes[++at] as number;
      const firstDigit = at;
      let value = 0;
      for (; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at] as number) value = value * 10 + (byte - ZERO);
      const hasDigits = at > firstDigit;
      if (byte === DOT) {
        let place = 1;
        for (byte = bytes[++at] as number; byte >= ZERO && byte <= ZERO + 9; byte = bytes[++at] as number) {
          place /= 10;
          value += (byte - ZERO) * place;
        }
      }
      value *= sign;
      if (!hasDigits || byte > ZERO + 9) {
        RARE_VALUE.lastIndex = from;
        const token = RARE_VALUE.exec(text)?.[0];
        if (token === undefined) break;
        at = from + token.length;
        value = rareValue(token);
      }

      if (channel < channels) {
        const encoding = encodings[channel];
        const previous = values[channel] as number;
        // An unknown value, or a `*`, repeats the one written before it.
        if (Number.isNaN(value)) value = written[channel] as number;
        written[channel] = value;
        if (encoding === FIRST_DIFFERENCE) value += previous;
        else if (encoding === SECOND_DIFFERENCE) value += previous + (changes[channel] as number);
        changes[channel] = end === start ? 0 : value - previous;
        values[channel] = value;
      }
      channel++;
    }

    if (at <= length || channel > 0 || surplus) this.broken++;
    this.#used = end;
    return block.subarray(start, end);
  }

  /** Makes room, and copies the text into bytes, which are quicker to scan. Returns how many. */
  #load(text: string, channels: number): number {
    // A character takes up to three bytes, and a point at least three characters.
    if (this.#bytes.length < 3 * text.length + 2) this.#bytes = Buffer.alloc(4 * text.length + 2);
    if (this.#used + text.length + POINT_SIZE > this.#block.length) {
      this.#block = new Float32Array(Math.max(BLOCK_LENGTH, text.length + POINT_SIZE));
      this.#used = 0;
    }
    if (this.#values.length < channels) {
      this.#values = new Float64Array(channels);
      this.#changes = new Float64Array(channels);
      this.#written = new Float64Array(channels);
      this.#encodings = new Uint8Array(channels);
    }
    for (let channel = 0; channel < channels; channel++) {
      this.#values[channel] = 0;
      this.#changes[channel] = 0;
      this.#written[channel] = 0;
      this.#encodings[channel] = EXPLICIT;
    }
    return this.#bytes.write(text, BEYOND_LATIN1.test(text) ? 'utf8' : 'latin1');
  }
}

/** Exponents and `#` hexadecimals. Booleans, `?` and `*` are not numbers. */
function rareValue(token: string): number {
  const hash = token.indexOf('#');
  return hash < 0 ? Number(token) : Number.parseInt(token.replace('#', ''), 16);
}
