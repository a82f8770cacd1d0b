import { MAX_ATTACHMENT_BYTES } from '../../attachments/open.ts';
import { compute } from '../../compute/compute.ts';
import { type LocatedPage, resourceId, type Section, urlOf } from '../../mirror/session.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import type { PageContent } from '../../page/model/source.ts';
import { contentFingerprint } from '../../page/read/compare.ts';
import { isFailure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { withGraphAt } from './graph.ts';

/** Each costs up to two requests. */
export const FILES_COMPARED = 10;

/** Equal when title, text, ink and the list of images and files are. Ink that we cannot read has to match byte for byte. */
export async function fingerprint({ html, ink: inkml }: PageContent): Promise<string> {
  const ink = inkml ? await compute.parseInk(inkml) : undefined;
  const { title, hasInkMarker } = await compute.readPage(html);
  const strokes = ink?.damage ? digest(inkml ?? '') : (ink?.id ?? hasInkMarker);
  return JSON.stringify([title, contentFingerprint(html), strokes]);
}

/** A digest of the file, or the lasting reason why there is none. */
const download = (call: Call, section: Section, file: Attachment): Promise<string> =>
  withGraphAt(call, section, (endpoints) => endpoints.resource(urlOf(file), { maxBytes: MAX_ATTACHMENT_BYTES })).then(
    ({ bytes }) => digest(bytes),
    (error: unknown) => {
      if (!isFailure(error, 'not-found', 'too-large')) throw error;
      return error.kind;
    },
  );

/** Evenly spread, and always with the last, which a copy that was cut short would lack. */
function sample<T>(all: T[], count: number): T[] {
  const step = (at: number) => Math.floor((at * count) / all.length);
  return all.filter((_, at) => step(at + 1) > step(at));
}

/**
 * Whether a copy has all that its original has, down to the bytes of its images and files. `matched` collects the pairs
 * of files that proved equal, so that another look does not download them again.
 */
export async function isFaithful(
  call: Call,
  original: LocatedPage & PageContent,
  copy: PageContent & { section: Section },
  matched: Set<string>,
): Promise<boolean> {
  if ((await fingerprint(copy)) !== (await fingerprint(original))) return false;
  const copied = (await compute.readPage(copy.html)).attachments;
  for (const [at, file] of sample([...(await compute.readPage(original.html)).attachments.entries()], FILES_COMPARED)) {
    const twin = copied[at] ?? file;
    const pair = `${resourceId(file)} ${resourceId(twin)}`;
    if (resourceId(twin) === resourceId(file) || matched.has(pair)) continue;
    const stored = await call.mirror.storedFile(original, file);
    const [expected, arrived] = await Promise.all([
      stored ? digest(stored.bytes) : download(call, original.section, file),
      download(call, copy.section, twin),
    ]);
    if (expected !== arrived) return false;
    matched.add(pair);
  }
  return true;
}
