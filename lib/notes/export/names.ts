// File names that work on Windows, macOS and Linux, and that Obsidian can link to.
import { posix } from 'node:path';

/** Windows forbids the first nine, and Obsidian the rest. */
const FORBIDDEN = /[<>:"/\\|?*#^[\]]/g;
/** Control characters, and those that reorder text and so could disguise an extension. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\p{Noncharacter_Code_Point}\ufffc]/gu;
/** Windows opens a device for these, whatever the extension. `PROGRA~1` is another name's short form there. */
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]|[^.]{1,6}~\d)(?= *(\.|$))/i;
const EXTENSION = /\.[\p{L}\p{N}]{1,10}$/u;
/** File systems take 255, and a number and an extension may follow. */
const MAX_BYTES = 200;

const characters = new Intl.Segmenter();

/** A leading dot hides a file, and Windows drops trailing dots and spaces. */
const trimmed = (name: string): string => name.replace(/^[. ]+|(?<![. ])[. ]+$/g, '');

function shortened(name: string, maxLength: number): string {
  // macOS may store accents apart from their letters, which takes more bytes.
  const fits = (text: string) => text.length <= maxLength && Buffer.byteLength(text.normalize('NFD')) <= MAX_BYTES;
  if (fits(name)) return name;
  let kept = '';
  for (const { segment } of characters.segment(name)) {
    if (!fits(kept + segment)) break;
    kept += segment;
  }
  return trimmed(kept);
}

export function safeName(title: string, maxLength: number): string {
  const printable = title.toWellFormed().normalize('NFC').replace(UNPRINTABLE, ' ');
  const allowed = printable
    .replace(/(?<=\S)[:|](?= )/g, ' -')
    .replace(/[?"]/g, '')
    .replace(FORBIDDEN, '-');
  const name = shortened(trimmed(allowed.replace(/\s+/g, ' ')), maxLength);
  return folded(name).trim() ? name.replace(DEVICE, '$&_') : 'Untitled';
}

/** An attached file's name, in two parts so that a number can go between them. */
export function safeFileName(name: string, maxLength: number): { stem: string; extension: string } {
  const extension = EXTENSION.exec(name)?.[0] ?? '';
  const stem = name.slice(0, name.length - extension.length);
  return { stem: safeName(stem, maxLength), extension };
}

/** Equal for names that some file system takes for the same. */
export function folded(name: string): string {
  const visible = name.replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  return visible.normalize('NFD').toLowerCase().toUpperCase().normalize('NFC');
}

/** The first of `Name.md`, `Name (2).md` and so on that `isFree`. `lastNumbers` saves trying the same ones again. */
export function firstFree(
  stem: string,
  extension: string,
  isFree: (name: string) => boolean,
  lastNumbers = new Map<string, number>(),
): string {
  for (let number = lastNumbers.get(stem) ?? 1; ; number++) {
    lastNumbers.set(stem, number);
    const name = number === 1 ? stem + extension : `${stem} (${number})${extension}`;
    if (isFree(name)) return name;
  }
}

/** The folder that holds a path. The export's own folder is the empty path. */
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));

export const pathIn = (folder: string, name: string): string => (folder ? `${folder}/${name}` : name);

/** The address of one file in a link from another. Obsidian decodes only some escapes, so few characters get one. */
export function linkBetween(from: string, to: string): string {
  const relative = posix.relative(`/${folderOf(from)}`, `/${to}`);
  return relative.replace(/[ %()`]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
}
