import { z } from 'zod';
import { withGraphAt } from '../../mirror/check/check.ts';
import { appearance, type Fetched, LOOK_AGAIN_AFTER_MS } from '../../mirror/check/fetch.ts';
import { titleAfterWrites } from '../../mirror/store/marks.ts';
import type { Located, View } from '../../mirror/view.ts';
import { planAppend, writingBottom } from '../../page/edit/append.ts';
import { embedImages, planEdits, planTodo } from '../../page/edit/edit.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PatchCommand } from '../../page/model/patch.ts';
import { composeFragment, markFragment } from '../../page/write/compose.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { parsedInk, parsedPage } from '../parsed.ts';
import { fetchLive, fetchSettled, identify } from '../read/content.ts';
import { locatePage } from '../read/locate.ts';
import { type Names, pageToWrite } from '../read/lookup.ts';
import { type Content, cleanTitle } from './create.ts';
import { showsAddition, timesShown } from './marker.ts';
import { type Effect, marking } from './marking.ts';
import { inTurn, once, type Write } from './once.ts';

const MAX_QUOTED = 2000;
const MAX_RESENT_IMAGES = 6;
const MAX_RESENT_BYTES = 3 * 2 ** 20;
const NO_OUTLINE =
  'Nothing was written: the page has no typed text to add to, and OneNote would not start any. Type a word on it in OneNote first, or use create_page.';

const send = (view: View, { section, page }: Located, commands: PatchCommand[]) =>
  withGraphAt(view, section, (endpoints) => endpoints.patchPage(page.id, commands));

const peek = (view: View, located: Located) => fetchLive(view, located, { wait: false, store: false });

/** One write to a page. If the page changes between reading its ids and using them, it is read again. */
function patch<Evidence, Result extends object>(
  view: View,
  located: Located,
  write: Write<Evidence, Result & { effect: Effect }>,
) {
  const { section, page } = located;
  const attempt = async () => {
    for (const pause of [0, ...LOOK_AGAIN_AFTER_MS.slice(0, 1)]) {
      try {
        return await once(view, write);
      } catch (error) {
        if (!isFailure(error, 'conflict')) throw error;
        await view.mirror.runtime.clock.sleep(pause);
      }
    }
    return once(view, write);
  };
  return inTurn(view, page.id, async () => {
    const { effect, ...result } = await marking(
      view,
      { sectionId: section.id, pageId: page.id },
      attempt,
      (landed) => landed.effect,
    );
    return { ...identify(view, located), ...(effect.title !== undefined && { title: effect.title }), ...result };
  });
}

function append(view: View, located: Located, fragment: string, position: 'end' | 'start') {
  const plan = ({ html, ink }: Fetched, content: string) => {
    const strokes = ink ? parsedInk(ink).strokes : [];
    return planAppend(html, content, {
      position,
      inkBottom: writingBottom(strokes.map(({ box }) => box.y + box.height)),
    });
  };
  return patch(view, located, {
    call: ['append', located.page.id, fragment, position],
    evidence: z.object({ before: z.string(), times: z.number() }),
    async send(marker, sending) {
      const content = markFragment(fragment, marker);
      const seen = await peek(view, located);
      // A plain append to the only outline needs nothing from the write before it, so it need not wait for that to show.
      const blind =
        seen.lagging &&
        plan(seen, content).every((command) => command.target === 'body' && command.content === content);
      const fetched = seen.lagging && !blind ? await fetchSettled(view, located) : seen;
      const [commands, before] = [plan(fetched, content), appearance(parsedPage(fetched.html))];
      await sending({ before, times: timesShown(fetched.html, fragment) });
      await send(view, located, commands).catch((error: unknown) => {
        throw isFailure(error, 'conflict') && !/<div\b/i.test(fetched.html)
          ? new Failure('unsupported', NO_OUTLINE)
          : error;
      });
      return { appended: true, effect: { before, marker: blind ? marker : undefined } };
    },
    async look({ marker, evidence: { before, times } }) {
      const { html } = await peek(view, located);
      return showsAddition(html, marker, fragment, times) ? { appended: true, effect: { before } } : undefined;
    },
  });
}

