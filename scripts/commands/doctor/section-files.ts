// Tries the download of a section file and the match of its pages to Graph's, neither of which Microsoft promises.
import { compute } from '../../../lib/compute/compute.ts';
import type { Graph } from '../../../lib/graph/types.ts';
import { largestFile, MB, usesSectionFiles } from '../../../lib/mirror/sync/section-files/allowance.ts';
import { joinPages, type Match } from '../../../lib/mirror/sync/section-files/join.ts';
import { withDownload } from '../../../lib/mirror/sync/section-files/temporary.ts';
import type { PageInfo, SectionFiles } from '../../../lib/page/model/source.ts';
import { MINUTE } from '../../../lib/platform/clock.ts';
import { ignoring, isFailure } from '../../../lib/platform/errors.ts';
import type { Runtime } from '../../../lib/platform/runtime.ts';
import { counted } from '../../../lib/platform/text.ts';
import type { FoundSection } from './onenote.ts';
import { type Report, skip, warn } from './report.ts';

const SECTIONS_TRIED = 5;
const TIME_MS = 4 * MINUTE;
const FALLBACK = 'Sync will take such pages from Graph alone.';

async function readSample(path: string, listing: PageInfo[]) {
  const matches = joinPages(listing, await compute.listFilePages(path));
  const keys = matches.map(({ inFile }) => inFile.key);
  const texts = await compute.readPageTexts(path, keys);
  const inked = texts.filter((text) => text?.inkHash);
  return { listing, matches, inked: inked.length, recognised: inked.filter((text) => text?.recognised).length };
}

/** The newest section that has pages and is within the size limit. */
async function sample(runtime: Runtime, files: SectionFiles, sections: FoundSection[]) {
  const maxBytes = largestFile(runtime.settings);
  for (const section of sections.slice(0, SECTIONS_TRIED)) {
    const listing = await section.endpoints.pages(section.id).catch(ignoring('locked'));
    if (!listing?.length) continue;
    const { location, notebook, groups } = section;
    const wanted = { place: { location, notebook, groups, section }, maxBytes };
    const found = await withDownload(runtime, files, wanted, (path) => readSample(path, listing)).catch(
      ignoring('too-large'),
    );
    if (found) return found;
  }
  return undefined;
}

/** Whether Graph's id holds the id of the page's space in the file, which would spare listing the section. */
function idHoldsSpace({ listed, inFile }: Match<PageInfo>): boolean {
  const [, hex = '', number] = /^\d-([\da-f]{32})!(\d+)-/i.exec(listed.id) ?? [];
  const bytes = Buffer.from(hex, 'hex');
  // Windows stores a GUID's first three fields backwards.
  const fields = [bytes.subarray(0, 4), bytes.subarray(4, 6), bytes.subarray(6, 8)].map((field) => field.toReversed());
  const spellings = [bytes, Buffer.concat([...fields, bytes.subarray(8)])].map((each) => each.toString('hex'));
  return spellings.some((guid) => `${guid}.${number}` === inFile.key.replaceAll('-', ''));
}

export async function checkSectionFiles(report: Report, runtime: Runtime, graph: Graph, sections: FoundSection[]) {
  let found: Awaited<ReturnType<typeof sample>>;
  await report.check('Section file', async () => {
    const isOn = await usesSectionFiles(runtime);
    const files = isOn && (await graph.sectionFiles?.({ deadline: runtime.clock.now() + TIME_MS }));
    if (!files) return skip('Not in use. `bootstrap --files` fills search faster, and finds handwriting.');
    found = await sample(runtime, files, sections).catch((error: unknown) => {
      throw isFailure(error) ? new Error(`${error.message} ${FALLBACK}`) : error;
    });
    if (!found) return skip('The most recent sections are empty, locked or too large');
    const { bytes, requests } = files.usage;
    return `Downloaded ${(bytes / MB).toFixed(2)} MB with ${counted(requests, 'drive request')}`;
  });
  if (!found) return;

  const { listing, matches, inked, recognised } = found;
  await report.check('Join of its pages', () => {
    const byLink = matches.filter(({ by }) => by === 'link').length;
    const how = `${byLink} by link, ${matches.length - byLink} by title and time`;
    const text = `${matches.length} of ${counted(listing.length, 'page')} matched: ${how}`;
    if (matches.length === 0) throw new Error(`${text}. ${FALLBACK}`);
    return matches.length < listing.length ? warn(`${text}. ${FALLBACK}`) : text;
  });
  if (matches.length === 0) return;
  await report.check('Page ids', () => {
    const holding = matches.filter(idHoldsSpace).length;
    return `${holding} of ${matches.length} hold the file's id for the page; nothing relies on that`;
  });
  await report.check('Recognised ink', () =>
    inked > 0 ? `On ${recognised} of ${counted(inked, 'page')} with ink` : skip('The pages read have no ink'),
  );
}
