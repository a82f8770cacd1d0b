import { z } from 'zod';
import { digest } from '../../platform/hash.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';

export const HISTORY_PREFIX = 'history/';

const time = z.number();

const version = z.object({
  /** Equal for two readings that differ only in ids and addresses that Graph generates. */
  fingerprint: z.string(),
  blob: z.string(),
  size: z.number(),
  firstSeenAt: time,
  lastSeenAt: time,
  /** The versions that followed it, from this time on, were dropped to save room. */
  thinnedFrom: time.optional(),
});

const ownChange = z.object({
  id: z.string(),
  kind: z.enum(['create', 'copy', 'append', 'edit', 'tick', 'rename', 'move', 'delete']),
  at: time,
  /** False from just before it is sent until OneNote is known to have taken it. */
  hasLanded: z.boolean(),
  /** The change that this one reverses, and the one that reversed this. */
  undoes: z.string().optional(),
  undoneBy: z.string().optional(),
  titles: z.object({ before: z.string(), after: z.string() }).optional(),
  sectionIds: z.object({ before: z.string(), after: z.string() }).optional(),
  wasSubpage: z.boolean().optional(),
  /** The blob of its patch. */
  patch: z.string().optional(),
  /** A hash of each picture and file that it put on the page. */
  sentHashes: z.array(z.string()).optional(),
  /** The pictures and files that it took off the page, each under the address that it had there. */
  files: z.array(z.object({ url: z.string(), type: z.string(), blob: z.string() })).default([]),
  size: z.number(),
});

export const historySchema = z.object({
  pageId: z.string(),
  section: z.object({ id: z.string(), location: z.string(), notebookId: z.string().optional() }),
  /** With the title, what recognises the page after the user has moved it in OneNote. */
  created: z.string().optional(),
  title: z.string(),
  savedAt: time,
  /** Both oldest first. */
  versions: z.array(version),
  changes: z.array(ownChange),
  /** The page's id after a move, under which its history went on. */
  movedTo: z.string().optional(),
});

export const versionContentSchema = z.object({ html: z.string(), strokes: z.array(z.string()) });

export const patchSchema = z.object({
  /** The page that the commands were made for, and the name of its ink. */
  html: z.string(),
  inkId: z.string().optional(),
  commands: z.array(
    z.object({
      target: z.string(),
      action: z.enum(['replace', 'append', 'prepend', 'insert']),
      position: z.enum(['before', 'after']).optional(),
      content: z.string(),
    }),
  ),
});

export type Version = z.infer<typeof version>;
export type OwnChange = z.infer<typeof ownChange>;
export type PageHistory = z.infer<typeof historySchema>;
export type VersionContent = z.infer<typeof versionContentSchema>;

/** Names a page's document. It is short, since every change id begins with it. */
export const keyOf = (pageId: string): string => digest(pageId).slice(0, 16);

export const historyPath = ({ settings }: Runtime, key: string): string => documentPath(settings, 'history', key);

export function blobsOfHistory(history: Pick<PageHistory, 'versions' | 'changes'> | undefined): string[] {
  const ofVersions = history?.versions.map(({ blob }) => blob) ?? [];
  const ofPatches = history?.changes.flatMap(({ patch }) => patch ?? []) ?? [];
  const ofFiles = history?.changes.flatMap(({ files }) => files.map(({ blob }) => blob)) ?? [];
  return [...ofVersions, ...ofPatches, ...ofFiles];
}
