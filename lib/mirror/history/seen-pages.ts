// A seen page is a page's content with the times when we first and last saw it. It becomes a version once it is stored.
import { compute } from '../../compute/compute.ts';
import type { PageContent } from '../../page/model/source.ts';
import { digest } from '../../platform/hash.ts';
import type { Runtime } from '../../platform/runtime.ts';
import { putRecord } from '../store/blobs.ts';
import type { Copy } from '../store/records.ts';
import type { Version, VersionContent } from './records.ts';
import { newBlobName } from './storage.ts';
import { inOrder } from './timeline.ts';

export interface SeenPage extends PageContent {
  firstSeenAt: number;
  lastSeenAt: number;
}

export const seenAt = ({ html, ink }: PageContent, at: number): SeenPage => ({
  html,
  ink,
  firstSeenAt: at,
  lastSeenAt: at,
});

export const seenCopy = (content: PageContent, { unchangedSince, fetchedAt }: Copy): SeenPage => ({
  ...seenAt(content, fetchedAt),
  firstSeenAt: unchangedSince ?? fetchedAt,
});

export async function inkIdOf({ ink }: PageContent): Promise<string | undefined> {
  return ink ? ((await compute.parseInk(ink)).id ?? undefined) : undefined;
}

export async function fingerprintOf(content: PageContent): Promise<string> {
  const { title } = await compute.readPage(content.html);
  return digest(JSON.stringify([title, await compute.trimmedHtml(content.html), await inkIdOf(content)]));
}

/** Of ink, a version keeps only a hash for each stroke. */
async function versionContentOf({ html, ink }: PageContent): Promise<VersionContent> {
  return { html, strokes: ink ? await compute.strokeIds(ink) : [] };
}

/** A version that has no blob yet. */
export async function versionOf(seen: SeenPage): Promise<Version> {
  const { firstSeenAt, lastSeenAt } = seen;
  return { fingerprint: await fingerprintOf(seen), blob: '', size: 0, firstSeenAt, lastSeenAt };
}

/** Stores the content of those seen pages that are no version yet. */
export async function withSeenPages(runtime: Runtime, versions: Version[], seenPages: SeenPage[]): Promise<Version[]> {
  const all = [...versions];
  for (const seen of seenPages) {
    const version = await versionOf(seen);
    const twin = all.find(({ fingerprint }) => fingerprint === version.fingerprint);
    if (twin) {
      all.push({ ...version, blob: twin.blob, size: twin.size });
      continue;
    }
    const content = await versionContentOf(seen);
    const blob = newBlobName();
    await putRecord(runtime.blobs, blob, content);
    all.push({ ...version, blob, size: content.html.length + content.strokes.join().length });
  }
  return inOrder(all);
}
