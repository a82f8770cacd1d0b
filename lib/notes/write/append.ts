import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import { editPage, visibleHash } from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { changedLines } from '../../page/edit/evidence-schema.ts';
import { writingBottom } from '../../page/edit/writing-bottom.ts';
import { hasAnyMarker } from '../../page/model/marker.ts';
import type { PageContent } from '../../page/model/source.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { locatePage } from '../read/locate.ts';
import { type Names, pageToWrite } from '../read/lookup.ts';
import type { Content } from './content.ts';
import { fetchSettled, fetchShown } from './graph.ts';
import { showsAddition, timesShown } from './marker.ts';
import { patchPage } from './patch.ts';
import { Uploads } from './uploads.ts';

type Position = 'end' | 'start';

interface Placement {
  position?: Position | undefined;
  /** Go ahead though text that ink marks would move. */
  ignoreInk?: boolean | undefined;
}

const NO_OUTLINE =
  'Nothing was written: the page has no typed text to add to, and OneNote would not start any. Type a word on it in OneNote first, or use create_page.';

const evidenceSchema = z.object({
  /** The page's visible hash. */
  before: z.string(),
  /** How often the page had the same text. */
  times: z.number(),
});

async function commandsFor({ html, ink }: PageContent, content: string, position: Position) {
  const strokeBottoms = ink ? (await compute.parseInk(ink)).strokeBottoms : [];
  const inkBottom = writingBottom(strokeBottoms);
  return compute.planAppend(html, content, { position, inkBottom });
}

/** A plain append to the only outline needs nothing from the write before it, so it need not wait for that to show. */
async function planOnPage(call: Call, located: LocatedPage, content: string, position: Position) {
  const shown = await fetchShown(call, located);
  const commands = await commandsFor(shown, content, position);
  const isPlain = commands.every((command) => command.target === 'body' && command.content === content);
  if (!shown.lagging || isPlain) return { page: shown, commands };
  const settled = await fetchSettled(call, located);
  return { page: settled, commands: await commandsFor(settled, content, position) };
}

function append(call: Call, located: LocatedPage, fragment: string, { position = 'end', ignoreInk }: Placement) {
  const result = { appended: true };
  const uploads = new Uploads(call);
  return patchPage(call, located, {
    kind: 'append',
    request: [fragment, position],
    evidenceSchema,

    async plan(marker) {
      const content = await compute.markFragment(fragment, marker);
      await uploads.collect([content]);
      const { page, commands: planned } = await planOnPage(call, located, content, position);
      const { commands, parts } = await uploads.forUpdate(planned, { ...located, html: page.html });
      const mayMoveText = position === 'start' && !ignoreInk;
      if (mayMoveText && page.ink) await compute.refuseToMoveMarkedText(page.html, page.ink, commands);
      const before = visibleHash(await compute.readPage(page.html));
      const evidence = { before, times: await timesShown(page.html, fragment) };
      // A change in the page may be an earlier write showing, so the marker is the better sign where it will be kept.
      const followsLateWrite = page.lagging || call.mirror.changes.writesTo(located.page.id) === 'unconfirmed';
      const awaitsMarker = followsLateWrite || hasAnyMarker(page.html);
      const effect = await compute.evidenceOfPatch(page.html, planned);
      const lines = changedLines(effect);
      const change = editPage(before, effect, awaitsMarker ? marker : undefined);
      function explain(error: unknown) {
        if (isFailure(error, 'conflict') && !/<div\b/i.test(page.html)) throw new Failure('unsupported', NO_OUTLINE);
      }
      return { commands, parts, evidence, lines, result, change, explain, reversal: { kind: 'append', page } };
    },

    async look({ marker, evidence }) {
      const { html } = await fetchShown(call, located);
      const isShown = await showsAddition(html, marker, fragment, evidence.times);
      return isShown ? { result, change: editPage(evidence.before) } : 'absent';
    },
  });
}

export async function appendToPage(
  call: Call,
  target: string | (Names & { pageTitle: string }),
  content: Content,
  placement: Placement,
) {
  const fragment = await compute.composeFragment(content);
  if (typeof target === 'string') return append(call, await locatePage(call, target), fragment, placement);
  const { section, page, matchedBy } = await pageToWrite(call, target, target.pageTitle);
  const appended = await append(call, { section, page }, fragment, placement);
  return { ...appended, matchedBy };
}
