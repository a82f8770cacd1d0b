import { z } from 'zod';
import * as changes from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { tidyName } from '../../page/model/names.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { locatePage } from '../read/locate.ts';
import { cleanTitle } from './content.ts';
import { fetchShown, withGraphAt } from './graph.ts';
import { patchPage } from './patch.ts';

const OLD_PAGES = 'OneNote fails every rename of some old pages: if a repeat fails too, rename it in OneNote.';

function withHint(error: unknown): never {
  if (!isFailure(error, 'outcome-unknown')) throw error;
  throw new Failure(error.kind, `${error.message} ${OLD_PAGES}`, error);
}

interface Undoing {
  undoes: string;
  /** May refuse, given the title that would be replaced. */
  check(previousTitle: string): Promise<void>;
}

export function setTitle(call: Call, located: LocatedPage, title: string, undoing?: Undoing) {
  const { section, page } = located;

  async function shownTitle(): Promise<string> {
    const shown = await withGraphAt(call, section, (endpoints) => endpoints.page(page.id));
    return shown.title;
  }

  const renamed = (previousTitle: string) => ({
    result: { previousTitle, title },
    change: changes.renamePage(located, previousTitle, title),
  });

  return patchPage(call, located, {
    kind: 'rename',
    request: undoing ? [title, undoing.undoes] : [title],
    evidenceSchema: z.string(),
    isIdempotent: true,

    async plan() {
      // A fetch waits until a new page is ready.
      if (call.mirror.changes.isNew(page.id)) await fetchShown(call, located);
      // The mirror may have missed a rename, and the title that we replace must not be lost.
      const previousTitle = call.mirror.changes.actualTitle(page.id, await shownTitle());
      await undoing?.check(previousTitle);
      const reversal = {
        kind: 'rename',
        undoes: undoing?.undoes,
        titles: { before: previousTitle, after: title },
      } as const;
      const command = { target: 'title', action: 'replace', content: title } as const;
      return { commands: [command], evidence: previousTitle, lines: ['title'], reversal, ...renamed(previousTitle) };
    },

    async look({ evidence: previousTitle }) {
      const isShown = tidyName(await shownTitle()) === tidyName(title);
      return isShown ? renamed(previousTitle) : 'absent';
    },
  }).catch(withHint);
}

export async function renamePage(call: Call, pageId: string, newTitle: string) {
  return setTitle(call, await locatePage(call, pageId), cleanTitle(newTitle));
}
