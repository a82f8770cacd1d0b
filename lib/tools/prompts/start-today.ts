import { type Prompt, toolCall } from './prompt.ts';

export const startToday: Prompt = {
  name: 'start_today',
  title: "Start today's page",
  description: "Creates today's page with the to-dos left open on the previous day's.",
  arguments: [{ name: 'section', description: 'The section of daily pages, such as Journal/Daily.', required: true }],
  writesWith: ['create_page', 'edit_page', 'append_to_page'],
  goal: "Start today's page in OneNote, and carry over my open to-dos.",
  steps: ({ section }) => [
    `Find my latest daily pages: ${toolCall('list_recent_pages', { path: section, order: 'created', top: 5 })}`,
    'Take the latest one from before today. Read it with get_page_content, for its layout and its open to-dos, ' +
      'handwritten ones too.',
    'If today has no page yet, make one with create_page in the same section, titled and laid out like the earlier ones. ' +
      "Copy each open to-do's line of Markdown exactly, with any {tag:…} and nesting.",
    'If today already has a page, read it, and add only the to-dos that it lacks: with edit_page after its last to-do, or ' +
      'with append_to_page if it has none.',
    'Leave the earlier page as it is. Tell me what you carried over.',
  ],
};
