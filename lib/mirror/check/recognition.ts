// OneNote's recognition of a page's handwriting, for a page that Graph has just been asked about.
import type { RecognisedWords } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import { inForce } from '../store/extracts.ts';
import { stampCheckedAt } from './confirmed.ts';
import type { Context } from './context.ts';
import type { OpenPage } from './page.ts';
import { confirmGroups, confirmTree } from './structure.ts';

/** The section's stamp as of the page's copy or later, which may take a request. Undefined if it cannot be had. */
async function stampSinceCopy(context: Context, { section, page }: OpenPage): Promise<string | undefined> {
  const { view } = context;
  const freshSince = page.copy?.fetchedAt ?? Infinity;
  if ((page.extract?.readAt ?? 0) > freshSince) return section.stamp;
  const isSeen = () => stampCheckedAt(view, view.latest(section)) >= freshSince;
  if (!isSeen()) await confirmTree({ ...context, freshSince });
  if (!isSeen() && section.notebookId) await confirmGroups({ ...context, freshSince }, section.notebookId);
  return isSeen() ? view.latest(section).stamp : undefined;
}

/** Undefined unless the words are known to be of the ink that was read. */
export async function recognisedWordsOf(context: Context, open: OpenPage): Promise<RecognisedWords | undefined> {
  const { page, section, recognised, inkName } = open;
  if (recognised) return recognised;
  if (!page.extract?.recognised || !inkName || context.view.policy(section) === 'unmirrored') return undefined;
  // Words that are not yet paired with their ink hold only while the section is as it was.
  const stamp = page.extract.inkId === undefined ? await stampSinceCopy(context, open) : undefined;
  const name = inForce(page, stamp).recognised;
  const text = name && (await context.store.content(name).catch(ignoring('store-unavailable')));
  return text ? JSON.parse(text) : undefined;
}
