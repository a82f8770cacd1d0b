// Pairs an extract's words and attachments with those of the page's copy, once both are known to be of one version.
import { compute } from '../../../compute/compute.ts';
import { foldName } from '../../../page/model/names.ts';
import { ignoring } from '../../../platform/errors.ts';
import { currentAsOf } from '../../check/confirmed.ts';
import type { Context } from '../../check/context.ts';
import { mirroredSections } from '../../check/coverage.ts';
import { resourceId } from '../../check/files.ts';
import { allOf, type Update } from '../../store/draft.ts';
import type { Extract } from '../../store/extract-records.ts';
import { besideCopy, isUnpaired } from '../../store/extracts.ts';
import type { Copy, PageRecord, Section } from '../../store/records.ts';

/** Attachments pair by name, and those of one name by their order. One that the copy does not have is dropped. */
async function pairedAttachments({ store }: Context, { attachments = [] }: Extract, copy: Copy) {
  const html = attachments.length > 0 ? await store.content(copy.html) : undefined;
  const page = html === undefined ? undefined : await compute.readPage(html).catch(ignoring('too-large', 'invalid'));
  const files = page?.attachments.filter(({ kind }) => kind === 'file') ?? [];
  const inCopy = Map.groupBy(files, ({ name = '' }) => foldName(name));
  const inExtract = Map.groupBy(attachments, ({ name }) => foldName(name));
  return [...inExtract].flatMap(([name, namesakes]) => {
    const ids = inCopy.get(name)?.map(resourceId) ?? [];
    if (ids.length !== namesakes.length || ids.includes('')) return [];
    return namesakes.map((attachment, at) => ({ ...attachment, resourceId: ids[at] }));
  });
}

export async function paired(context: Context, extract: Extract, copy: Copy): Promise<Extract> {
  const attachments = await pairedAttachments(context, extract, copy);
  return { ...extract, inkId: extract.inkId ?? copy.inkId, attachments };
}

function withoutUnpaired(extract: Extract): Extract {
  const attachments = extract.attachments?.filter(({ resourceId }) => resourceId);
  return { ...extract, recognised: extract.inkId === undefined ? undefined : extract.recognised, attachments };
}

async function pairPage(context: Context, section: Section, page: PageRecord): Promise<Update | undefined> {
  const { extract, copy } = page;
  if (!extract || !copy || !isUnpaired(extract)) return undefined;
  const isUnchanged = extract.stamp === section.stamp;
  const stampWasSeenSince = currentAsOf(context.view, section, copy.fetchedAt, page.change) > copy.fetchedAt;
  if (isUnchanged && !stampWasSeenSince) return undefined;
  const next = isUnchanged ? await paired(context, extract, copy) : withoutUnpaired(extract);
  return (draft) =>
    draft.updatePage({ section, page }, (latest) =>
      latest.copy?.fetchedAt === copy.fetchedAt ? { ...latest, extract: besideCopy(next, copy) } : latest,
    );
}

/** Pairs what Graph has sent since the download, and drops what a change has left unpairable. It makes no request. */
export async function pairWithLaterCopies(context: Context): Promise<void> {
  const { view } = context;
  const updates: (Update | undefined)[] = [];
  for (const section of mirroredSections(view).filter(({ summary }) => summary?.file?.unpaired)) {
    const pages = (await view.manifest(section.id))?.pages.values() ?? [];
    for (const page of pages) updates.push(await pairPage(context, section, page));
  }
  const made = updates.filter((update) => update !== undefined);
  if (made.length > 0) await view.commit(allOf(made));
}
