// A section's pages in OneNote's order, with subpages under their parents.
import type { StoredPage } from '../../mirror/session.ts';
import { portableText } from '../../page/read/portable-text.ts';
import { linkBetween } from './names.ts';

export interface OutlinedPage extends StoredPage {
  /** The number of pages above it. OneNote lets a level be skipped, and this never is. */
  depth: number;
  parent: OutlinedPage | undefined;
}

export const titleOf = ({ page }: StoredPage): string => page.title.trim() || 'Untitled';

export function outlineOf(pages: StoredPage[]): OutlinedPage[] {
  const position = ({ page }: StoredPage) => page.order ?? Number.MAX_SAFE_INTEGER;
  const level = ({ page }: StoredPage) => page.level ?? 0;
  let previous: OutlinedPage | undefined;
  return pages
    .toSorted((a, b) => position(a) - position(b))
    .map((stored) => {
      let parent = previous;
      while (parent && level(parent) >= level(stored)) parent = parent.parent;
      previous = { ...stored, depth: parent ? parent.depth + 1 : 0, parent };
      return previous;
    });
}

/** The section's index. The order is kept here and not in file names, so that a new page renames no others. */
export function indexMarkdown(
  { name, path }: { name: string; path: string },
  pages: OutlinedPage[],
  pathOf: (pageId: string) => string | undefined,
): string {
  const items = pages.map((page) => {
    const target = pathOf(page.page.id);
    const title = portableText(titleOf(page));
    const item = target ? `[${title}](${linkBetween(path, target)})` : `Not exported: ${title}`;
    return `${'  '.repeat(page.depth)}- ${item}`;
  });
  return `# ${portableText(name)}\n\n${items.join('\n') || 'This section has no pages.'}\n`;
}
