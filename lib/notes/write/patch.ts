import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import * as named from '../../mirror/changes.ts';
import { type Fetched, LOOK_AGAIN_AFTER_MS, type NamedChange, visibleHash } from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { planAppend, writingBottom } from '../../page/edit/append.ts';
import { embedImages, planEdits, planTodo } from '../../page/edit/edit.ts';
import { tidyName } from '../../page/model/names.ts';
import type { PatchCommand } from '../../page/model/patch.ts';
import { composeFragment, markFragment } from '../../page/write/compose.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { identify } from '../read/entries.ts';
import { locatePage } from '../read/locate.ts';
import { type Names, pageToWrite } from '../read/lookup.ts';
import { type Content, cleanTitle } from './create.ts';
import { fetchSettled, withGraphAt } from './graph.ts';
import { showsAddition, timesShown } from './marker.ts';
import { inTurn, once, type Write } from './once.ts';

const MAX_QUOTED = 2000;
const MAX_RESENT_IMAGES = 6;
const MAX_RESENT_BYTES = 3 * 2 ** 20;
const NO_OUTLINE =
  'Nothing was written: the page has no typed text to add to, and OneNote would not start any. Type a word on it in OneNote first, or use create_page.';

const send = (call: Call, { section, page }: LocatedPage, commands: PatchCommand[]) =>
  withGraphAt(call, section, (endpoints) => endpoints.patchPage(page.id, commands));

const peek = (call: Call, located: LocatedPage) => call.mirror.changes.fetchPage(located, { wait: false });

/** One write to a page. If the page changes between reading its ids and using them, it is read again. */
function patch<Evidence, Result extends object>(
  call: Call,
  located: LocatedPage,
  write: Write<Evidence, Result & { effect: NamedChange }>,
) {
  const { section, page } = located;
  const attempt = async () => {
    for (const pause of [0, ...LOOK_AGAIN_AFTER_MS.slice(0, 1)]) {
      try {
        return await once(call, write);
      } catch (error) {
        if (!isFailure(error, 'conflict')) throw error;
        await call.runtime.clock.sleep(pause);
      }
    }
    return once(call, write);
  };
  return inTurn(call, page.id, async () => {
    const { effect, ...result } = await call.mirror.changes.around(
      { sectionId: section.id, pageId: page.id },
      attempt,
      (landed) => landed.effect,
    );
    return { ...identify(call, located), ...result };
  });
}

function append(call: Call, located: LocatedPage, fragment: string, position: 'end' | 'start') {
  const plan = async ({ html, ink }: Fetched, content: string) => {
    const bottoms = ink ? (await compute.parseInk(ink)).strokeBottoms : [];
    return planAppend(html, content, {
      position,
      inkBottom: writingBottom(bottoms),
    });
  };
  return patch(call, located, {
    call: ['append', located.page.id, fragment, position],
    evidence: z.object({ before: z.string(), times: z.number() }),
    async send(marker, sending) {
      const content = markFragment(fragment, marker);
      const seen = await peek(call, located);
      // A plain append to the only outline needs nothing from the write before it, so it need not wait for that to show.
      const blind =
        seen.lagging &&
        (await plan(seen, content)).every((command) => command.target === 'body' && command.content === content);
      const fetched = seen.lagging && !blind ? await fetchSettled(call, located) : seen;
      const [commands, before] = [await plan(fetched, content), visibleHash(await compute.readPage(fetched.html))];
      await sending({ before, times: await timesShown(fetched.html, fragment) });
      await send(call, located, commands).catch((error: unknown) => {
        throw isFailure(error, 'conflict') && !/<div\b/i.test(fetched.html)
          ? new Failure('unsupported', NO_OUTLINE)
          : error;
      });
      return { appended: true, effect: named.editPage(before, blind ? marker : undefined) };
    },
    async look({ marker, evidence: { before, times } }) {
      const { html } = await peek(call, located);
      return (await showsAddition(html, marker, fragment, times))
        ? { appended: true, effect: named.editPage(before) }
        : undefined;
    },
  });
}

