// Edits and ticks, which replace elements of a page.
import { z } from 'zod';
import { compute } from '../../compute/compute.ts';
import * as changes from '../../mirror/changes.ts';
import type { LocatedPage } from '../../mirror/session.ts';
import { embedImages, type planEdits, type planTodo } from '../../page/edit/edit.ts';
import { editEvidenceSchema } from '../../page/edit/evidence.ts';
import { SECOND } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';
import { locatePage } from '../read/locate.ts';
import { fetchSettled, fetchShown, withGraphAt } from './graph.ts';
import { patchPage } from './patch.ts';

const MAX_QUOTED = 2000;
const MAX_RESENT_IMAGES = 6;
const MAX_RESENT_BYTES = 3 * 2 ** 20;
/** After downloads that took longer, the page is read again. */
const QUICK_DOWNLOAD_MS = SECOND;

const evidenceSchema = z.object({
  /** The page's visible hash. */
  before: z.string(),
  changes: z.array(z.object({ before: z.string(), after: z.string() })),
  /** Attempts stored by 0.1.0 lack it. */
  lines: editEvidenceSchema.optional(),
});
type Evidence = z.infer<typeof evidenceSchema>;

type Planner = (html: string) => Promise<ReturnType<typeof planEdits>>;
type Images = Map<string, { bytes: Buffer; type: string }>;

/** Replacing an element drops its pictures unless their bytes are sent again. */
async function downloadImages(call: Call, { section }: LocatedPage, urls: string[], images: Images): Promise<void> {
  if (urls.length > MAX_RESENT_IMAGES) {
    throw new Failure(
      'unsupported',
      `Nothing was written: this edit would have to send ${urls.length} pictures again, and the limit is ${MAX_RESENT_IMAGES}. Make it in OneNote.`,
    );
  }
  async function download(url: string) {
    const options = { maxBytes: MAX_RESENT_BYTES };
    images.set(url, await withGraphAt(call, section, (endpoints) => endpoints.resource(url, options)));
  }
  await Promise.all(urls.filter((url) => !images.has(url)).map(download));
}

async function planOnPage(call: Call, located: LocatedPage, planner: Planner, images: Images) {
  const { clock } = call.runtime;
  for (;;) {
    const { html } = await fetchSettled(call, located);
    const plan = await planner(html);
    const startedAt = clock.now();
    await downloadImages(call, located, plan.images, images);
    if (clock.now() - startedAt < QUICK_DOWNLOAD_MS) return { html, plan };
  }
}

async function outcomeOf({ before, lines }: Evidence, html: string) {
  if (lines) return compute.editOutcome(lines, html);
  return changes.visibleHash(await compute.readPage(html)) === before ? 'not-applied' : 'unknown';
}

const quoted = ({ before, after }: Evidence['changes'][number]) => ({
  before: before.slice(0, MAX_QUOTED),
  after: after.slice(0, MAX_QUOTED),
});

async function rewrite(call: Call, pageId: string, request: unknown, planner: Planner, isIdempotent: boolean) {
  const located = await locatePage(call, pageId);
  const images: Images = new Map();
  return patchPage<Evidence, { changed: boolean; changes: Evidence['changes'] }>(call, located, {
    kind: 'edit',
    request: [request],
    evidenceSchema,
    isIdempotent,

    async plan() {
      const { html, plan } = await planOnPage(call, located, planner, images);
      if (plan.commands.length === 0) return { result: { changed: false, changes: plan.changes } };
      const before = changes.visibleHash(await compute.readPage(html));
      const willShow = plan.changes.some((change) => change.before !== change.after);
      return {
        commands: embedImages(plan.commands, images),
        evidence: { before, changes: plan.changes.map(quoted), lines: plan.evidence },
        result: { changed: true, changes: plan.changes },
        change: willShow ? changes.editPage(before) : changes.noChange(),
      };
    },

    async look({ evidence }) {
      const { html } = await fetchShown(call, located);
      const outcome = await outcomeOf(evidence, html);
      if (outcome !== 'applied') return outcome === 'unknown' ? 'unclear' : 'absent';
      return { result: { changed: true, changes: evidence.changes }, change: changes.editPage(evidence.before) };
    },
  });
}

export const editPage = (call: Call, pageId: string, edits: Parameters<typeof planEdits>[1]) =>
  rewrite(call, pageId, edits, (html) => compute.planEdits(html, edits), false);

export const setTodo = (call: Call, pageId: string, todo: Parameters<typeof planTodo>[1]) =>
  rewrite(call, pageId, todo, (html) => compute.planTodo(html, todo), true);
