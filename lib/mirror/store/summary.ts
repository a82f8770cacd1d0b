import { crc32 } from 'node:zlib';
import { summarizeFile } from './extracts.ts';
import type { Manifest, PageRecord, Section, Summary } from './records.ts';
import { editCandidates, nextReadAt, stampTime } from './settling.ts';

export const locatorOf = (pageId: string): string => crc32(pageId).toString(36);

export const PAGES_PER_LISTING = 100;

/** The requests that listing the whole section takes. */
export const listingCost = ({ summary }: Section): number => 1 + Math.floor((summary?.pages ?? 0) / PAGES_PER_LISTING);

/** The section's pages, without any that OneNote has since said are gone. */
export const visiblePages = (manifest: Manifest | undefined): PageRecord[] =>
  [...(manifest?.pages.values() ?? [])].filter((page) => page.problem?.kind !== 'not-found');

export const hasFilesDue = ({ copy }: PageRecord): boolean => copy !== undefined && copy.filesDue !== false;

const earliest = (times: number[]): number | undefined => {
  const time = times.reduce((a, b) => Math.min(a, b), Infinity);
  return time === Infinity ? undefined : time;
};

export function summarize(name: string, manifest: Manifest): Summary {
  const pages = [...manifest.pages.values()];
  const healthy = pages.filter((page) => !page.problem);
  const missing = healthy.filter((page) => !page.copy);
  return {
    manifest: name,
    file: summarizeFile(manifest),
    listedAt: manifest.listedAt,
    problem: manifest.problem,
    pages: pages.length,
    missing: missing.length,
    newestMissing: missing.reduce((newest, page) => Math.max(newest, stampTime(page.stamp)), 0),
    failed: pages.length - healthy.length,
    hasPresumed: visiblePages(manifest).some((page) => page.isPresumed && !page.copy) || undefined,
    filesDue: pages.filter(hasFilesDue).length,
    oldestCopyAt: earliest(pages.map((page) => page.copy?.fetchedAt ?? Infinity)),
    changeAt: earliest([
      ...healthy.map((page) => nextReadAt(page.copy?.fetchedAt ?? 0, page.change)),
      ...editCandidates(manifest).map(({ dueAt }) => dueAt),
    ]),
    retryAt: earliest(pages.map((page) => page.problem?.retryAt ?? Infinity)),
    locator: pages.map((page) => locatorOf(page.id)).join(''),
  };
}
