// From a query's filters to the area and the period that it is about.
import type { Survey } from '../../mirror/session.ts';
import { ownerTimeZone } from '../../msal/account.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { locateSection } from '../read/locate.ts';
import { areaByPath, isPath, notebookByName, sectionByPath } from '../read/lookup.ts';
import { loosest, type MatchedBy } from '../read/matching.ts';
import { localTimestamp, parseDate } from './dates.ts';

const DATE_FILTERS = ['createdAfter', 'createdBefore', 'modifiedAfter', 'modifiedBefore'] as const;
type Period<Date> = { [Name in (typeof DATE_FILTERS)[number]]?: Date | undefined };

export interface Filters extends Period<string> {
  /** Of a notebook, a group or a section. Its id will do too. */
  path?: string | undefined;
  sectionId?: string | undefined;
  notebookName?: string | undefined;
}

/** The date filters as times, and as a result echoes them. */
export async function periodOf({ runtime, budget }: Call, filters: Filters) {
  const period: Period<number> = {};
  const given = DATE_FILTERS.filter((name) => filters[name]?.trim());
  if (given.length === 0) return { period, dates: undefined };
  const timeZone = await ownerTimeZone(runtime);
  const dates: Period<string> = {};
  for (const name of given) {
    const time = await parseDate(filters[name] ?? '', budget.startedAt, timeZone);
    period[name] = time;
    dates[name] = localTimestamp(time, timeZone);
  }
  for (const kind of ['created', 'modified'] as const) {
    const after = period[`${kind}After`] ?? -Infinity;
    const before = period[`${kind}Before`] ?? Infinity;
    if (after < before) continue;
    const understood = `They were read as ${dates[`${kind}After`]} and ${dates[`${kind}Before`]}`;
    const message = `${kind}After must be earlier than ${kind}Before. ${understood}: a bare day means its start.`;
    throw new Failure('invalid', message);
  }
  return { period, dates };
}

interface Area {
  id: string;
  isSection: boolean;
  matchedBy?: MatchedBy;
}

async function areaAt(call: Call, path: string): Promise<Area> {
  const { groups, sections } = call.mirror.catalog;
  if (groups.has(path) || sections.has(path)) return { id: path, isSection: sections.has(path) };
  const { area, matchedBy } = await areaByPath(call, path);
  return { id: area.id, isSection: call.mirror.catalog.sections.has(area.id), matchedBy };
}

async function sectionAt(call: Call, idOrPath: string): Promise<Area> {
  if (!isPath(idOrPath)) return { id: idOrPath, isSection: true };
  const { section, matchedBy } = await sectionByPath(call, idOrPath, 'read');
  return { id: section.id, isSection: true, matchedBy };
}

/** The narrowest area that the filters name. */
async function areaOf(call: Call, { path, sectionId, notebookName }: Filters): Promise<Area | undefined> {
  const { mirror } = call;
  if (path && sectionId) throw new Failure('invalid', 'Pass only one of path and sectionId.');
  const named = notebookName ? await notebookByName(call, notebookName) : undefined;
  let area: Area | undefined;
  if (path) area = await areaAt(call, path);
  if (sectionId) area = await sectionAt(call, sectionId);
  if (!area) return named && { id: named.notebook.id, isSection: false, matchedBy: named.matchedBy };

  // A whole listing may be more than a refresh can afford, and a locked or missing section has to say so.
  const isUnlisted = area.isSection && !mirror.catalog.sections.get(area.id)?.summary?.listedAt;
  if (isUnlisted) await mirror.pages(await locateSection(call, area.id));
  if (!named) return area;

  const child = mirror.catalog.sections.get(area.id) ?? mirror.catalog.groups.get(area.id);
  const notebookId = child?.notebookId ?? (area.isSection ? undefined : area.id);
  if (notebookId && notebookId !== named.notebook.id) {
    const [what, argument] = path ? ['path', 'path'] : ['section', 'sectionId'];
    throw new Failure(
      'invalid',
      `That ${what} is not in that notebook. Pass only one of ${argument} and notebookName.`,
    );
  }
  return { ...area, matchedBy: loosest(named.matchedBy, area.matchedBy ?? 'exact') };
}

export interface FilteredSurvey extends Survey {
  isNarrowed: boolean;
  isOneSection: boolean;
  matchedBy: MatchedBy | undefined;
}

/** Refreshes the part of the account that the filters name, and says how much of it the mirror can answer for. */
export async function surveyFiltered(call: Call, filters: Filters): Promise<FilteredSurvey> {
  const area = await areaOf(call, filters);
  const survey = await call.mirror.survey(area?.id);
  const isOneSection = area?.isSection ?? false;
  if (isOneSection && survey.sections.length === 0)
    throw new Failure('not-found', 'That section was not found: it has been deleted, or moved to another notebook.');
  return { ...survey, isNarrowed: area !== undefined, isOneSection, matchedBy: area?.matchedBy };
}
