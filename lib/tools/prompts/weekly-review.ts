import { type Prompt, toolCall } from './prompt.ts';

export const weeklyReview: Prompt = {
  name: 'weekly_review',
  title: 'Weekly review',
  description: "Sums up the week's notes, handwriting included, and what is still to do.",
  arguments: [
    { name: 'path', description: 'A notebook or section, such as Work/Meetings. By default, all of them.' },
    { name: 'since', description: 'A date or a span, such as Monday or 2w. By default, 7 days.' },
  ],
  writesWith: [],
  goal: 'Review my recent OneNote notes with me. Change nothing.',
  steps: ({ path, since = '7d' }) => [
    `Read the pages that changed: ${toolCall('read_pages', { path, modifiedAfter: since })}`,
    'For a page that was created before that time, call get_page_changes with its pageId and the same time as since, and ' +
      'review only what changed. Where its history does not reach that far back, review the whole page.',
    `List what is still open, however old: ${toolCall('list_todos', { path, status: 'open' })}`,
    'Write a short review: what happened, by topic; decisions; open questions; and the open to-dos, with any that are ' +
      'overdue or have waited longest first. A to-do that was carried from page to page is one to-do, and is done if its ' +
      'latest copy is ticked. Name the page behind each point.',
    'End with the three things that you would do next.',
  ],
};
