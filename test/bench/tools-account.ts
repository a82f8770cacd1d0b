// The notes that the `tools` benchmark works on, and the calls that it makes.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOUR } from '../../lib/simulator/clock.ts';
import { toInkml, writeLines } from '../../lib/simulator/handwriting.ts';
import { REFERENCE_MIRRORED, referenceAccount, typedPage } from '../../lib/simulator/reference.ts';
import { writeSection } from '../../lib/simulator/section-file/write.ts';

const OFFICE_FILES = { Word: 'quote.docx', Excel: 'budget.xlsx', PowerPoint: 'roadmap.pptx' };
const QUERIES = ['water', 'plan meeting', 'the', 'gard*', 'entry 77'];
const PAGES_MOVED_AT_ONCE = 10;
/** Enough for every run of `move_pages`. */
const LOOSE_PAGES = 200;

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function handwriting(lineCount, width, y = 200) {
  const lines = times(lineCount, (line) => `line ${line} of some ordinary writing `.repeat(width));
  return toInkml(writeLines(lines, { x: 40, y }));
}

/** The reference account, a section of 5,000 pages, and a page of each costly kind. */
export function buildAccount(scale) {
  let ago = HOUR;
  const account = referenceAccount({ now: () => Date.now() - ago }, { scale });
  const notebook = account.notebooks.find(({ name }) => name === REFERENCE_MIRRORED[0]);
  const sectionNames = ['Bench', 'Elsewhere', 'Big', 'Loose'];
  const [section, other, big, loose] = sectionNames.map((name) => account.addSection(notebook, name));
  const page = (title, html, ink) => account.addPage(section, { title, html, ink }).id;
  const attached = (title, name, bytes, type = 'application/octet-stream') =>
    page(title, `<object data-attachment="${name}" type="${type}" data="${account.addResource(bytes, type)}" />`);
  const entry = (index) => ({ title: `Entry ${index}`, html: `<p>entry ${index}</p>` });
  const paragraph = (index) => `<p>Paragraph ${index}. ${'Some ordinary typed words. '.repeat(6)}</p>`;
  const row = (index) => `<tr><td>row ${index}.</td><td>two</td><td>three</td></tr>`;

  times(5000 * Math.min(scale, 1), (index) => account.addPage(big, entry(index)));
  const unfiled = times(LOOSE_PAGES, (index) => account.addPage(loose, entry(index)).id);
  const pages = {
    typed: page('Typed', typedPage(1)),
    ink: page('Ink', '', handwriting(100, 1)),
    wide: page('Wide', '', handwriting(20, 12)),
    marked: page('Marked', typedPage(2), handwriting(3, 1, 130)),
    attached: attached('Attached', 'a.txt', Buffer.from('attached words\n'.repeat(500)), 'text/plain'),
    huge: page('Huge', times(12_000, paragraph).join('')),
    table: page('Table', `<table>${times(2000, row).join('')}</table>`),
  };
  for (const [kind, name] of Object.entries(OFFICE_FILES)) {
    pages[kind] = attached(kind, name, readFileSync(join(import.meta.dirname, '../fixtures/attachments', name)));
  }
  ago = 0;
  return { account, notebook, section, other, big, pages, unfiled };
}

/** Writes the first sections of one notebook as section files, and gives the number of pages. */
export function writeFolder({ account }, folder, sectionCount) {
  const sections = account.sections().filter(({ name }) => /^\d/.test(name));
  const chosen = sections.slice(0, sectionCount);
  mkdirSync(join(folder, 'Files'));
  for (const [index, section] of chosen.entries()) {
    writeFileSync(join(folder, 'Files', `Section ${index}.one`), writeSection(account, section));
  }
  return chosen.flatMap(({ pages }) => pages).length;
}

// A call is its label, which starts with the tool's name; what makes the arguments of each run; and what takes the result.

const queries = (path) => [
  ['search_pages', (run) => ({ query: QUERIES[run % QUERIES.length] })],
  ['search_pages, filtered', () => ({ query: 'water', path, createdAfter: '2000d' })],
  ['list_recent_pages', () => ({ since: '7d' })],
  ['list_recent_pages, filtered', () => ({ path, createdBefore: '365d', order: 'created' })],
  ['list_todos', () => ({})],
  ['list_todos, a query', () => ({ query: 'water' })],
  ['list_todos, filtered', () => ({ path, modifiedAfter: '2000d', status: 'all' })],
  ['read_pages, a notebook', () => ({ path })],
  ['get_status', () => ({})],
];

