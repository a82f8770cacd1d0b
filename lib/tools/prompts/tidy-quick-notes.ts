import { type Prompt, toolCall } from './prompt.ts';

export const tidyQuickNotes: Prompt = {
  name: 'tidy_quick_notes',
  title: 'Tidy Quick Notes',
  description: 'Proposes a title and a section for each loose note, and files them once you agree.',
  arguments: [{ name: 'section', description: 'The section to empty. By default, Quick Notes.' }],
  writesWith: ['update_page_title', 'move_pages'],
  goal: 'Help me file my loose OneNote pages. Delete nothing, and change nothing until I agree.',
  steps: ({ section = 'Quick Notes' }) => [
    `Read up to 30 of them: ${toolCall('read_pages', { path: section })}`,
    `See where they could go: ${toolCall('list_notebooks', {})}`,
    'Call list_sections for the notebooks that might fit.',
    'Show me a table: each page, a title if it has none, and the existing section that suits it. Leave a page where it is ' +
      'if none does. Then stop, and wait for my answer.',
    'Once I agree, set the titles first with update_page_title, since a moved page gets a new id. Then file them all in ' +
      'one call of move_pages.',
    'Tell me which were moved, which are queued and until when, which were refused and why, and whether more remain. ' +
      'Say that OneNote still shows any original that is pending, and until when.',
  ],
};
