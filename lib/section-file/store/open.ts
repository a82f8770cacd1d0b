import { Failure } from '../../platform/errors.ts';
import { type BlockReader, cutOff, readUint64 } from './bytes.ts';
import { DesktopStore } from './desktop.ts';
import { readRange } from './file-nodes.ts';
import { guidText } from './ids.ts';
import { PackageStore } from './package.ts';
import { oldFormat, type Store } from './store.ts';

const SECTION_FILE = '7b5c52e4-d88c-4da7-aeb1-5378d02996d3';
const DESKTOP = '109add3f-911b-49f5-a5d0-1791edc8aed8';
const PACKAGE = '638de92f-a6d4-4bc1-9a36-b3fc2511a5b7';
const FORMAT_AT = 48;
const PACKAGE_HEADER = 68;
const DESKTOP_HEADER = 1024;
const VERSION_2010 = 0x2a;

const UNPACK = 'Unpack it, and use the folder of .one files that it holds';
const OTHER_FORMATS = [
  { magic: 'MSCF', message: `The file is a OneNote package (.onepkg). ${UNPACK}: it is a cabinet archive.` },
  { magic: 'PK\x03\x04', message: `The file is a zip archive. ${UNPACK}.` },
  { magic: '\xd0\xcf\x11\xe0', message: 'The file is rights-protected, and only OneNote can open it.' },
];

const formatAt = (file: BlockReader, start: number): string | undefined =>
  start + PACKAGE_HEADER <= file.size ? guidText(file.read(start + FORMAT_AT, 16)) : undefined;

function refusal(file: BlockReader): Failure {
  const start = file.read(0, Math.min(16, file.size));
  const other = OTHER_FORMATS.find(({ magic }) => start.toString('latin1').startsWith(magic));
  if (other) return new Failure('unsupported', other.message, { code: 'packed' });
  if (start.length < 16 || (file.size < PACKAGE_HEADER && guidText(start) === SECTION_FILE)) return cutOff();
  return new Failure('unsupported', 'The file is not a OneNote section.', { code: 'not-a-section' });
}

/** Tells the three containers apart, and says why any other file cannot be read. */
export function openStore(file: BlockReader): Store {
  const format = formatAt(file, 0);
  if (format === PACKAGE) return new PackageStore(file, PACKAGE_HEADER);
  if (format !== DESKTOP) throw refusal(file);

  const header = file.read(0, DESKTOP_HEADER);
  const log = readRange(header, 160);
  const afterLog = log.offset + log.length;
  const isHybrid = formatAt(file, afterLog) === PACKAGE;
  if (isHybrid) return new PackageStore(file, afterLog + PACKAGE_HEADER);

  if (guidText(header) === SECTION_FILE && header.readUInt32LE(64) < VERSION_2010) throw oldFormat();
  if (readUint64(header, 196) > file.size) throw cutOff();
  return new DesktopStore(file, header);
}
