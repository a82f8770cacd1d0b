import { date, filled, id, name, PAGING } from './arguments.ts';
import { paging, untrusted } from './result.ts';
import { defineTool } from './tool.ts';

const quoted = <T extends { snippet: string }>(match: T) => ({ ...match, snippet: untrusted(match.snippet) });

export const searchPages = defineTool({
  name: 'search_pages',
  title: 'Search pages',
  description:
    'Ranked full-text search of titles, text, text in images, attachment names, attachments once opened, and transcribed handwriting, across all notebooks. ' +
    'Use it first when looking for anything. All words must match; "quoted phrases" and prefix* work. ' +
    'Read coverage before saying that something is not there.',
  effect: 'reads',
  usesIndex: true,
  input: {
    query: filled(1000),
    sectionId: id.optional(),
    notebookName: name.optional(),
    modifiedAfter: date.describe('2027-01-02, a timestamp, or 7d'),
    modifiedBefore: date,
    ...PAGING,
  },
  async run(notes, args) {
    const part = paging('matches', args, 10);
    const { about, matches, total, withSomeWords } = await notes.query.searchPages(args, part);
    return part.answer(
      { ...about, ...(withSomeWords.length > 0 && { withSomeWords: withSomeWords.map(quoted) }) },
      matches.map(quoted),
      total,
    );
  },
});
