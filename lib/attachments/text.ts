import { isUtf8 } from 'node:buffer';
import { detect } from 'chardet';
import iconv from 'iconv-lite';

const SAMPLE_BYTES = 64 * 1024;
/** The lowest control characters, which no text has and nearly every other file does. */
const BINARY = /[\0-\b]/;

/** The file's text with plain line ends, or undefined if it is not text. */
export function readText(bytes: Buffer): string | undefined {
  // The detector goes by letter frequencies, and would take mostly English UTF-8 for a Windows code page.
  const encoding = isUtf8(bytes) ? 'UTF-8' : detect(bytes.subarray(0, SAMPLE_BYTES));
  if (!encoding || !iconv.encodingExists(encoding)) return undefined;
  const text = iconv.decode(bytes, encoding);
  return BINARY.test(text) ? undefined : text.replace(/\r\n?/g, '\n');
}
