// From an id to the record, and so to the location where requests about it must go.
import { Failure } from '../../platform/errors.ts';
import { unplacedSection } from '../store/catalog.ts';
import type { LocatedPage, Section } from '../store/records.ts';
import { addPage } from '../store/updates.ts';
import { inAnyLocation } from './check.ts';
import type { Context } from './context.ts';

export async function locateSection(context: Context, id: string): Promise<Section> {
  const known = context.view.catalog.sections.get(id);
  if (known) return known;
  const [onlyLocation, ...others] = context.selection.locations;
  if (onlyLocation && others.length === 0) return unplacedSection(id, onlyLocation);
  return inAnyLocation(context, async (reader, location) => unplacedSection((await reader.section(id)).id, location));
}

export async function locatePage(context: Context, id: string): Promise<LocatedPage> {
  const { view } = context;
  const movedTo = view.head.writes.find((write) => write.pageId === id && write.movedTo)?.movedTo;
  if (movedTo) {
    throw new Failure(
      'not-found',
      `Not found under that id: the page was moved or deleted, and its id is now ${movedTo}.`,
    );
  }
  const known = await view.findPage(id);
  if (known) return known;

  const found = await inAnyLocation(context, async (reader, location) => {
    const { sectionId = '', ...info } = await reader.page(id);
    return { section: unplacedSection(sectionId, location), page: { ...info, addedAt: view.moment() } };
  });
  await view.commit(addPage(found.section, found.page, found.page.addedAt));
  return (await view.findPage(found.page.id)) ?? found;
}
