// From a query's filters to the area that it is about.
import type { Survey } from '../../mirror/session.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { locateSection } from '../read/locate.ts';
import { notebookByName } from '../read/lookup.ts';
import type { MatchedBy } from '../read/matching.ts';

export interface Filters {
  sectionId?: string | undefined;
  notebookName?: string | undefined;
}

export interface FilteredSurvey extends Survey {
  isNarrowed: boolean;
  matchedBy: MatchedBy | undefined;
}

/** Refreshes the part of the account that the filters name, and says how much of it the mirror can answer for. */
export async function surveyFiltered(call: Call, { sectionId, notebookName }: Filters): Promise<FilteredSurvey> {
  const { mirror } = call;
  const named = notebookName ? await notebookByName(call, notebookName) : undefined;
  const section = () => mirror.catalog.sections.get(sectionId ?? '');
  // A whole listing may be more than a refresh can afford, and a locked or missing section has to say so.
  if (sectionId && !section()?.summary?.listedAt) await mirror.pages(await locateSection(call, sectionId));
  const notebookId = section()?.notebookId;
  if (named && notebookId && notebookId !== named.notebook.id)
    throw new Failure('invalid', 'That section is not in that notebook. Pass only one of sectionId and notebookName.');

  const areaId = sectionId ?? named?.notebook.id;
  const survey = await mirror.survey(areaId);
  if (sectionId && survey.sections.length === 0)
    throw new Failure('not-found', 'That section was not found: it has been deleted, or moved to another notebook.');
  return { ...survey, isNarrowed: areaId !== undefined, matchedBy: named?.matchedBy };
}
