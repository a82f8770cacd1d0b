import { nextReadAt } from '../store/change.ts';
import type { Section } from '../store/records.ts';
import type { View } from '../view.ts';
import { currentAsOf, listingIsConfirmed, listingIsDue } from './freshness.ts';

export const mirroredSections = (view: View): Section[] =>
  [...view.catalog.sections.values()].filter((section) => view.policy(section) !== 'unmirrored');

/** How much of some sections the mirror holds, and how sure we are of it. From the catalog alone. */
export function coverageOf(view: View, sections: Section[]) {
  const now = view.moment();
  const sum = (list: Section[], count: 'pages' | 'missing' | 'failed') =>
    list.reduce((total, { summary }) => total + (summary?.[count] ?? 0), 0);
  const readable = sections.filter(({ summary }) => !summary?.problem);
  const listed = readable.filter(({ summary }) => summary?.listedAt);
  const mirrored = listed.filter((section) => view.policy(section) !== 'unmirrored');
  const hasChanges = ({ summary }: Section) => (summary?.changeAt ?? Infinity) <= now;
  const copiesAreConfirmed = (section: Section) =>
    !hasChanges(section) && currentAsOf(view, section, section.summary?.oldestCopyAt ?? Infinity) >= view.floor;
  const isConfirmed = (section: Section) =>
    view.policy(section) === 'frozen' ||
    (listingIsConfirmed(view, section) && (view.policy(section) === 'unmirrored' || copiesAreConfirmed(section)));
  return {
    pagesKnown: sum(sections, 'pages'),
    pagesStored: sum(mirrored, 'pages') - sum(mirrored, 'missing') - sum(mirrored, 'failed'),
    pagesMissing: sum(mirrored, 'missing'),
    pagesFailed: sum(sections, 'failed'),
    sectionsListed: listed.length,
    sectionsUnlisted: readable.length - listed.length,
    sectionsChanged: mirrored.filter((section) => hasChanges(section) || listingIsDue(view, section, now)).length,
    sectionsUnconfirmed: listed.filter((section) => !isConfirmed(section)).length,
    unreadable: sections.filter(({ summary }) => summary?.problem),
  };
}

/** What sync still has to do, with a guess at its cost that takes unlisted sections to be of the usual size. */
export function backlogOf(view: View) {
  const { pagesKnown, pagesMissing, sectionsListed, sectionsUnlisted, sectionsChanged } = coverageOf(
    view,
    mirroredSections(view),
  );
  const usualSize = sectionsListed > 0 ? pagesKnown / sectionsListed : 20;
  return {
    pages: pagesMissing,
    sections: sectionsUnlisted + sectionsChanged,
    requests: Math.round(pagesMissing + 2 * sectionsChanged + sectionsUnlisted * (1 + usualSize)),
  };
}

/** Sections with copies from before their stamp last moved, where a hidden edit could still be. The sweep settles them. */
export const sectionsToRecheck = (view: View): number =>
  mirroredSections(view).filter(
    (section) =>
      view.policy(section) === 'mirrored' &&
      nextReadAt(section.summary?.oldestCopyAt ?? Infinity, section.change) < Infinity,
  ).length;
