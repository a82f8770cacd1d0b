import { foldName } from '../../../lib/page/model/names.ts';
import { type Clock, SECOND, timestamp } from '../../../lib/platform/clock.ts';
import type { Runtime } from '../../../lib/platform/runtime.ts';
import type { FoundSection } from './onenote.ts';
import { type Report, warn } from './report.ts';

const [FIRST, APPENDED] = ['Written by onenote-mcp doctor.', 'Appended afterwards: café, 日本語.'];
/** OneNote shows a write after some seconds. */
const LOOK_AFTER_SECONDS = [0, 2, 2, 4, 8, 15];

function choose(sections: FoundSection[], wanted: string): FoundSection {
  const ending = foldName(`/${wanted}`);
  const matches = sections.filter(({ id, path }) => id === wanted || foldName(`/${path}`).endsWith(ending));
  const [only] = matches;
  if (only && matches.length === 1) return only;
  const candidates = (only ? matches : sections).slice(0, 10).map(({ path }) => path);
  const problem = only ? `${matches.length} sections match` : 'No section matches';
  throw new Error(`${problem} "${wanted}". Give an id or a path, such as: ${candidates.join('; ')}`);
}

async function eventually(clock: Clock, holds: () => Promise<boolean>): Promise<boolean> {
  for (const seconds of LOOK_AFTER_SECONDS) {
    await clock.sleep(seconds * SECOND);
    if (await holds()) return true;
  }
  return false;
}

/** Writes to one new page and to nothing else. The page is left for its owner to look at. */
export async function checkWrites(
  report: Report,
  { settings, clock }: Runtime,
  sections: FoundSection[],
  wanted: string,
) {
  const title = `onenote-mcp write test ${timestamp(clock.now())}`;
  const renamed = `${title} (renamed & safe to delete)`;
  let scratch: { section: FoundSection; id: string } | undefined;

  await report.check('Create a page', async () => {
    if (settings.ONENOTE_READ_ONLY) throw new Error('ONENOTE_READ_ONLY is set. Unset it for the write test.');
    const section = choose(sections, wanted.trim());
    const document = `<!DOCTYPE html><html><head><title>${title}</title></head><body><p>${FIRST}</p></body></html>`;
    scratch = { section, id: (await section.endpoints.createPage(section.id, document)).id };
    return `"${title}" in ${section.path}`;
  });
  if (!scratch) return;
  const { id, section } = scratch;
  const { endpoints } = section;

  const appended = await report.check('Append', async () => {
    await endpoints.patchPage(id, [{ target: 'body', action: 'append', content: `<p>${APPENDED}</p>` }]);
    return 'Accepted';
  });
  const retitled = await report.check('Rename', async () => {
    await endpoints.patchPage(id, [{ target: 'title', action: 'replace', content: renamed }]);
    return 'Accepted';
  });
  if (!appended || !retitled) return;

  await report.check('Read back', async () => {
    const { readPage } = await import('../../../lib/page/read/read.ts');
    const hasText = async () => {
      const { text } = readPage((await endpoints.content(id)).html);
      return text.includes(FIRST) && text.indexOf(APPENDED) > text.indexOf(FIRST);
    };
    const hasTitle = async () => (await endpoints.pages(section.id)).some((page) => page.title === renamed);
    if (!(await eventually(clock, hasText)))
      throw new Error('The text did not come back as it was sent. Look at the page in OneNote.');
    if (!(await eventually(clock, hasTitle)))
      throw new Error('The new title did not show. Look at the page in OneNote.');
    return 'Text and title are as they were sent. Delete the page when you like.';
  });
  await report.check('Change detection', async () =>
    (await endpoints.section(section.id)).stamp === section.stamp
      ? warn("The section's modification time did not move, so only the sweep would find such a change.")
      : "The section's modification time moved",
  );
}