export async function appendToPage(
  call: Call,
  target: string | (Names & { pageTitle: string }),
  content: Content,
  position: 'end' | 'start',
) {
  const fragment = composeFragment(content);
  if (typeof target === 'string') return append(call, await locatePage(call, target), fragment, position);
  const { section, page, matchedBy } = await pageToWrite(call, target, target.pageTitle);
  return { ...(await append(call, { section, page }, fragment, position)), matchedBy };
}

export async function renamePage(call: Call, pageId: string, newTitle: string) {
  const located = await locatePage(call, pageId);
  const { section, page } = located;
  const title = cleanTitle(newTitle);
  const shownTitle = async () => (await withGraphAt(call, section, (endpoints) => endpoints.page(page.id))).title;
  const renamed = (previousTitle: string) => ({
    previousTitle,
    title,
    effect: named.renamePage(located, previousTitle, title),
  });
  return patch(call, located, {
    call: ['rename', page.id, title],
    evidence: z.string(),
    async send(_marker, sending) {
      // The mirror may have missed a rename, and the title that we replace must not be lost.
      const previous = call.mirror.changes.actualTitle(page.id, await shownTitle());
      await sending(previous);
      await send(call, located, [{ target: 'title', action: 'replace', content: title }]);
      return renamed(previous);
    },
    look: async ({ evidence }) => (tidyName(await shownTitle()) === tidyName(title) ? renamed(evidence) : undefined),
  });
}

/** Replacing an element drops its pictures unless their bytes are sent again. */
async function imagesToResend(call: Call, { section }: LocatedPage, urls: string[]) {
  if (urls.length > MAX_RESENT_IMAGES) {
    throw new Failure(
      'unsupported',
      `Nothing was written: this edit would have to send ${urls.length} pictures again, and the limit is ${MAX_RESENT_IMAGES}. Make it in OneNote.`,
    );
  }
  const fetchImage = async (url: string) =>
    [
      url,
      await withGraphAt(call, section, (endpoints) => endpoints.resource(url, { maxBytes: MAX_RESENT_BYTES })),
    ] as const;
  return new Map(await Promise.all(urls.map(fetchImage)));
}

const changesSchema = z.array(z.object({ before: z.string(), after: z.string() }));

async function rewrite(
  call: Call,
  pageId: string,
  request: unknown,
  plan: (html: string) => ReturnType<typeof planEdits>,
) {
  const located = await locatePage(call, pageId);
  return patch(call, located, {
    call: ['edit', located.page.id, request],
    evidence: z.object({ before: z.string(), changes: changesSchema }),
    async send(_marker, sending) {
      const { html } = await fetchSettled(call, located);
      const { changes, images, ...planned } = plan(html);
      if (planned.commands.length === 0) return { changed: false, changes, effect: named.noChange() };
      const commands = embedImages(planned.commands, await imagesToResend(call, located, images));
      const before = visibleHash(await compute.readPage(html));
      const quoted = changes.map((change) => ({
        before: change.before.slice(0, MAX_QUOTED),
        after: change.after.slice(0, MAX_QUOTED),
      }));
      await sending({ before, changes: quoted });
      await send(call, located, commands);
      const shows = changes.some((change) => change.before !== change.after);
      return { changed: true, changes, effect: shows ? named.editPage(before) : named.noChange() };
    },
    async look({ evidence: { before, changes } }) {
      const { html } = await peek(call, located);
      const { markdown } = await compute.readPage(html);
      const shown = changes.every(
        (change) => (change.after && markdown.includes(change.after)) || !markdown.includes(change.before),
      );
      return visibleHash({ markdown }) !== before && shown
        ? { changed: true, changes, effect: named.editPage(before) }
        : undefined;
    },
  });
}

export const editPage = (call: Call, pageId: string, edits: Parameters<typeof planEdits>[1]) =>
  rewrite(call, pageId, edits, (html) => planEdits(html, edits));

export const setTodo = (call: Call, pageId: string, todo: Parameters<typeof planTodo>[1]) =>
  rewrite(call, pageId, todo, (html) => planTodo(html, todo));
