import { burn } from '@kenjiuno/msgreader/lib/Burner.js';
import { Reader, TypeEnum } from '@kenjiuno/msgreader/lib/Reader.js';

/** The files at the top of a compound file, by name. */
export type Streams = Record<string, Buffer>;

/** Changes streams before they are converted. `finish` then completes the Markdown. */
export type AmendStreams = (streams: Streams) => { finish: (markdown: string) => string; note?: string | undefined };

export function readStreams(bytes: Buffer): Streams {
  const reader = new Reader(new Uint8Array(bytes).buffer);
  reader.parse();
  const files = reader.rootFolder().fileNameSets();
  return Object.fromEntries(files.map(({ name, provider }) => [name, Buffer.from(provider())]));
}

export function toCompoundFile(streams: Streams): Uint8Array {
  const files = Object.entries(streams).map(([name, bytes]) => ({
    name,
    type: TypeEnum.DOCUMENT,
    length: bytes.length,
    binaryProvider: () => new Uint8Array(bytes),
  }));
  const children = files.map((_, index) => index + 1);
  return burn([{ name: 'Root Entry', type: TypeEnum.ROOT, length: 0, children }, ...files]);
}
