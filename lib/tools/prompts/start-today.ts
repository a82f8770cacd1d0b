import { type Prompt, toolCall } from './prompt.ts';

export const startToday: Prompt = {
  name: 'start_today',
  title: "Start today's page",
  description: "Creates today's page with the to-dos left open on the previous day's.",
  arguments: [{ name: 'section', description: 'The section of daily pages, such as Journal/Daily.', required: true }],
  writesWith: ['create_page', 'append_to_page'],
  goal: "Start today's page in OneNote, and carry over my open to-dos.",
  steps: ({ section }) => [
    `Find my latest daily pages: ${toolCall('list_recent_pages', { path: section, order: 'created', top: 5 })}`,
    'Take the latest one from before today. Call list_todos with its pageId for its open to-dos, and read it with ' +
      'get_page_content for its layout and for unfinished tasks in handwriting.',
    'If today has no page yet, make one with create_page in the same section, titled and laid out like the earlier ones. ' +
      'Write each open to-do as "- [ ] " followed by its exact words, keeping any nesting.',
    'If today already has a page, read it, and use append_to_page for only the to-dos that it lacks.',
    'Leave the earlier page as it is. Tell me what you carried over.',
  ],
};