export async function appendToPage(
  view: View,
  target: string | (Names & { pageTitle: string }),
  content: Content,
  position: 'end' | 'start',
) {
  const fragment = composeFragment(content);
  if (typeof target === 'string') return append(view, await locatePage(view, target), fragment, position);
  const { section, page, matchedBy } = await pageToWrite(view, target, target.pageTitle);
  return { ...(await append(view, { section, page }, fragment, position)), matchedBy };
}

export async function renamePage(view: View, pageId: string, newTitle: string) {
  const located = await locatePage(view, pageId);
  const { section, page } = located;
  const title = cleanTitle(newTitle);
  const shownTitle = async () => (await withGraphAt(view, section, (endpoints) => endpoints.page(page.id))).title;
  const renamed = (previousTitle: string) => ({
    previousTitle,
    effect: {
      title,
      formerTitle: previousTitle,
      async edit(draft) {
        const pages = (await draft.manifest(section.id))?.pages;
        const stored = pages?.get(page.id);
        if (stored) pages?.set(page.id, { ...stored, title });
      },
    } satisfies Effect,
  });
  return patch(view, located, {
    call: ['rename', page.id, title],
    evidence: z.string(),
    async send(_marker, sending) {
      // The mirror may have missed a rename, and the title that we replace must not be lost.
      const previous = titleAfterWrites(view.head, page.id, view.moment(), await shownTitle());
      await sending(previous);
      await send(view, located, [{ target: 'title', action: 'replace', content: title }]);
      return renamed(previous);
    },
    look: async ({ evidence }) => (tidyName(await shownTitle()) === tidyName(title) ? renamed(evidence) : undefined),
  });
}

/** Replacing an element drops its pictures unless their bytes are sent again. */
async function imagesToResend(view: View, { section }: Located, urls: string[]) {
  if (urls.length > MAX_RESENT_IMAGES) {
    throw new Failure(
      'unsupported',
      `Nothing was written: this edit would have to send ${urls.length} pictures again, and the limit is ${MAX_RESENT_IMAGES}. Make it in OneNote.`,
    );
  }
  const fetchImage = async (url: string) =>
    [
      url,
      await withGraphAt(view, section, (endpoints) => endpoints.resource(url, { maxBytes: MAX_RESENT_BYTES })),
    ] as const;
  return new Map(await Promise.all(urls.map(fetchImage)));
}

const changesSchema = z.array(z.object({ before: z.string(), after: z.string() }));

async function rewrite(
  view: View,
  pageId: string,
  request: unknown,
  plan: (html: string) => ReturnType<typeof planEdits>,
) {
  const located = await locatePage(view, pageId);
  return patch(view, located, {
    call: ['edit', located.page.id, request],
    evidence: z.object({ before: z.string(), changes: changesSchema }),
    async send(_marker, sending) {
      const { html } = await fetchSettled(view, located);
      const { changes, images, ...planned } = plan(html);
      if (planned.commands.length === 0) return { changed: false, changes, effect: {} };
      const commands = embedImages(planned.commands, await imagesToResend(view, located, images));
      const before = appearance(parsedPage(html));
      const quoted = changes.map((change) => ({
        before: change.before.slice(0, MAX_QUOTED),
        after: change.after.slice(0, MAX_QUOTED),
      }));
      await sending({ before, changes: quoted });
      await send(view, located, commands);
      const shows = changes.some((change) => change.before !== change.after);
      return { changed: true, changes, effect: shows ? { before } : {} };
    },
    async look({ evidence: { before, changes } }) {
      const { html } = await peek(view, located);
      const { markdown } = parsedPage(html);
      const shown = changes.every(
        (change) => (change.after && markdown.includes(change.after)) || !markdown.includes(change.before),
      );
      return appearance({ markdown }) !== before && shown ? { changed: true, changes, effect: { before } } : undefined;
    },
  });
}

export const editPage = (view: View, pageId: string, edits: Parameters<typeof planEdits>[1]) =>
  rewrite(view, pageId, edits, (html) => planEdits(html, edits));

export const setTodo = (view: View, pageId: string, todo: Parameters<typeof planTodo>[1]) =>
  rewrite(view, pageId, todo, (html) => planTodo(html, todo));
