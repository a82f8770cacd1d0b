// Counts of what the mirror holds and lacks, from the catalog alone.

import type { Section } from '../store/records.ts';
import { nextReadAt } from '../store/settling.ts';
import type { View } from '../store/view.ts';
import { currentAsOf, listingIsConfirmed, listingIsDue } from './confirmed.ts';
import type { Context } from './context.ts';

/** The size that a section is taken to have until any has been listed. */
const USUAL_PAGES = 20;

export interface Coverage {
  pagesKnown: number;
  pagesStored: number;
  /** Listed, and not fetched yet. */
  pagesMissing: number;
  /** Those of them whose text is known from a section file. */
  pagesFromFiles: number;
  pagesFailed: number;
  sectionsListed: number;
  sectionsUnlisted: number;
  /** With a change that is known and not taken in. */
  sectionsChanged: number;
  /** With anything that may differ from OneNote. */
  sectionsUnconfirmed: number;
  unreadable: Section[];
}

export const mirroredSections = (view: View): Section[] =>
  [...view.catalog.sections.values()].filter((section) => view.policy(section) !== 'unmirrored');

const sum = (sections: Section[], count: 'pages' | 'missing' | 'failed'): number =>
  sections.reduce((total, { summary }) => total + (summary?.[count] ?? 0), 0);

const hasPagesDue = ({ summary }: Section, now: number): boolean => (summary?.changeAt ?? Infinity) <= now;

function sectionIsConfirmed(context: Context, section: Section, now: number): boolean {
  const { view, freshSince } = context;
  const policy = view.policy(section);
  if (policy === 'frozen') return true;
  if (!listingIsConfirmed(context, section)) return false;
  if (policy === 'unmirrored') return true;
  const oldestCopyAt = section.summary?.oldestCopyAt ?? Infinity;
  return !hasPagesDue(section, now) && currentAsOf(view, section, oldestCopyAt) >= freshSince;
}

export function coverageOf(context: Context, sections: Section[]): Coverage {
  const { view } = context;
  const now = view.moment();
  const readable = sections.filter(({ summary }) => !summary?.problem);
  const listed = readable.filter(({ summary }) => summary?.listedAt);
  const mirrored = listed.filter((section) => view.policy(section) !== 'unmirrored');
  const changed = mirrored.filter((section) => hasPagesDue(section, now) || listingIsDue(view, section, now));
  return {
    pagesKnown: sum(sections, 'pages'),
    pagesStored: sum(mirrored, 'pages') - sum(mirrored, 'missing') - sum(mirrored, 'failed'),
    pagesMissing: sum(mirrored, 'missing'),
    pagesFromFiles: mirrored.reduce((total, { summary }) => total + (summary?.file?.standingIn ?? 0), 0),
    pagesFailed: sum(sections, 'failed'),
    sectionsListed: listed.length,
    sectionsUnlisted: readable.length - listed.length,
    sectionsChanged: changed.length,
    sectionsUnconfirmed: listed.filter((section) => !sectionIsConfirmed(context, section, now)).length,
    unreadable: sections.filter(({ summary }) => summary?.problem),
  };
}

/** What sync still has to do, with a guess at its cost that takes unlisted sections to be of the average size. */
export function backlogOf(context: Context, sections = mirroredSections(context.view)) {
  const coverage = coverageOf(context, sections);
  const { pagesKnown, pagesMissing, sectionsListed, sectionsUnlisted, sectionsChanged } = coverage;
  const averageSize = sectionsListed > 0 ? pagesKnown / sectionsListed : USUAL_PAGES;
  return {
    pages: pagesMissing,
    sections: sectionsUnlisted + sectionsChanged,
    requests: Math.round(pagesMissing + 2 * sectionsChanged + sectionsUnlisted * (1 + averageSize)),
  };
}

/** Sections with copies from before their stamp last moved, where a hidden edit could still be. The sweep settles them. */
export function sectionsToRecheck(view: View): number {
  const hasOlderCopies = ({ summary, change }: Section) =>
    nextReadAt(summary?.oldestCopyAt ?? Infinity, change) < Infinity;
  return mirroredSections(view).filter((section) => view.policy(section) === 'mirrored' && hasOlderCopies(section))
    .length;
}
