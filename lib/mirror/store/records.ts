import { z } from 'zod';
import { editEvidenceSchema } from '../../page/edit/evidence-schema.ts';
import { withoutPlaceholder } from '../../page/model/web-url.ts';
import { extract, fileState, fileSummary } from './extract-records.ts';

const id = z.string();
const time = z.number();
/** Stored as a list, used as a map. */
const byId = <T extends { id: string }>(item: z.ZodType<T>) =>
  z.array(item).transform((items) => new Map(items.map((entry) => [entry.id, entry])));

/** A change that we have heard of. What was read before `noticedAt` is stale; what was read before `settledAt` may lag. */
const change = z.object({ noticedAt: time, settledAt: time });

const problem = z.object({ kind: z.string(), message: z.string(), at: time, retryAt: time, count: z.number() });

const copy = z.object({
  /** Blob names. */
  html: z.string(),
  ink: z.string().optional(),
  /** OneNote's reading of that ink, as JSON. */
  recognised: z.string().optional(),
  inkId: z.string().optional(),
  /** Its attached files have yet to be indexed. Format 1 did not say, which counts as true. */
  filesDue: z.boolean().optional(),
  /** When the request started, so the copy is at least this new. */
  fetchedAt: time,
  /** The first of the earlier fetches that read the same. */
  unchangedSince: time.optional(),
});

/** How a file's text was extracted, and what a reader is told with it. */
const extraction = z.object({
  version: z.number(),
  size: z.number(),
  pages: z.number().optional(),
  encoding: z.string().optional(),
  note: z.string().optional(),
});

const download = z.object({
  /** Absent where only the text is kept. */
  bytes: z.string().optional(),
  type: z.string(),
  text: z.string().optional(),
  extraction: extraction.optional(),
  /** How often sync has tried for its text and got none. */
  indexFailures: z.number().optional(),
});

const page = z.object({
  id,
  title: z.string(),
  stamp: z.string(),
  created: z.string().optional(),
  level: z.number().optional(),
  order: z.number().optional(),
  webUrl: z.string().transform(withoutPlaceholder).optional(),
  linkId: z.string().optional(),
  /** When we first knew of it: a listing that began earlier says nothing about it. */
  addedAt: time,
  /** When an edit happened that Graph's stamp may not show. */
  editedAt: time.optional(),
  change: change.optional(),
  /** A listing or a write of ours has told of an edit that no fetch has shown yet. */
  announced: z.boolean().optional(),
  /** We made it and the last listing lacked it. OneNote may be late, or the user may have deleted it. */
  isPresumed: z.boolean().optional(),
  copy: copy.optional(),
  extract: extract.optional(),
  problem: problem.optional(),
  /** Images and attachments fetched so far, by resource id. */
  downloads: z.record(z.string(), download).optional(),
});

const unlocatedEdit = change.extend({ shallow: z.boolean() });

const manifest = z.object({
  pages: byId(page),
  /** When the last whole listing started, and the section's stamp at the time. */
  listedAt: time.optional(),
  listedUnder: z.string().optional(),
  /** When we last found a change that the section's stamp had not yet announced. */
  unannouncedChangeAt: time.optional(),
  /** The section's stamp moved but no page's did. Sync fetches pages again, newest first, until one differs. */
  unlocatedEdit: unlocatedEdit.optional(),
  file: fileState.optional(),
  problem: problem.optional(),
});

const format1Manifest = manifest.extend({ surpriseAt: time.optional(), hunt: unlocatedEdit.optional() });

/** Format 1 had other names for two fields, and kept the pages of a section that was locked later. */
function migrateManifest({ surpriseAt, hunt, ...stored }: z.infer<typeof format1Manifest>): z.infer<typeof manifest> {
  if (stored.problem?.kind === 'locked') return { pages: new Map(), problem: stored.problem };
  return { unannouncedChangeAt: surpriseAt, unlocatedEdit: hunt, ...stored };
}

/** One section's pages. */
export const manifestSchema = format1Manifest.transform(migrateManifest);

/** What planning needs from a manifest without loading it. */
const summary = z.object({
  manifest: z.string(),
  file: fileSummary.optional(),
  listedAt: time.optional(),
  problem: problem.optional(),
  pages: z.number(),
  /** Pages never fetched, and the newest stamp among them. */
  missing: z.number(),
  newestMissing: time,
  failed: z.number(),
  /** Whether it holds a presumed page that no fetch has shown either. */
  hasPresumed: z.boolean().optional(),
  /** Pages whose attached files have yet to be indexed. */
  filesDue: z.number().optional(),
  oldestCopyAt: time.optional(),
  /** When a changed page is next due, and when a failed one is. */
  changeAt: time.optional(),
  retryAt: time.optional(),
  /** Short hashes of the page ids, to find a page's section with no document per page. */
  locator: z.string(),
});

