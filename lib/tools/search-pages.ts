import { FILTERS, filled, name, PAGING } from './arguments.ts';
import { paging, untrusted } from './result.ts';
import { defineTool } from './tool.ts';

export const searchPages = defineTool({
  name: 'search_pages',
  title: 'Search pages',
  description:
    'Ranked search of titles, text, text in images, handwriting, and attachments. Use it first when looking for anything. ' +
    'Give keywords or a question, and add your own synonyms and translations (lease OR rental), as it matches words, not meaning. ' +
    'Pages with only some words show missingWords. "Quoted" terms are required; prefix* works. ' +
    'Read coverage before saying that something is not there.',
  effect: 'reads',
  usesIndex: true,
  input: { query: filled(1000), ...FILTERS, sectionId: name.optional(), notebookName: name.optional(), ...PAGING },
  async run(notes, args) {
    return paging('matches', args, 10).ofQuery(async (part) => {
      const { about, matches, total } = await notes.query.searchPages(args, part);
      const quoted = matches.map((match) => ({ ...match, snippet: untrusted(match.snippet) }));
      return { about, items: quoted, total };
    });
  },
});
