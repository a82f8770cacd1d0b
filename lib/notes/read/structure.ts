import type { ReadOptions } from '../../mirror/session.ts';
import type { Container } from '../../page/model/source.ts';
import type { Call } from '../call.ts';

const collator = new Intl.Collator('en', { numeric: true });
const byName = <T extends { name: string }>(items: T[]): T[] =>
  items.toSorted((a, b) => collator.compare(a.name, b.name));

export async function listNotebooks({ mirror }: Call) {
  const { freshness, notebooks } = await mirror.notebooks();
  const entries = byName(notebooks).map(({ id, name, location }) => ({
    id,
    displayName: name,
    location: location === 'me' ? undefined : location,
  }));
  return { ...freshness, notebooks: entries };
}

/** What a notebook or group holds, and the location that it is in. */
export async function listChildren({ mirror }: Call, container: Container, options?: ReadOptions) {
  const { freshness, location, sections, groups } = await mirror.children(container, options);
  const children = [
    ...byName(sections).map(({ id, name }) => ({ type: 'section', id, displayName: name })),
    ...byName(groups).map(({ id, name }) => ({ type: 'sectionGroup', id, displayName: name })),
  ];
  return { ...freshness, location, children };
}
