// From an id to the record, and so to the location where requests about it must go.
import { Failure } from '../../platform/errors.ts';
import { unplacedSection } from '../store/catalog.ts';
import { movedTo } from '../store/pending-writes.ts';
import type { LocatedPage, Section } from '../store/records.ts';
import { addPage } from '../store/updates.ts';
import { inAnyLocation } from './check.ts';
import type { Context } from './context.ts';
import { explainNotFound } from './own-writes.ts';

export async function locateSection(context: Context, id: string): Promise<Section> {
  const known = context.view.catalog.sections.get(id);
  if (known) return known;
  const [onlyLocation, ...others] = context.selection.locations;
  if (onlyLocation && others.length === 0) return unplacedSection(id, onlyLocation);
  return inAnyLocation(context, async (reader, location) => unplacedSection((await reader.section(id)).id, location));
}

export const movedFailure = (newId: string): Failure =>
  new Failure('not-found', `Not found under that id: the page was moved or deleted, and its id is now ${newId}.`);

export async function locatePage(context: Context, id: string): Promise<LocatedPage> {
  const { view } = context;
  const newId = movedTo(view.head, id);
  if (newId) throw movedFailure(newId);
  const known = await view.findPage(id);
  if (known) return known;

  const found = await inAnyLocation(context, async (reader, location) => {
    const { sectionId = '', ...info } = await reader.page(id);
    return { section: unplacedSection(sectionId, location), page: { ...info, addedAt: view.moment() } };
  }).catch((error: unknown) => {
    throw explainNotFound(context, id, error);
  });
  await view.commit(addPage(found.section, found.page, found.page.addedAt));
  return (await view.findPage(found.page.id)) ?? found;
}
