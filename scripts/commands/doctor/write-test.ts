import { foldName } from '../../../lib/page/model/names.ts';
import { timestamp } from '../../../lib/platform/clock.ts';
import { isFailure } from '../../../lib/platform/errors.ts';
import type { Runtime } from '../../../lib/platform/runtime.ts';
import manifest from '../../../package.json' with { type: 'json' };
import type { FoundSection } from './onenote.ts';
import { Probe, Unexpected } from './probe.ts';
import type { Report } from './report.ts';
import { ScratchPage } from './scratch-page.ts';

type Trial = [name: string, run: () => Promise<string>];

function choose(sections: FoundSection[], wanted: string): FoundSection {
  const ending = foldName(`/${wanted}`);
  const matches = sections.filter(({ id, path }) => id === wanted || foldName(`/${path}`).endsWith(ending));
  const [only] = matches;
  if (only && matches.length === 1) return only;
  const candidates = (only ? matches : sections).slice(0, 10).map(({ path }) => path);
  const problem = only ? `${matches.length} sections match` : 'No section matches';
  throw new Error(`${problem} "${wanted}". Give an id or a path, such as: ${candidates.join('; ')}`);
}

const trialsOn = (page: ScratchPage, location: string): Trial[] => [
  ['List it', () => page.listed()],
  ['Picture in it', () => page.download()],
  ['Append', () => page.append()],
  ['Rename', () => page.rename()],
  ['Replace text', () => page.replace('Old wording', 'New wording', 'Written by')],
  ['Delete a paragraph', () => page.replace('Unwanted line', '', 'Tick me')],
  ['Tick a box', () => page.tick()],
  ['Edit a table', () => page.replace('cold', 'boiling', 'Kettle')],
  ['Edit a nested list', () => page.replace('Outer item', 'Upper item', 'Inner item')],
  ['Append a picture', () => page.appendPicture()],
  ['Appended picture', () => page.download()],
  ['Copy', () => page.copy(location)],
  ['Move', () => page.deleteOriginal()],
];

/** Any message but our own could hold a name. */
function publicCause(error: unknown): string {
  if (error instanceof Unexpected) return error.message;
  return isFailure(error) ? `${error.kind}, code ${error.code ?? 'none'}` : 'an internal error';
}

function heading({ id, location }: FoundSection, now: number): string[] {
  const [owner] = location.split('/');
  return [
    `onenote-mcp ${manifest.version} write test, ${timestamp(now)}`,
    `Node ${process.versions.node} on ${process.platform}; ${id.startsWith('1-') ? 'work' : 'personal'} account; location ${owner}`,
  ];
}

/**
 * Writes to one new page, copies it and deletes the original. The copy is left for its owner to look at.
 * Resolves to the lines of a report that holds no name, id or note content, or to none if nothing was tried.
 */
export async function checkWrites(
  report: Report,
  { settings, clock }: Runtime,
  sections: FoundSection[],
  wanted: string,
): Promise<string[]> {
  const title = `onenote-mcp write test ${timestamp(clock.now())}`;
  let section: FoundSection | undefined;
  await report.check('Write test', () => {
    if (settings.ONENOTE_READ_ONLY) throw new Error('ONENOTE_READ_ONLY is set. Unset it for the write test.');
    section = choose(sections, wanted.trim());
    return `Making "${title}", which you can delete afterwards. Each step waits up to two minutes for OneNote.`;
  });
  if (!section) return [];

  const lines = heading(section, clock.now());
  const probe = new Probe(section.endpoints, section.id, clock);
  const page = new ScratchPage(probe, title);
  let isThrottled = false;
  function record(name: string, outcome: string): string {
    const refusals = probe.takeRefusals();
    const finding = refusals.length > 0 ? `${outcome}; met ${refusals.join(', ')}` : outcome;
    lines.push(`${name}: ${finding}`);
    return finding;
  }
  const attempt = ([name, run]: Trial) =>
    report.check(name, async () => {
      try {
        return record(name, await run());
      } catch (error) {
        record(name, `FAILED: ${publicCause(error)}`);
        isThrottled = isFailure(error, 'throttled', 'out-of-budget');
        throw error;
      }
    });

  if (!(await attempt(['Create a page', () => page.create()]))) return lines;
  for (const trial of trialsOn(page, section.location)) {
    await attempt(trial);
    if (isThrottled) break;
  }
  return lines;
}
