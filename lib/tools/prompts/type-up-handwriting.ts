import { type Prompt, toolCall } from './prompt.ts';

export const typeUpHandwriting: Prompt = {
  name: 'type_up_handwriting',
  title: 'Type up handwriting',
  description: 'Transcribes handwritten pages, ten at a time, so that search finds them. OneNote is not changed.',
  arguments: [{ name: 'path', description: 'A notebook or section, such as Journal. By default, all of them.' }],
  writesWith: ['save_transcript'],
  goal: 'Transcribe my handwritten OneNote pages so that they can be searched. Do not change the pages themselves.',
  steps: ({ path }) => [
    `Take the next ten, and no more: ${toolCall('list_recent_pages', { path, untranscribedInk: true, top: 10 })}`,
    'Read each with get_page_content, and look at every tile. Where writing is hard to read, zoom in with view_page and a region.',
    'Write down the handwriting exactly, in its own language and spelling, and none of the typed text or pictures under it. ' +
      'Put [illegible] for what you cannot read, never a guess. In square brackets, say what a drawing shows or what ink marks.',
    'Save each page with save_transcript, giving its pageId and its ink.id as inkId, before you read the next.',
    'Tell me which pages are done and which words you were unsure of. If more remain, ask whether to go on.',
  ],
};
