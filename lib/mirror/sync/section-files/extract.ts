// Turns a downloaded file into its pages' extracts, and uploads their blobs.
import pLimit from 'p-limit';
import { compute } from '../../../compute/compute.ts';
import type { PageText } from '../../../compute/section-files.ts';
import { DAY } from '../../../platform/clock.ts';
import { Failure, ignoring } from '../../../platform/errors.ts';
import type { FilePageInfo } from '../../../section-file/section-file.ts';
import type { Context } from '../../check/context.ts';
import { contentName, putText } from '../../store/blobs.ts';
import type { Update } from '../../store/draft.ts';
import type { Extract, FileState } from '../../store/extract-records.ts';
import { besideCopy, blobsOfExtract } from '../../store/extracts.ts';
import type { PageRecord, Section } from '../../store/records.ts';
import { SETTLE_MS, stampTime } from '../../store/settling.ts';
import { visiblePages } from '../../store/summary.ts';
import { MB } from './allowance.ts';
import { joinPages } from './join.ts';
import { paired } from './pairing.ts';

const MAX_ATTACHMENT_BYTES = 20 * MB;
const PAGES_AT_ONCE = 8;
/** A download this long after the last one starts the count of repeats again. */
const REST_MS = 2 * DAY;

/** A downloaded section file. */
export interface Downloaded {
  section: Section;
  path: string;
  startedAt: number;
  /** Whether there is time for another attachment. */
  hasTime(): Promise<boolean>;
}

async function upload({ runtime }: Context, { extract }: PageRecord, text: string): Promise<string> {
  const name = await contentName(text);
  if (!blobsOfExtract(extract).includes(name)) await putText(runtime.blobs, name, text);
  return name;
}

/** One that cannot be read here is left to be downloaded from Graph. */
async function attachmentsOf(context: Context, { path, hasTime }: Downloaded, page: PageRecord, text: PageText) {
  const found: NonNullable<Extract['attachments']> = [];
  if (!text.html.includes('<object')) return found;
  for (const { kind, name = '', type, url } of (await compute.readPage(text.html)).attachments) {
    const file = text.files.find((each) => each.url === url);
    if (kind !== 'file' || !file || file.length > MAX_ATTACHMENT_BYTES) continue;
    const key = `${file.url} ${file.length}`;
    const known = page.extract?.attachments?.find((each) => each.key === key && each.name === name);
    if (known) found.push(known);
    else if (await hasTime()) {
      const opened = await compute
        .readEmbeddedFile(path, text.key, url.replace('section-file:', ''), MAX_ATTACHMENT_BYTES)
        .then(({ bytes }) => compute.attachmentText(bytes, { name, type }))
        .catch(ignoring());
      if (opened) found.push({ key, name, text: await upload(context, page, opened.text) });
    }
  }
  return found;
}

/** Whether the page's copy shows the same version of it as the file. */
function isSameVersion(section: Section, page: PageRecord, inkHash: string | undefined): boolean {
  const { copy, extract: earlier } = page;
  if (!copy) return false;
  const changedAt = Math.max(section.change?.noticedAt ?? 0, page.change?.noticedAt ?? 0);
  const hasNewerInk = earlier?.inkId !== undefined && earlier.inkId === copy.inkId && earlier.inkHash !== inkHash;
  return !hasNewerInk && copy.fetchedAt >= changedAt;
}

/** The same ink keeps its pairing, so a file that trails Graph cannot give new ink the old words. */
function keptPairing({ copy, extract }: PageRecord, inkHash: string | undefined) {
  if (extract?.inkId === undefined || extract.inkHash !== inkHash) return undefined;
  const { inkId, settlesAt } = extract;
  return settlesAt === undefined || inkId === copy?.inkId ? { inkId, settlesAt } : undefined;
}

async function extractOf(
  context: Context,
  downloaded: Downloaded,
  { listed: page, inFile }: { listed: PageRecord; inFile: FilePageInfo },
  text: PageText,
): Promise<Omit<Extract, 'stamp'>> {
  const { copy } = page;
  const { inkHash } = text;
  const extract: Extract = {
    readAt: downloaded.startedAt,
    html: copy ? undefined : await upload(context, page, text.html),
    recognised: text.recognised && (await upload(context, page, JSON.stringify(text.recognised))),
    inkHash,
    settlesAt: Math.min(stampTime(inFile.modified), downloaded.startedAt) + SETTLE_MS,
    ...keptPairing(page, inkHash),
    attachments: await attachmentsOf(context, downloaded, page, text),
  };
  return copy && isSameVersion(downloaded.section, page, inkHash) ? paired(context, extract, copy) : extract;
}

/** Each listed page's extract, by its id. */
async function readExtracts(context: Context, downloaded: Downloaded, listing: PageRecord[]) {
  const { path } = downloaded;
  const matches = joinPages(listing, await compute.listFilePages(path));
  const extracts = new Map<string, Extract>();
  while (matches.length > 0) {
    const keys = matches.map(({ inFile }) => inFile.key);
    const texts = await compute.readPageTexts(path, keys);
    await pLimit(PAGES_AT_ONCE).map(matches.splice(0, texts.length), async (match, at) => {
      const text = texts[at];
      const extract = text && (await extractOf(context, downloaded, match, text).catch(ignoring('too-large')));
      if (extract) extracts.set(match.listed.id, extract);
    });
  }
  return extracts;
}

function nextState(earlier: FileState | undefined, readAt: number, taught: boolean): FileState {
  const isRepeat = readAt - (earlier?.readAt ?? -Infinity) < REST_MS;
  const repeats = 1 + (isRepeat ? (earlier?.repeats ?? 0) : 0);
  const fruitless = taught || !isRepeat ? 0 : 1 + (earlier?.fruitless ?? 0);
  return { readAt, repeats, fruitless };
}

/** Reads the file, and returns the update that stores what it gave. */
export async function takeIn(context: Context, downloaded: Downloaded): Promise<Update> {
  const { section, startedAt } = downloaded;
  const listed = await context.view.manifest(section.id);
  const listing = visiblePages(listed);
  const extracts = await readExtracts(context, downloaded, listing);
  if (extracts.size === 0 && listing.length > 0)
    throw new Failure('conflict', 'No page of the section file could be read and matched to a page that Graph lists.');

  const stamp = listed?.listedUnder;
  return async (draft) => {
    const manifest = await draft.manifest(section.id);
    if (!manifest?.listedAt) return;
    let taught = false;
    for (const page of visiblePages(manifest)) {
      const found = extracts.get(page.id);
      const whole = found && { ...found, stamp };
      const extract = page.copy ? besideCopy(whole, page.copy) : whole;
      const known = blobsOfExtract(page.extract);
      taught ||= blobsOfExtract(extract).some((name) => !known.includes(name));
      manifest.pages.set(page.id, { ...page, extract });
    }
    const unmatched = listing.length - extracts.size;
    manifest.file = { ...nextState(manifest.file, startedAt, taught), stamp, unmatched };
  };
}
