import type { FailureKind } from '../platform/errors.ts';
import type { Fault } from './http.ts';

/** What went wrong with one request. `garbled` is a reply that claims success and cannot be read. */
export interface Problem {
  status?: number;
  code?: string;
  fault?: Fault | 'garbled';
  retryAt?: number;
  /** Where a redirect points. */
  location?: string;
}

export interface Rule {
  codes?: string[];
  statuses?: number[];
  faults?: NonNullable<Problem['fault']>[];
  kind: FailureKind;
  /** `{bootstrap}` stands for the command that signs this installation in. */
  message: string;
  /** The pause before each further try, in ms. */
  retries?: number[];
  /** Set for a throttle that holds up only this request, for so long. Any other pauses every process. */
  pauseMs?: number;
  /** Set where a write may have been applied all the same. Such a write is never sent again. */
  uncertain?: true;
}

const LATER = 'Try again in a few minutes.';
const WRONG_AUTHORITY =
  "A personal account gets this when it signed in under a tenant's authority: end ONENOTE_AUTHORITY with consumers, and run {bootstrap} again.";

// biome-ignore format: a table
const RULES: Rule[] = [
  { codes: ['20166', '10007', '10003'], statuses: [429], kind: 'throttled', message: 'Throttled.', retries: [0, 0, 0] },
  { codes: ['30103'], kind: 'throttled', message: 'OneNote is still busy with an earlier write, and nothing was written. Try again in a few seconds.', retries: [2000, 4000], pauseMs: 2000 },
  { codes: ['10004', '20185'], kind: 'locked', message: 'This section is locked with a password, and Microsoft lets no app into a password-protected section. Remove the password in OneNote, or use another section.' },
  { codes: ['10008', '10013'], kind: 'forbidden', message: 'A OneDrive or SharePoint library holds more than 5,000 items, counting files of any kind, so Microsoft refuses to query it. Waiting does not help: move the notebooks to a smaller library, or move other files out of this one.' },
  { codes: ['20008', '20014', '20015', '20016'], statuses: [413], kind: 'too-large', message: 'The content is too large for OneNote, which takes 4 MB in one request. Send it in smaller parts.' },
  { codes: ['20102', '20112', '20113'], statuses: [404, 410], kind: 'not-found', message: 'Not found in OneNote: the id is wrong, or the item was deleted or moved (a moved page gets a new id). List or search again for the current id.' },
  { codes: ['20117'], kind: 'conflict', message: 'That name is already taken there. Use the existing item, or choose another name.' },
  { codes: ['20120'], statuses: [409, 412], kind: 'conflict', message: 'The item changed in OneNote meanwhile, and nothing was written. Read it again, then repeat the change.' },
  { codes: ['20111'], statuses: [501], kind: 'unsupported', message: 'Microsoft does not offer this operation for this account. Do it in OneNote itself.' },
  { codes: ['30101'], kind: 'forbidden', message: 'The OneDrive that holds this notebook is full. Free some space, then try again.' },
  { codes: ['30102'], statuses: [507], kind: 'forbidden', message: 'This section is full. Use another section.' },
  { codes: ['30104'], kind: 'forbidden', message: 'Microsoft has suspended this account. Sign in to OneDrive in a browser to see why.' },
  { codes: ['30105', '30106', '30108'], kind: 'forbidden', message: `This account has no OneDrive yet, or it is still being set up. Open OneDrive in a browser once, then try again. ${WRONG_AUTHORITY}` },
  { codes: ['30121'], kind: 'forbidden', message: `This account's tenant has no SharePoint licence, which OneNote needs. With a work account, ask its administrator. ${WRONG_AUTHORITY}` },
  { codes: ['40004'], kind: 'forbidden', message: 'The Microsoft sign-in lacks a permission (scope) for this. With a work account, sign in again with {bootstrap}, adding --all-notebooks; a pasted token needs Notes.ReadWrite.' },
  { codes: ['40002', '40003', '40007'], statuses: [403], kind: 'forbidden', message: "This account has no permission for that in OneNote. Ask the notebook's owner for access." },
  { codes: ['40001'], statuses: [401], kind: 'signed-out', message: 'Microsoft no longer accepts the sign-in. Sign in again with {bootstrap}, or replace ONENOTE_ACCESS_TOKEN if it is set: a pasted token lasts about an hour.', retries: [0] },
  { codes: ['19999'], statuses: [504], kind: 'unavailable', message: `OneNote is unavailable for this request, which can last for some pages. ${LATER}`, retries: [300], uncertain: true },
  { codes: ['10002', '10014', '10015'], statuses: [408, 500], faults: ['cut-off', 'garbled'], kind: 'unavailable', message: `OneNote is unavailable, or its reply was cut off. ${LATER}`, retries: [200, 800], uncertain: true },
  { faults: ['silent'], kind: 'unavailable', message: `OneNote is unavailable: the request timed out. ${LATER}`, retries: [0], uncertain: true },
  { faults: ['overdue'], kind: 'unavailable', message: `OneNote is unavailable: the reply took too long. ${LATER}`, uncertain: true },
  { faults: ['unreachable'], kind: 'unavailable', message: 'OneNote is unavailable: Microsoft Graph cannot be reached. Check the network, then try again.', retries: [200] },
  { faults: ['too-large'], kind: 'too-large', message: 'This is too large to download. Open it in OneNote.', uncertain: true },
  { statuses: [300], kind: 'forbidden', message: 'Microsoft Graph redirected the request to another address, where the sign-in is not sent. Check GRAPH_BASE_URL and any proxy.' },
];

const REFUSED: Rule = {
  kind: 'invalid',
  message: 'OneNote refused the request as invalid. Check the ids and content; sending it again will not help.',
};

/** The code decides; failing that the status, then its class (503 is looked up as 500). */
export function ruleFor({ status = 0, code, fault }: Problem): Rule {
  const rule =
    RULES.find((each) => (fault ? each.faults?.includes(fault) : code && each.codes?.includes(code))) ??
    RULES.find((each) => each.statuses?.includes(status)) ??
    RULES.find((each) => each.statuses?.includes(status - (status % 100))) ??
    REFUSED;
  // Only a 4xx proves that a write was turned away.
  return rule.kind === 'throttled' && status >= 500 ? { ...rule, uncertain: true } : rule;
}
