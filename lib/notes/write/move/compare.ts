// Whether two readings are of the same page.
import { compute } from '../../../compute/compute.ts';
import { EMPTY_FILE } from '../../../graph/types.ts';
import { resourceId, urlOf } from '../../../mirror/session.ts';
import type { Attachment } from '../../../page/model/attachments.ts';
import type { PageContent } from '../../../page/model/source.ts';
import { Failure, isFailure } from '../../../platform/errors.ts';
import { digest } from '../../../platform/hash.ts';
import type { Call } from '../../call.ts';
import { withGraphAt } from '../graph.ts';
import type { Place } from './jobs.ts';

const MAX_COMPARED_MB = 100;

/** Generated ids and the addresses of files can change while the page does not. */
const UNSTABLE_ATTRIBUTES = / (?:id|src|data|data-fullres-src)="[^"]*"/g;

/** Ink that we cannot read has to match byte for byte. */
async function inkHash({ html, ink: inkml }: PageContent) {
  const ink = inkml ? await compute.parseInk(inkml) : undefined;
  if (inkml && ink?.damage) return digest(inkml);
  return ink?.id ?? (await compute.readPage(html)).hasInkMarker;
}

/** Equal for a page and its copy when the title, text, tags, links, ink and the list of pictures and files are. */
export async function fingerprintOf(page: PageContent): Promise<string> {
  const { title } = await compute.readPage(page.html);
  return JSON.stringify([title, await compute.contentFingerprint(page.html), await inkHash(page)]);
}

/** Changes with any edit of one page, even of a colour or a position, or of which picture it shows. */
export async function versionOf(page: PageContent): Promise<string> {
  const { attachments } = await compute.readPage(page.html);
  const stableHtml = page.html.replace(UNSTABLE_ATTRIBUTES, '');
  return digest(JSON.stringify([stableHtml, await fingerprintOf(page), attachments.map(resourceId)]));
}

/** A file that was just written is missing or empty for a while. */
export const NOT_READY = ['missing', 'empty'];

/** The hash of a file's bytes, or the reason why there is none. */
export async function hashOfFile(call: Call, place: Place, file: Attachment): Promise<string> {
  try {
    const options = { maxBytes: MAX_COMPARED_MB * 2 ** 20 };
    const { bytes } = await withGraphAt(call, place, (endpoints) => endpoints.resource(urlOf(file), options));
    return digest(bytes);
  } catch (error) {
    if (isFailure(error, 'not-found')) return 'missing';
    if (isFailure(error, 'too-large')) {
      throw new Failure('too-large', `A file on the page is over ${MAX_COMPARED_MB} MB, and too large to compare.`);
    }
    if (isFailure(error) && error.code === EMPTY_FILE) return 'empty';
    throw error;
  }
}
