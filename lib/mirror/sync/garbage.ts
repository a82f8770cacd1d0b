import pLimit from 'p-limit';
import { HOUR } from '../../platform/clock.ts';
import { isRunning } from '../../platform/lease.ts';
import type { Context } from '../check/context.ts';
import { CONTENT_PREFIX, MIRROR_PREFIX } from '../store/blobs.ts';
import type { PageRecord } from '../store/records.ts';
import { inkOfTile } from '../store/tiles.ts';

const contentOf = ({ copy, downloads }: PageRecord): string[] =>
  [copy?.html, copy?.ink, ...Object.values(downloads ?? {}).flatMap(({ bytes, text }) => [bytes, text])].filter(
    (name) => name !== undefined,
  );

/**
 * Deletes blobs that nothing refers to. Forgets copies whose blobs are lost, so that sync fetches them again, and
 * copies from notebooks that are no longer mirrored.
 */
export async function collectGarbage({ view, runtime, selection }: Context): Promise<void> {
  const listedAt = view.moment();
  const stored = new Map<string, number>();
  for await (const { name, writtenAt } of runtime.blobs.list(MIRROR_PREFIX)) stored.set(name, writtenAt);
  // A sync uploads a whole round's content before it commits.
  const syncing = await isRunning(runtime, 'sync');
  await view.reload();

  // A misspelt or renamed notebook in the settings must not cost days of fetching.
  const selectionIsSound = selection.unmatched(view.catalog).length === 0;
  const used = new Set<string | undefined>();
  const forget: { sectionId: string; page: PageRecord }[] = [];
  await pLimit(16).map([...view.catalog.sections.values()], async (section) => {
    const unwanted = selectionIsSound && view.policy(section) === 'unmirrored';
    for (const page of (await view.manifest(section.id))?.pages.values() ?? []) {
      const names = contentOf(page);
      const lost =
        (page.copy?.fetchedAt ?? Infinity) < listedAt &&
        [page.copy?.html, page.copy?.ink].some((name) => name && !stored.has(name));
      if (names.length > 0 && (unwanted || (lost && !syncing))) forget.push({ sectionId: section.id, page });
      else for (const name of names) used.add(name);
    }
  });
  if (forget.length > 0) {
    await view.commit(async (draft) => {
      for (const { sectionId, page } of forget) {
        const pages = (await draft.manifest(sectionId))?.pages;
        const current = pages?.get(page.id);
        if (current && current.copy?.fetchedAt === page.copy?.fetchedAt)
          pages?.set(page.id, { ...current, copy: undefined, downloads: undefined });
      }
    });
  }
  used.add(view.head.catalog);
  for (const { summary } of view.catalog.sections.values()) used.add(summary?.manifest);

  // Content that is deleted in error is fetched again when it is read. A manifest about to be committed must be spared.
  const isSpared = (name: string, writtenAt: number) =>
    Date.now() - writtenAt < HOUR && (syncing || !(name.startsWith(CONTENT_PREFIX) || inkOfTile(name)));
  const unused = [...stored].filter(
    ([name, writtenAt]) => !used.has(inkOfTile(name) ?? name) && !isSpared(name, writtenAt),
  );
  await pLimit(16).map(unused, ([name]) => runtime.blobs.delete(name));
}
