import pLimit from 'p-limit';
import { HOUR } from '../../platform/clock.ts';
import { isRunning } from '../../platform/lease.ts';
import type { Context } from '../check/context.ts';
import { CONTENT_PREFIX, MIRROR_PREFIX } from '../store/blobs.ts';
import { blobsOf, forgetBlobs } from '../store/page-blobs.ts';
import { inkOfTile } from '../store/tiles.ts';
import type { View } from '../store/view.ts';
import { isDropped } from './dropped.ts';

const AT_ONCE = 16;

/** The blobs that each section's pages name, by section id. */
async function blobsBySection(view: View): Promise<Map<string, string[]>> {
  const entries = await pLimit(AT_ONCE).map([...view.catalog.sections.keys()], async (id) => {
    const pages = [...((await view.manifest(id))?.pages.values() ?? [])];
    return [id, pages.flatMap(blobsOf)] as const;
  });
  return new Map(entries);
}

async function forget(
  view: View,
  named: Map<string, string[]>,
  isUnwanted: (sectionId: string, name: string) => boolean,
) {
  const unwanted = [...named].map(([id, names]) => ({ id, names: names.filter((name) => isUnwanted(id, name)) }));
  const affected = unwanted.filter(({ names }) => names.length > 0);
  if (affected.length === 0) return;
  const sectionIds = affected.map(({ id }) => id);
  await view.commit(forgetBlobs(sectionIds, new Set(affected.flatMap(({ names }) => names))));
}

/** Forgets the content of notebooks that are no longer mirrored. */
async function forgetUnmirrored({ view }: Context, named: Map<string, string[]>): Promise<void> {
  const unmirrored = [...view.catalog.sections.values()].filter((section) => isDropped(view, section));
  const ids = new Set(unmirrored.map(({ id }) => id));
  await forget(view, named, (sectionId) => ids.has(sectionId));
}

/** Deletes blobs that nothing refers to, and forgets those that are lost, so that sync fetches them again. */
export async function collectGarbage(context: Context): Promise<void> {
  const { view, runtime } = context;
  // A blob is stored before the record that names it, so one that is named here and then not listed is lost.
  const namedBefore = await blobsBySection(view);
  const stored = new Map<string, number>();
  for await (const { name, writtenAt } of runtime.blobs.list(MIRROR_PREFIX)) stored.set(name, writtenAt);
  // A sync uploads a whole round's content before it commits.
  const isSyncing = await isRunning(runtime, 'sync');
  await view.reload();
  await forget(view, namedBefore, (_, name) => !stored.has(name));
  await forgetUnmirrored(context, namedBefore);

  const used = new Set<string | undefined>([...(await blobsBySection(view)).values()].flat());
  used.add(view.head.catalog);
  for (const { summary } of view.catalog.sections.values()) used.add(summary?.manifest);

  // Content that is deleted in error is fetched again when it is read. A manifest about to be committed must be spared.
  function isSpared(name: string, writtenAt: number): boolean {
    const isContent = name.startsWith(CONTENT_PREFIX) || inkOfTile(name) !== undefined;
    return Date.now() - writtenAt < HOUR && (isSyncing || !isContent);
  }
  const unused = [...stored].filter(([name, at]) => !used.has(inkOfTile(name) ?? name) && !isSpared(name, at));
  await pLimit(AT_ONCE).map(unused, ([name]) => runtime.blobs.delete(name));
}
