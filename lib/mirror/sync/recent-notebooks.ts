// OneNote lists only the notebooks that the user owns. Those shared with them show only among the recently opened.
import type { Session } from '../../page/model/source.ts';
import { ignoring } from '../../platform/errors.ts';
import type { Context } from '../check/context.ts';

/** Far more than anybody opens, and small enough for the head document. */
const NOTEBOOKS_KEPT = 100;

/** One request. If it fails, the last list stands. */
export async function noteRecentNotebooks({ view }: Context, session: Session): Promise<void> {
  const recent = await session.at('me').recentNotebooks?.().catch(ignoring());
  if (!recent) return;
  await view.commit((draft) => {
    draft.head.recentNotebooks = recent.slice(0, NOTEBOOKS_KEPT);
  });
}
