// Edits and ticks, which replace elements of a page.
import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import * as changes from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import type { planEdits, planTodo } from '../../page/edit/edit.ts';
import { changedLines, editEvidenceSchema } from '../../page/edit/evidence-schema.ts';
import type { PageContent } from '../../page/model/source.ts';
import { SECOND } from '../../platform/clock.ts';
import { checkboxesIn } from '../../transcripts/checkboxes.ts';
import type { Call } from '../call.ts';
import { transcriptOf } from '../read/handwriting.ts';
import { locatePage } from '../read/locate.ts';
import { fetchSettled, fetchShown } from './graph.ts';
import { patchPage } from './patch.ts';
import type { Reversal } from './undo/record.ts';
import { Uploads } from './uploads.ts';

/** After downloads that took longer, the page is read again. */
const QUICK_DOWNLOAD_MS = SECOND;

const evidenceSchema = z.object({
  /** The page's visible hash. */
  before: z.string(),
  /** Attempts stored by 0.1.0 lack it. */
  lines: editEvidenceSchema.optional(),
});
type Evidence = z.infer<typeof evidenceSchema>;
type Changes = ReturnType<typeof planEdits>['changes'];

/** `removedMedia` is the HTML of pictures and files that leave the page, and are kept for an undo. */
type Planner = (
  html: string,
  ink: PageContent['ink'],
) => Promise<ReturnType<typeof planEdits> & { removedMedia?: string[] }>;

interface Rewrite {
  /** Equal for two calls that ask for the same thing. */
  request: unknown;
  about: Pick<Reversal, 'kind' | 'undoes'>;
  planner: Planner;
  uploads?: Uploads;
  isIdempotent: boolean;
  /** May refuse the plan, once its pictures and files have been downloaded. */
  checkFiles?(plan: Awaited<ReturnType<Planner>>): Promise<void>;
  /** Whether to refuse it if text that ink marks would move. */
  heedsInk(page: PageContent): boolean | Promise<boolean>;
}

async function planOnPage(call: Call, located: LocatedPage, planner: Planner, uploads: Uploads) {
  const { clock } = call.runtime;
  for (;;) {
    const page = await fetchSettled(call, located);
    const { html } = page;
    const plan = await planner(html, page.ink);
    const contents = [...plan.commands.map(({ content }) => content), ...(plan.removedMedia ?? [])];
    const startedAt = clock.now();
    const fetchedAny = await uploads.collect(contents, { ...located, html });
    if (!fetchedAny || clock.now() - startedAt < QUICK_DOWNLOAD_MS) return { page, plan };
  }
}

async function outcomeOf({ before, lines }: Evidence, html: string) {
  if (lines) return compute.editOutcome(lines, html);
  return changes.visibleHash(await compute.readPage(html)) === before ? 'not-applied' : 'unknown';
}

export function rewrite(call: Call, located: LocatedPage, wanted: Rewrite) {
  const { request, about, planner, isIdempotent, heedsInk, uploads = new Uploads(call) } = wanted;
  // An attempt is stored for a month, so it holds no text: that must leave with a page that is locked or deleted.
  let sentChanges: Changes = [];
  return patchPage<Evidence, { changed: boolean; changes: Changes }>(call, located, {
    kind: 'edit',
    request: [request],
    evidenceSchema,
    isIdempotent,
    forRepeat: (result) => ({ ...result, changes: [] }),

    async plan() {
      const { page, plan } = await planOnPage(call, located, planner, uploads);
      const { html, ink } = page;
      if (plan.commands.length === 0) return { result: { changed: false, changes: plan.changes } };
      await wanted.checkFiles?.(plan);
      const { commands, parts } = await uploads.forUpdate(plan.commands, { ...located, html });
      if (ink && (await heedsInk(page))) await compute.refuseToMoveMarkedText(html, ink, commands);
      const before = changes.visibleHash(await compute.readPage(html));
      const willShow = plan.changes.some((change) => change.before !== change.after);
      sentChanges = plan.changes;
      return {
        commands,
        parts,
        evidence: { before, lines: plan.evidence },
        lines: changedLines(plan.evidence),
        reversal: { ...about, page, files: uploads.downloaded },
        result: { changed: true, changes: plan.changes },
        change: willShow ? changes.editPage(before, plan.evidence) : changes.noChange(),
      };
    },

    async look({ evidence }) {
      const { html } = await fetchShown(call, located);
      const outcome = await outcomeOf(evidence, html);
      if (outcome !== 'applied') return outcome === 'unknown' ? 'unclear' : 'absent';
      return { result: { changed: true, changes: sentChanges }, change: changes.editPage(evidence.before) };
    },
  });
}

export async function editPage(call: Call, pageId: string, edits: Parameters<typeof planEdits>[1], ignoreInk = false) {
  const planner: Planner = (html) => compute.planEdits(html, edits);
  const located = await locatePage(call, pageId);
  return rewrite(call, located, {
    request: edits,
    about: { kind: 'edit' },
    planner,
    isIdempotent: false,
    heedsInk: () => !ignoreInk,
  });
}

/** The text of each checkbox in the transcript of a page's ink. */
async function handwrittenTodos(call: Call, pageId: string, ink: PageContent['ink']): Promise<string[]> {
  const inkId = ink && (await compute.parseInk(ink)).id;
  if (!inkId) return [];
  const { text = '' } = await transcriptOf(call, pageId, inkId);
  return checkboxesIn(text).map((box) => box.text);
}

export async function setTodo(call: Call, pageId: string, todo: Parameters<typeof planTodo>[1]) {
  const located = await locatePage(call, pageId);
  const planner: Planner = async (html, ink) =>
    compute.planTodo(html, todo, await handwrittenTodos(call, located.page.id, ink));
  return rewrite(call, located, {
    request: todo,
    about: { kind: 'tick' },
    planner,
    isIdempotent: true,
    heedsInk: () => false,
  });
}
