import type { Endpoints, Graph } from '../../../lib/graph/types.ts';
import type { GroupNode, NotebookNode, PageInfo, SectionNode } from '../../../lib/page/model/source.ts';
import { SECOND, timestamp } from '../../../lib/platform/clock.ts';
import { ignoring } from '../../../lib/platform/errors.ts';
import { counted } from '../../../lib/platform/text.ts';
import { type Report, skip, warn } from './report.ts';

const SECTIONS_SAMPLED = 5;

interface PlacedSection extends SectionNode {
  path: string;
  notebook: NotebookNode;
  /** The names of the groups above it. */
  groups: string[];
}

export interface FoundSection extends PlacedSection {
  location: string;
  endpoints: Endpoints;
}

function sectionsUnder(notebook: NotebookNode, container: GroupNode, groups: string[]): PlacedSection[] {
  const pathOf = ({ name }: SectionNode) => [notebook.name, ...groups, name].join('/');
  return [
    ...(container.sections ?? []).map((section) => ({ ...section, path: pathOf(section), notebook, groups })),
    ...(container.groups ?? []).flatMap((group) => sectionsUnder(notebook, group, [...groups, group.name])),
  ];
}

const sectionsIn = (notebooks: NotebookNode[]) =>
  notebooks.flatMap((notebook) => sectionsUnder(notebook, notebook, []));

/** Tries each kind of read that the server depends on, and resolves to the sections seen, unless the tree failed. */
export async function checkReads(
  report: Report,
  endpoints: Endpoints,
  location: string,
): Promise<FoundSection[] | undefined> {
  let tree: NotebookNode[] = [];
  const hasTree = await report.check('Notebook tree', async () => {
    const named = await endpoints.tree({ nameNested: true }).catch(ignoring('unsupported'));
    tree = named ?? (await endpoints.tree());
    const counts = `${counted(tree.length, 'notebook')} and ${counted(sectionsIn(tree).length, 'section')}`;
    return `${location}: ${counts}; nested groups ${named ? 'are named in it' : 'need requests of their own'}`;
  });
  if (!hasTree) return undefined;

  await report.check('Section groups', async () => {
    const notebook = tree.find(({ groups }) => groups.length > 0);
    if (!notebook) return skip('There are none');
    notebook.groups = await endpoints.groups(notebook.id);
    return `${counted(sectionsIn([notebook]).length - notebook.sections.length, 'section')} in one notebook's groups`;
  });

  const sections = sectionsIn(tree).sort((a, b) => (b.stamp ?? '').localeCompare(a.stamp ?? ''));
  let page: PageInfo | undefined;
  await report.check('Page listing', async () => {
    for (const { id, stamp } of sections.slice(0, SECTIONS_SAMPLED)) {
      const pages = await endpoints.pages(id).catch(ignoring('locked'));
      page = pages?.[0];
      if (!pages || !page) continue;
      await endpoints.pages(id, { newest: 1 });
      if (!stamp) return warn('Sections have no modification time, so every sync must list them all.');
      return page.order === undefined
        ? warn('Pages come without their order.')
        : `${counted(pages.length, 'page')} in a section`;
    }
    return skip('The most recent sections are empty or locked');
  });

  await report.check('Page content', async () => {
    if (!page) return skip('Needs a page');
    await endpoints.page(page.id);
    const { html, ink } = await endpoints.content(page.id);
    return `${html.length} characters of HTML and ${ink?.length ?? 0} of ink`;
  });
  return sections.map((section) => ({ ...section, location, endpoints }));
}

export async function checkPacing(report: Report, graph: Graph): Promise<void> {
  await report.check('Clock', () => {
    const seconds = Math.round(Math.abs(graph.clockSkewMs()) / SECOND);
    return seconds > 30
      ? warn(`It is ${seconds} s off Microsoft's. Set this computer's clock.`)
      : "Agrees with Microsoft's";
  });
  await report.check('Quota', async () => {
    const { leftThisHour, perHour, throttledUntil } = await graph.quota();
    if (throttledUntil) return warn(`Throttled by Microsoft until ${timestamp(throttledUntil)}. Wait until then.`);
    return `${leftThisHour} of ${perHour} requests left this hour`;
  });
}