export function folderCalls() {
  let pageId = '';
  return [
    ['list_notebooks', () => ({})],
    [
      'list_pages_by_name',
      () => ({ notebookName: 'Files', sectionName: 'Section 0' }),
      ({ pages }) => (pageId = pages[0].id),
    ],
    ['get_page_content, typed', () => ({ pageId })],
    ...queries('Files'),
  ];
}

const namesIn = (notebook) => ({ notebookName: notebook.name, sectionName: 'Bench' });

export function readingCalls({ notebook, big, pages }) {
  const names = namesIn(notebook);
  const read = (label, pageId) => [`get_page_content, ${label}`, () => ({ pageId })];
  const open = (label, pageId) => [`get_attachment, ${label}`, () => ({ pageId, attachment: 'file-1' })];
  const tenPages = notebook.sections[0].pages.slice(0, 10).map(({ id }) => id);
  return [
    ['list_notebooks', () => ({})],
    ['list_sections', () => ({ containerType: 'notebook', containerId: notebook.id })],
    ['list_pages', () => ({ sectionId: notebook.sections[0].id })],
    ['list_pages, 5,000 pages', () => ({ sectionId: big.id })],
    ['list_pages_by_name', () => names],
    ['find_page_by_name', () => ({ ...names, pageTitle: 'Typed' })],
    ...queries('Journal'),
    ['read_pages, 10 ids', () => ({ pageIds: tenPages })],
    read('typed', pages.typed),
    read('100 lines of ink', pages.ink),
    read('very wide ink', pages.wide),
    read('2 MB typed', pages.huge),
    read('2,000 rows', pages.table),
    ['view_page', () => ({ pageId: pages.marked })],
    open('text', pages.attached),
    ...Object.keys(OFFICE_FILES).map((kind) => open(kind, pages[kind])),
  ];
}

export function writingCalls({ notebook, section, other, pages, unfiled }) {
  const names = namesIn(notebook);
  const made = [];
  const edits = [];
  const keep = ({ id }) => made.push(id);
  const unique = () => crypto.randomUUID();
  const editRow = async (_, tools) => {
    const { text } = await tools.call('get_page_content', { pageId: pages.table });
    const [oldText] = /row \d+\./.exec(text);
    return { pageId: pages.table, edits: [{ oldText, newText: oldText.replace('row', 'line') }] };
  };
  const transcribe = async (_, tools) => {
    const { ink } = await tools.call('get_page_content', { pageId: pages.ink });
    return { pageId: pages.ink, inkId: ink.id, text: unique() };
  };
  const fileAway = () => ({
    moves: unfiled.splice(0, PAGES_MOVED_AT_ONCE).map((pageId) => ({ pageId, sectionId: other.id })),
  });
  return [
    ['save_transcript', transcribe],
    [
      'create_page',
      () => ({ sectionId: section.id, title: 'Made', markdown: `first\n\n- [ ] task\n\n${unique()}` }),
      keep,
    ],
    ['create_page_by_name', () => ({ ...names, title: 'Made', markdown: unique() })],
    ['append_to_page', (run) => ({ pageId: made[run], markdown: 'more' })],
    ['append_to_page_by_name', () => ({ ...names, pageTitle: 'Attached', markdown: unique() })],
    [
      'edit_page',
      (run) => ({ pageId: made[run], edits: [{ oldText: 'first', newText: 'second' }] }),
      ({ changeId }) => edits.push(changeId),
    ],
    ['edit_page, 2,000 rows', editRow],
    ['set_todo', (run) => ({ pageId: made[run], text: 'task', done: true })],
    ['get_page_changes', (run) => ({ pageId: made[run], since: '1d' })],
    ['undo_change', (run) => ({ changeId: edits[run] })],
    ['update_page_title', (run) => ({ pageId: made[run], newTitle: 'Renamed' })],
    ['delete_page', (run) => ({ pageId: made[run], title: 'Renamed' })],
    ['move_page', () => ({ pageId: unfiled.pop(), sectionId: other.id })],
    [`move_pages, ${PAGES_MOVED_AT_ONCE} pages`, fileAway],
    ['create_section', () => ({ containerType: 'notebook', containerId: notebook.id, name: unique() })],
    ['create_notebook', () => ({ name: unique() })],
  ];
}
