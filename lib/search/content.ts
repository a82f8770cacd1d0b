// Turns a page's stored blobs into the text that is indexed.
import { compute } from '../compute/compute.ts';
import type { RecognisedWords } from '../page/model/source.ts';
import type { TaggedLine } from '../page/read/nesting.ts';
import { isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { IndexedPage, IndexSource } from './source.ts';

export interface Content {
  /** `lost` is a blob that the mirror names and cannot supply just now; it is tried again. */
  state: 'read' | 'unfetched' | 'unreadable' | 'lost';
  body: string;
  attachment: string;
  /** OneNote's first reading of the handwriting, and line for line its other readings. */
  recognised: string;
  alternatives: string;
  tags: TaggedLine[];
  /** Attached files whose text is not in `attachment`. */
  unreadFiles: number;
}

/** Equal for two listings of a page when its content is. */
export const blobsOf = (page: IndexedPage): string =>
  JSON.stringify([page.html, page.recognised, page.attachmentTexts]);

/** An important or question tag on a ticked line is done too. */
function withBoxState(tags: TaggedLine[]): TaggedLine[] {
  const lineOf = ({ unshown, heading, context, text }: TaggedLine) => [unshown, heading, context, text].join('\n');
  const boxes = new Map(tags.filter((tag) => tag.checkbox).map((tag) => [lineOf(tag), tag.done]));
  return tags.map((tag) => (tag.checkbox ? tag : { ...tag, done: boxes.get(lineOf(tag)) ?? false }));
}

function readings(lines: RecognisedWords, pick: (candidates: string[]) => string[]): string {
  const text = lines.map((words) => words.flatMap(pick).join(' ').replaceAll('\n', ' ')).join('\n');
  return text.trim() ? text : '';
}

export async function readContent(
  { log }: Pick<Runtime, 'log'>,
  page: IndexedPage,
  readText: IndexSource['readText'],
): Promise<Content> {
  let isLost = false;
  async function read(name: string | undefined): Promise<string | undefined> {
    if (name === undefined) return undefined;
    const text = await readText(name);
    isLost ||= text === undefined;
    return text;
  }
  const [html, recognition, ...files] = await Promise.all(
    [page.html, page.recognised, ...page.attachmentTexts].map(read),
  );
  const content: Content = {
    state: 'unfetched',
    body: '',
    attachment: files.filter(Boolean).join('\n\n'),
    recognised: '',
    alternatives: '',
    tags: [],
    unreadFiles: 0,
  };
  try {
    const lines: RecognisedWords = JSON.parse(recognition ?? '[]');
    content.recognised = readings(lines, (candidates) => candidates.slice(0, 1));
    content.alternatives = readings(lines, (candidates) => candidates.slice(1));
    if (html !== undefined) {
      const { text, tags, attachments } = await compute.readPage(html);
      const attached = attachments.filter(({ kind }) => kind === 'file').length;
      content.state = 'read';
      content.body = text;
      content.tags = withBoxState(tags);
      content.unreadFiles = Math.max(0, attached - files.length);
    }
  } catch (error) {
    log('index-page-unreadable', errorFields(error), 'WARNING');
    isLost ||= isFailure(error, 'unavailable');
    content.state = 'unreadable';
  }
  if (isLost) content.state = 'lost';
  return content;
}
