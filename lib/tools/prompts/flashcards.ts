import { type Prompt, toolCall } from './prompt.ts';

export const flashcards: Prompt = {
  name: 'flashcards',
  title: 'Make flashcards',
  description: "Turns a section's notes, handwriting included, into questions and answers.",
  arguments: [
    { name: 'section', description: 'The section to learn, such as Learning/Maths.', required: true },
    { name: 'since', description: 'Only pages changed since then, such as 2w. By default, every page.' },
  ],
  writesWith: [],
  goal: 'Make flashcards from my OneNote notes. Change nothing.',
  steps: ({ section, since }) => [
    `Read the pages: ${toolCall('read_pages', { path: section, modifiedAfter: since })}`,
    'Write one card for each fact, definition or method worth remembering, starting with what I highlighted or tagged. ' +
      'Each question has one short answer, and makes sense without the page.',
    'Use only what the notes say, in their language. If a note looks wrong, tell me instead of making a card of it.',
    'Show a table of question, answer and page title. Then offer to quiz me, or to give the cards as tab-separated text for Anki.',
  ],
};
