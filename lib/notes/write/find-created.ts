// Looks for the page that an attempt to create one may have made.
import { compute } from '../../compute/compute.ts';
import { type Section, stampTime } from '../../mirror/session.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PageInfo } from '../../page/model/source.ts';
import { MINUTE } from '../../platform/clock.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { isBin } from '../read/bin.ts';
import type { Attempt } from './attempts.ts';
import { withGraphAt } from './graph.ts';
import { showsAddition } from './marker.ts';
import { elapsedSince } from './time.ts';

/** Each costs a request. */
const CANDIDATES_READ = 8;

export interface NewPage {
  section: Section;
  title: string;
  fragment: string;
}

export interface Found {
  section: Section;
  page: PageInfo;
}

/** The evidence is the ids of the pages that had the title before. */
type CreateAttempt = Attempt<string[]>;

export const hasTitle = (page: PageInfo, title: string) => tidyName(page.title) === tidyName(title);

const isAfter = (stamp: string | undefined, { sentAt, skewMs = 0 }: CreateAttempt): boolean =>
  stampTime(stamp) > sentAt + skewMs - MINUTE;

const isFromAfter = (page: PageInfo, attempt: CreateAttempt): boolean => isAfter(page.created ?? page.stamp, attempt);

/** The pages that the attempt may have made, likeliest first. A new page can lose its title, or have been renamed. */
async function candidatesFor(call: Call, { section, title }: NewPage, attempt: CreateAttempt): Promise<Found[]> {
  const newest = await call.mirror.changes.listPages(section, { newest: 100 });
  const unknown = newest.filter((page) => !attempt.evidence.includes(page.id) && !call.mirror.changes.movedTo(page.id));
  const titled = unknown.filter((page) => hasTitle(page, title));
  const retitled = unknown.filter((page) => !hasTitle(page, title) && isFromAfter(page, attempt));
  const distance = (page: PageInfo) => Math.abs(stampTime(page.created) - attempt.sentAt - (attempt.skewMs ?? 0));
  const nearestFirst = (a: PageInfo, b: PageInfo) => distance(a) - distance(b);
  const likeliest = [...titled.sort(nearestFirst), ...retitled.sort(nearestFirst)].slice(0, CANDIDATES_READ);
  return likeliest.map((page) => ({ section, page }));
}

/** Pages that it may have made, and that have been moved since. A move changes the stamp of the section that it leads to. */
async function movedCandidatesFor(call: Call, wanted: NewPage, attempt: CreateAttempt): Promise<Found[]> {
  await call.mirror.tree({ fresh: true });
  const { sections } = await call.mirror.survey(undefined);
  const candidates: Found[] = [];
  for (const section of sections) {
    const hasChanged = isAfter(section.stamp, attempt);
    if (!hasChanged || section.id === wanted.section.id || isBin(section.name)) continue;
    const pages = await call.mirror.storedPages(section.id);
    const likely = pages.filter((page) => hasTitle(page, wanted.title) && isFromAfter(page, attempt));
    candidates.push(...likely.map((page) => ({ section, page })));
  }
  return candidates.slice(0, CANDIDATES_READ);
}

async function findAmong(call: Call, candidates: Found[], wanted: NewPage, attempt: CreateAttempt) {
  let verdict: 'absent' | 'unclear' = 'absent';
  for (const candidate of candidates) {
    const { section, page } = candidate;
    const looksLikeIt = isFromAfter(page, attempt) && (hasTitle(page, wanted.title) || page.title === '');
    const reading = withGraphAt(call, section, (endpoints) => endpoints.content(page.id));
    const html = (await reading.catch(ignoring('not-found')))?.html;
    // Elsewhere, the same words may well be another page's.
    const mayGuess = looksLikeIt && section.id === wanted.section.id;
    if (html === undefined) {
      // A page just made is listed before it can be read.
      if (mayGuess) verdict = 'unclear';
      continue;
    }
    if (await compute.hasMarker(html, attempt.marker)) return candidate;
    if (mayGuess && (await showsAddition(html, attempt.marker, wanted.fragment, 0))) return candidate;
  }
  return verdict;
}

export async function findCreated(call: Call, wanted: NewPage, attempt: CreateAttempt) {
  const found = await findAmong(call, await candidatesFor(call, wanted, attempt), wanted, attempt);
  const ageMs = elapsedSince(call, { at: attempt.sentAt, skewMs: attempt.skewMs ?? 0 });
  // The call that sent it is shorter than a minute, and need not look further.
  if (found !== 'absent' || ageMs < MINUTE) return found;
  return findAmong(call, await movedCandidatesFor(call, wanted, attempt), wanted, attempt);
}
