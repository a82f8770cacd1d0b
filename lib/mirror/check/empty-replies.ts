// On some accounts OneNote suddenly lists nothing, with no error. So an empty list is believed only once some of the
// things that we knew to be in it prove to be gone.
import { Failure, ignoring } from '../../platform/errors.ts';

/** More than one, since the user may really have deleted that one. */
const PROBES = 3;

/** Throws if any of a few of the `known` ids, spread over the list, is still there. */
export async function confirmEmpty(
  what: 'pages' | 'sections',
  known: string[],
  isStillThere: (id: string) => Promise<boolean>,
): Promise<void> {
  const step = Math.ceil(known.length / PROBES);
  for (const id of known.filter((_, at) => at % step === 0)) {
    if (!(await isStillThere(id).catch(ignoring('not-found', 'invalid')))) continue;
    throw new Failure(
      'unavailable',
      `OneNote lists no ${what} there, though it still has some. This is a fault of Microsoft's, and it may pass.`,
    );
  }
}
