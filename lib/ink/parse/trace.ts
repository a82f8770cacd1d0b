// Reads the numbers in a trace's text, in the trace's own units.
import type { TraceFormat } from './definitions.ts';

/** Good until the next trace is read. */
export interface TraceValues {
  /** Each point in turn, as `channels` values: x, y, then pressure if the format has it. */
  values: Float64Array;
  length: number;
  channels: number;
  /** A point could not be read, and the values end before it; or a point had too many. */
  isBroken: boolean;
}

// Character codes. The bundler inlines plain constants.
const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
const SPACE = 32;
const EXPLICIT = 33;
const SECOND_DIFFERENCE = 34;
const HASH = 35;
const FIRST_DIFFERENCE = 39;
const PLUS = 43;
const COMMA = 44;
const MINUS = 45;
const DOT = 46;
const ZERO = 48;
const NINE = 57;

const RARE_VALUE = /[?*TF]|[-+]?(?:#[\dA-Fa-f]+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)/y;

/** Exponents and `#` hexadecimals. Booleans, `?` and `*` are not numbers. */
const rareValue = (token: string): number =>
  token.includes('#') ? Number.parseInt(token.replace('#', ''), 16) : Number(token);

/**
 * Reads what Graph sends: whole numbers between spaces, with every channel in every point. Returns how many values
 * there are, or 0 for any other text. A loop this small reaches full speed early in a new process.
 */
function readPlain(bytes: Uint8Array, end: number, channels: number, values: Float64Array): number {
  let length = 0;
  let pointEnd = channels;
  let at = 0;
  while (at < end) {
    let byte = bytes[at++] as number;
    if (byte === SPACE) byte = bytes[at++] as number;
    const sign = byte === MINUS ? -1 : 1;
    if (byte === MINUS) byte = bytes[at++] as number;
    if (byte < ZERO || byte > NINE) return 0;
    let value = 0;
    do {
      value = value * 10 + (byte - ZERO);
      byte = bytes[at++] as number;
    } while (byte >= ZERO && byte <= NINE);
    values[length++] = sign * value;
    if (byte !== (length === pointEnd ? COMMA : SPACE)) return 0;
    if (length === pointEnd) pointEnd += channels;
  }
  return length;
}

/** Follows one channel through a trace, where a number may be a value, its change, or the change of its change. */
class ChannelState {
  value = 0;
  encoding = EXPLICIT;
  #change = 0;
  #written = 0;

  take(written: number, isFirst: boolean): void {
    // An unknown value, or a `*`, repeats the one written before it.
    if (!Number.isNaN(written)) this.#written = written;
    let value = this.#written;
    if (this.encoding === FIRST_DIFFERENCE) value += this.value;
    else if (this.encoding === SECOND_DIFFERENCE) value += this.value + this.#change;
    this.#change = isFirst ? 0 : value - this.value;
    this.value = value;
  }
}

export class TraceReader {
  /** The text, which is quicker to scan as bytes, and a comma to end its last point. */
  #bytes = Buffer.alloc(0);
  #values = new Float64Array(0);

  read(text: string, format: TraceFormat): TraceValues {
    // A character takes up to three bytes, and a value at least one character.
    if (this.#bytes.length < 3 * text.length + 2) {
      this.#bytes = Buffer.alloc(6 * text.length + 2);
      this.#values = new Float64Array(2 * text.length + 1);
    }
    const end = this.#bytes.write(text) + 1;
    this.#bytes[end - 1] = COMMA;
    const channels = format.size ?? 2;
    const isInOrder = format.x.index === 0 && format.y.index === 1 && (format.pressure?.index ?? 2) === 2;
    const length = isInOrder ? readPlain(this.#bytes, end, channels, this.#values) : 0;
    if (length === 0) return this.#readAny(text, end, format);
    return { values: this.#values, length, channels, isBroken: false };
  }

  /** Reads all that InkML allows. */
  #readAny(text: string, end: number, { x, y, pressure, size = Infinity }: TraceFormat): TraceValues {
    const needed = Math.max(x.index, y.index) + 1;
    const across = new ChannelState();
    const down = new ChannelState();
    const force = new ChannelState();
    const pressureIndex = pressure?.index ?? -1;
    const bytes = this.#bytes;
    const values = this.#values;
    let length = 0;
    let index = 0;
    let at = 0;
    let hasSurplus = false;

    while (at < end) {
      let byte = bytes[at] as number;
      if (byte === SPACE) byte = bytes[++at] as number;
      if (byte === COMMA) {
        at++;
        if (index === 0) continue;
        if (index < needed) break;
        values[length++] = across.value;
        values[length++] = down.value;
        values[length++] = force.value;
        hasSurplus ||= index > size;
        index = 0;
        continue;
      }
      let channel: ChannelState | undefined;
      if (index === x.index) channel = across;
      else if (index === y.index) channel = down;
      else if (index === pressureIndex) channel = force;
      if (byte <= FIRST_DIFFERENCE && byte !== HASH) {
        const isEncoding = byte === EXPLICIT || byte === FIRST_DIFFERENCE || byte === SECOND_DIFFERENCE;
        const isSpace = byte === SPACE || byte === TAB || byte === LINE_FEED || byte === CARRIAGE_RETURN;
        if (!isEncoding && !isSpace) break;
        if (isEncoding && channel) channel.encoding = byte;
        at++;
        continue;
      }

      const from = at;
      const sign = byte === MINUS ? -1 : 1;
      if (byte === MINUS || byte === PLUS) byte = bytes[++at] as number;
      const firstDigit = at;
      let value = 0;
      for (; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number) value = value * 10 + (byte - ZERO);
      const hasDigits = at > firstDigit;
      if (byte === DOT) {
        let place = 1;
        for (byte = bytes[++at] as number; byte >= ZERO && byte <= NINE; byte = bytes[++at] as number) {
          place /= 10;
          value += (byte - ZERO) * place;
        }
      }
      value *= sign;
      if (!hasDigits || byte > NINE) {
        RARE_VALUE.lastIndex = from;
        const token = RARE_VALUE.exec(text)?.[0];
        if (token === undefined) break;
        at = from + token.length;
        value = rareValue(token);
      }

      channel?.take(value, length === 0);
      index++;
    }
    return { values, length, channels: 3, isBroken: at < end || index > 0 || hasSurplus };
  }
}
