// Which page of a file is which page of Graph's listing.
import { tidyName } from '../../../page/model/names.ts';
import type { PageInfo } from '../../../page/model/source.ts';
import { SECOND } from '../../../platform/clock.ts';
import type { FilePageInfo } from '../../../section-file/section-file.ts';

/** Two records of one page's creation can differ a little, and both are cut to whole seconds. */
const CREATION_SLACK_MS = 2 * SECOND;

type Page = Pick<PageInfo, 'title' | 'created' | 'linkId'>;

export interface Match<Listed> {
  listed: Listed;
  inFile: FilePageInfo;
  by: 'link' | 'title';
}

const createdAt = ({ created }: Page): number => Date.parse(created ?? '');

/** A page's key, and the keys of the pages that it could be. */
interface Keys {
  own(page: Page): string | undefined;
  near(page: Page): string[];
}

const BY_LINK: Keys = { own: ({ linkId }) => linkId, near: ({ linkId }) => (linkId ? [linkId] : []) };

const titleKey = (page: Page, offsetMs: number) =>
  `${Math.floor((createdAt(page) + offsetMs) / SECOND)} ${tidyName(page.title)}`;
const OFFSETS_MS = [-CREATION_SLACK_MS, -SECOND, 0, SECOND, CREATION_SLACK_MS];

const BY_TITLE: Keys = {
  own: (page) => (Number.isNaN(createdAt(page)) ? undefined : titleKey(page, 0)),
  near: (page) => OFFSETS_MS.map((offset) => titleKey(page, offset)),
};

/** Finds the only one of `pages` that a page could be, if there is only one. */
function onlyOneOf<T extends Page>(pages: Iterable<T>, keys: Keys): (page: Page) => T | undefined {
  const byKey = Map.groupBy(pages, keys.own);
  return (page) => {
    const candidates = keys.near(page).flatMap((key) => byKey.get(key)?.slice(0, 2) ?? []);
    return candidates.length === 1 ? candidates[0] : undefined;
  };
}

/** By the link GUID, and then by title and creation time. A match has to be the only one, seen from either side. */
export function joinPages<Listed extends Page>(listing: Listed[], filePages: FilePageInfo[]): Match<Listed>[] {
  const matches: Match<Listed>[] = [];
  const listedLeft = new Set(listing);
  const fileLeft = new Set(filePages);
  for (const by of ['link', 'title'] as const) {
    const keys = by === 'link' ? BY_LINK : BY_TITLE;
    const findInFile = onlyOneOf(fileLeft, keys);
    const findListed = onlyOneOf(listedLeft, keys);
    for (const listed of listedLeft) {
      const inFile = findInFile(listed);
      if (!inFile || findListed(inFile) !== listed) continue;
      matches.push({ listed, inFile, by });
      listedLeft.delete(listed);
      fileLeft.delete(inFile);
    }
  }
  return matches;
}
