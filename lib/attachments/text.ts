import { isAscii, isUtf8 } from 'node:buffer';
import { analyse } from 'chardet';
import iconv from 'iconv-lite';
import { Failure } from '../platform/errors.ts';
import type { TextAttachment } from './open.ts';

const SAMPLE_BYTES = 64 * 1024;
/** The detector's score for an encoding that is merely possible. */
const NO_EVIDENCE = 15;
/** Latin alphabets besides the Western one. The detector tells them apart by common runs of three letters. */
const OTHER_LATIN = /^(ISO-8859-[29]|windows-125[0478])$/;
/** A lead of fewer such runs is chance: "Tea £3.20" has one that is common in Romanian. */
const MIN_LEAD = 4;
/** The detector's score if every run were a common one. */
const FULL_SCORE = 300;

/** The lowest control characters stray into logs and exports, but fill nearly every file that is not text. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_BYTES);
  const controls = sample.match(/[\0-\b]/g)?.length ?? 0;
  return controls > Math.max(1, sample.length / 100);
}

/** ISO-2022-JP has only bytes that are valid UTF-8. An escape sequence shifts it into Japanese. */
const isJis = (bytes: Buffer) => isAscii(bytes) && ['\x1b$B', '\x1b$@'].some((shift) => bytes.includes(shift));

function guessEncoding(bytes: Buffer): string {
  if (isJis(bytes)) return 'iso-2022-jp';
  const start = Math.max(0, bytes.findIndex((byte) => byte > 127) - SAMPLE_BYTES / 2) & ~3;
  const sample = bytes.subarray(start, start + SAMPLE_BYTES);
  // The detector gives up on UTF-8 at the first bad byte, unless ten good characters outweigh it.
  const beyondAscii = sample.toString().replace(/[\0-\x7f]+/g, '');
  if (beyondAscii && 2 * beyondAscii.replaceAll('\ufffd', '').length >= beyondAscii.length) return 'utf-8';
  const matches = analyse(sample);
  const best = matches.find(({ confidence }) => confidence > NO_EVIDENCE);
  // Files that seem to be ISO-8859-1 come from Windows, which has the euro sign and curly quotes in its gaps.
  const western = matches.find(({ name }) => name === 'ISO-8859-1' || name === 'windows-1252');
  if (!best || best === western) return 'windows-1252';
  const lead = ((best.confidence - (western?.confidence ?? 0)) / FULL_SCORE) * sample.length;
  return OTHER_LATIN.test(best.name) && lead < MIN_LEAD ? 'windows-1252' : best.name;
}

/** The file's text with plain line ends, or undefined if it is not text. */
export function readText(bytes: Buffer, requested?: string): TextAttachment | undefined {
  // UTF-16 without a byte order mark can be valid UTF-8, but nearly always starts with a zero.
  const isGuess = !requested && (!isUtf8(bytes) || bytes.subarray(0, 2).includes(0) || isJis(bytes));
  const encoding = (requested ?? (isGuess ? guessEncoding(bytes) : 'utf-8')).toLowerCase();
  if (!iconv.encodingExists(encoding)) {
    if (!requested) return undefined;
    throw new Failure('invalid', 'That encoding is not known. Use a name such as utf-8, windows-1252 or shift_jis.');
  }
  const text = iconv.decode(bytes, encoding).replace(/\r\n?/g, '\n');
  if (!requested && isBinary(text)) return undefined;
  if (!isGuess) return { kind: 'text', text, encoding };
  const note = `The file is not UTF-8, so ${encoding} is a guess. If characters look wrong, set \`encoding\`, such as windows-1252 or utf-8.`;
  return { kind: 'text', text, encoding, note };
}
