import { DAY, MINUTE } from '../../lib/simulator/clock.ts';
import { inkOf, smallAccount } from '../support/accounts.ts';
import { worldFor } from '../support/world.ts';

const wordsOf = (...lines) => lines.map((line) => line.split(' ').map((word) => [word, `${word}x`]));
export const handwriting = (line) => ({ ink: inkOf(line), recognised: wordsOf(line) });

export function attachment(account, name, text) {
  const url = account.addResource(Buffer.from(text), 'text/plain');
  return `<object data-attachment="${name}" type="text/plain" data="${url}" />`;
}

function build(account) {
  const made = smallAccount(account);
  const modified = account.clock.now() - 50 * DAY;
  const lectures = account.addSection(account.addGroup(made.projects, 'Term #1'), 'Lectures & more');
  const html = `<p>quantum syllabus</p><p data-tag="to-do">read chapter nine</p>${attachment(account, 'a.txt', 'pelican')}`;
  const lecture = account.addPage(lectures, { title: 'Lecture', html, modified, ...handwriting('midterm friday') });
  const seminar = account.addPage(lectures, { title: 'Seminar', html: '<p>axolotl reading</p>', modified });
  return { ...made, lectures, lecture, seminar };
}

/** More old pages than a search would fetch by itself. */
function buildLarge(account) {
  const made = build(account);
  const modified = account.clock.now() - 45 * DAY;
  for (let count = 0; count < 40; count++)
    account.addPage(made.recipes, { title: `Recipe ${count}`, html: '<p>flour</p>', modified });
  return made;
}

/** After one sync whose budget lists every section, and stops short of the lectures' pages. */
export async function backfillingWorld(t, { env, ...options } = {}) {
  const world = await driveWorld(t, {
    build: buildLarge,
    env: { MIRROR_SYNC_REQUEST_BUDGET: '14', ...env },
    ...options,
  });
  await world.sync({});
  return world;
}

export async function driveWorld(t, { env, ...options } = {}) {
  const world = await worldFor(t, { build, env: { MIRROR_SECTION_FILES: 'true', ...env }, ...options });
  const { simulator, clock } = world;
  const found = async (query) => (await world.call('search_pages', { query })).matches.map(({ title }) => title);
  return {
    ...world,
    found,
    downloads: () => simulator.driveRequests.filter(({ path }) => path.startsWith('/download/')),
    files: async () => (await world.call('get_status')).sectionFiles,
    inkText: async (page) => (await world.call('get_page_content', { pageId: page.id, ink: 'text' })).text,
    /** Lets any change settle first. */
    syncAfter(ms = 15 * MINUTE) {
      clock.advance(ms);
      return world.sync();
    },
  };
}