const notebook = z.object({
  id,
  name: z.string(),
  location: z.string(),
  stamp: z.string().optional(),
  webUrl: z.string().optional(),
  /** The settings may still call it by one of these. */
  formerNames: z.array(z.string()).optional(),
  /** Whether we know every group in it, at any depth. */
  explored: z.boolean(),
  /** Why OneNote will not show its groups, when waiting does not help. */
  refusal: z.string().optional(),
});

const group = z.object({ id, name: z.string(), notebookId: id, parentId: id });

const section = z.object({
  id,
  name: z.string(),
  location: z.string(),
  /** Absent while the tree does not show where it is. */
  notebookId: id.optional(),
  parentId: id.optional(),
  stamp: z.string().optional(),
  /** The last move of its stamp, and when that edit happened by our clock. */
  change: change.optional(),
  editedAt: time.optional(),
  /** What was read before this moment has to be read once more after it. */
  recheckAt: time.optional(),
  /** A listing from before this is void, whatever the stamp says. */
  dirtyAt: time.optional(),
  summary: summary.optional(),
});

export const catalogSchema = z.object({ notebooks: byId(notebook), groups: byId(group), sections: byId(section) });

const pendingWrite = z.object({
  id,
  startedAt: time,
  finishedAt: time.optional(),
  /** OneNote's clock minus our moments, at the later of those two. */
  skewMs: z.number().optional(),
  /** Absent when the write adds a notebook, group or section. */
  sectionId: id.optional(),
  pageId: id.optional(),
  /** Set once the write is known to have landed, to recognise replies that still lag behind it. */
  before: z.string().optional(),
  marker: z.string().optional(),
  lines: editEvidenceSchema.optional(),
  title: z.string().optional(),
  formerTitle: z.string().optional(),
  /** The page is gone, and lives on under this id. */
  movedTo: id.optional(),
  /** OneNote still has the moved page, and we keep it out of reads. */
  isHidden: z.boolean().optional(),
  /** The write made the page. */
  isNew: z.boolean().optional(),
  /** The write may or may not have landed. */
  isUnconfirmed: z.boolean().optional(),
});

/** The only mutable record. Everything else is an immutable blob that it leads to. */
export const headSchema = z.object({
  catalog: z.string().optional(),
  /** The moment of the commit, and what the clock showed then. They differ after the clock has been set back. */
  savedAt: time,
  savedAtClock: time.optional(),
  /** When each location's tree, and each notebook's nested groups, were last read. */
  checkedAt: z.record(z.string(), time),
  /** When we last added a notebook, group or section, which voids earlier readings. */
  extendedAt: time.optional(),
  /** Whether Graph lets the tree request name second-level groups. */
  namesNested: z.boolean().optional(),
  /** The notebooks that the user had opened lately at the last sweep, shared ones included. */
  recentNotebooks: z.array(z.object({ name: z.string(), webUrl: z.string().optional() })).optional(),
  writes: z.array(pendingWrite),
});

export type Change = z.infer<typeof change>;
export type Problem = z.infer<typeof problem>;
export type Copy = z.infer<typeof copy>;
export type Download = z.infer<typeof download>;
export type PageRecord = z.infer<typeof page>;
export type Manifest = z.infer<typeof manifestSchema>;
export type Summary = z.infer<typeof summary>;
export type Notebook = z.infer<typeof notebook>;
export type Group = z.infer<typeof group>;
export type Section = z.infer<typeof section>;
export type Catalog = z.infer<typeof catalogSchema>;
export type PendingWrite = z.infer<typeof pendingWrite>;
export type Head = z.infer<typeof headSchema>;

export interface LocatedPage {
  section: Section;
  page: PageRecord;
}

export interface Snapshot {
  head: Head;
  /** The head document's version; null when there is none. */
  version: string | null;
  catalog: Catalog;
}

export const emptyCatalog = (): Catalog => ({ notebooks: new Map(), groups: new Map(), sections: new Map() });
export const emptyManifest = (): Manifest => ({ pages: new Map() });
export const emptySnapshot = (): Snapshot => ({
  head: { savedAt: 0, checkedAt: {}, writes: [] },
  version: null,
  catalog: emptyCatalog(),
});
