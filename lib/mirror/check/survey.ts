// A survey refreshes an area, and says how much of it the mirror can answer for and how current that answer is.

import type { Failure } from '../../platform/errors.ts';
import { counted } from '../../platform/text.ts';
import { unreachableNotebooks } from '../store/catalog.ts';
import type { Section } from '../store/records.ts';
import type { View } from '../store/view.ts';
import { type AreaId, notebooksIn, sectionsIn, uncheckedNotebooks } from './area.ts';
import { lastCheckedAt, treeCheckedAt } from './confirmed.ts';
import type { Context } from './context.ts';
import { type Coverage, coverageOf } from './coverage.ts';
import { behind, current, type Freshness, frozen, unchecked } from './freshness.ts';
import { refresh } from './refresh.ts';

export interface Survey extends Coverage {
  freshness: Freshness;
  sections: Section[];
  /** Whether the mirror holds the content of any of the sections, and not just titles. */
  hasContent: boolean;
  /** Notebooks that the whole-account area leaves out. */
  notebooksUnmirrored: number;
  /** Notebooks whose nested groups have not been read lately, and those where OneNote refuses to show them. */
  notebooksUnchecked: number;
  notebooksRefusing: number;
  /** The names of notebooks that the user opens and that no location reaches. */
  unreachable: string[];
  /** So many sections with no page at all are likelier a fault of OneNote's than an empty account. */
  looksEmptied: boolean;
}

const MANY_SECTIONS = 5;

function looksEmptied({ catalog }: View): boolean {
  const listed = [...catalog.sections.values()].filter(({ summary }) => summary?.listedAt);
  return listed.length >= MANY_SECTIONS && listed.every(({ summary }) => summary?.pages === 0);
}

function isIncomplete({ view }: Context, held: Omit<Survey, 'freshness'>): boolean {
  const isUnsynced =
    held.sectionsUnlisted > 0 || held.notebooksUnchecked > 0 || (!view.offline && held.pagesMissing > 0);
  const mayHaveChanged = ({ summary }: Section) => summary?.listedAt || summary?.problem?.kind === 'unavailable';
  return isUnsynced || held.looksEmptied || held.pagesFailed > 0 || held.unreadable.some(mayHaveChanged);
}

function freshnessOf(context: Context, held: Omit<Survey, 'freshness'>, failure: Failure | undefined): Freshness {
  const { view, openedAt, freshSince } = context;
  const checkedAt = lastCheckedAt(view);
  const isBehind = held.sectionsUnconfirmed > 0 || isIncomplete(context, held);
  if (failure && (isBehind || treeCheckedAt(view) < freshSince)) return unchecked(checkedAt, failure);
  if (held.sectionsUnconfirmed > 0) {
    return behind(
      checkedAt,
      `The latest edits in ${counted(held.sectionsUnconfirmed, 'section')} may be missing, as not every page there has been rechecked. get_page_content checks a page.`,
    );
  }
  if (isBehind) return behind(checkedAt, 'The mirror is incomplete here; see coverage.');
  if (held.sections.some((section) => view.policy(section) === 'frozen')) return frozen(checkedAt);
  // What the mirror answers was stored before the call, even where the tree was read during it.
  return current(context, view.offline ? Infinity : Math.min(checkedAt, openedAt - 1));
}

export async function survey(context: Context, areaId: AreaId): Promise<Survey> {
  return surveyAsStored(context, areaId, await refresh(context, areaId));
}

/** `failure` is what kept the area from being brought up to date. */
export function surveyAsStored(context: Context, areaId: AreaId, failure: Failure | undefined): Survey {
  const { view } = context;
  const sections = sectionsIn(view, areaId);
  const notebooks = notebooksIn(view, areaId);
  const coverage = coverageOf(context, sections);
  if (failure && !sections.some(({ summary }) => summary?.listedAt)) throw failure;

  const isMirrored = sections.length === 0 || sections.some((section) => view.policy(section) !== 'unmirrored');
  const held = {
    ...coverage,
    sections,
    hasContent: !view.offline && isMirrored,
    notebooksUnmirrored: areaId ? 0 : view.catalog.notebooks.size - notebooks.length,
    notebooksUnchecked: uncheckedNotebooks(context, areaId).length,
    notebooksRefusing: notebooks.filter(({ refusal }) => refusal).length,
    unreachable: areaId ? [] : unreachableNotebooks(view.head, view.catalog).map(({ name }) => name),
    looksEmptied: looksEmptied(view),
  };
  return { ...held, freshness: freshnessOf(context, held, failure) };
}
