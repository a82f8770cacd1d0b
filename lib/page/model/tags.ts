import type { Element } from 'domhandler';

export interface Tag {
  name: string;
  done: boolean;
}

const CHECKBOXES = new Set(
  `to-do to-do-priority-1 to-do-priority-2 discuss-with-person-a discuss-with-person-b discuss-with-manager
  schedule-meeting call-back client-request`.split(/\s+/),
);
const OTHERS = new Set(
  `important question definition highlight contact address phone-number web-site-to-visit idea password critical
  project-a project-b remember-for-later movie-to-see book-to-read music-to-listen-to source-for-article
  remember-for-blog send-in-email`.split(/\s+/),
);

export const isCheckbox = (tag: Tag): boolean => CHECKBOXES.has(tag.name);
/** Graph can write only OneNote's built-in tags. */
export const isBuiltIn = (tag: Tag): boolean => isCheckbox(tag) || OTHERS.has(tag.name);
export const tagValue = (tag: Tag): string => (tag.done ? `${tag.name}:completed` : tag.name);

function parseTags(list: string | undefined): Tag[] {
  return (list?.toLowerCase().split(',') ?? []).flatMap((entry) => {
    const [name = '', status] = entry.split(':').map((part) => part.trim());
    return name ? [{ name, done: status === 'completed' }] : [];
  });
}

export const tagsOf = (element: Element): Tag[] => parseTags(element.attribs['data-tag']);

export const distinctTags = (tags: Tag[]): Tag[] =>
  tags.length < 2 ? tags : [...new Map(tags.map((tag) => [tagValue(tag), tag])).values()];

export function setTags(element: Element, tags: Tag[]): void {
  if (tags.length > 0) element.attribs['data-tag'] = distinctTags(tags).map(tagValue).join(', ');
  else delete element.attribs['data-tag'];
}

/** How a paragraph's tags show in Markdown: a box before its text, and labels after it for all but a lone to-do. */
export function tagMarkdown(tags: Tag[]): { box: string; labels: string } {
  if (tags.length === 0) return { box: '', labels: '' };
  const [first, second] = tags.filter(isCheckbox);
  const labelled = first?.name === 'to-do' && !second ? tags.filter((tag) => tag !== first) : tags;
  return {
    box: first ? `[${first.done ? 'x' : ' '}] ` : '',
    labels: labelled.map((tag) => ` {tag:${tag === first ? tag.name : tagValue(tag)}}`).join(''),
  };
}

/** The reverse of `tagMarkdown`: takes the box and the labels off a paragraph's Markdown. */
export function takeTags(markdown: string): { tags: Tag[]; rest: string } {
  const box = markdown.match(/^\[([ xX])\](?:[ \t]+|$)/);
  let rest = markdown.slice(box?.[0].length ?? 0);
  const tags: Tag[] = [];
  while (rest.endsWith('}')) {
    const start = rest.lastIndexOf('{tag:');
    const [tag] = start < 0 || rest[start - 1] === '\\' ? [] : parseTags(rest.slice(start + 5, -1));
    if (!tag || !isBuiltIn(tag)) break;
    tags.push(tag);
    rest = rest.slice(0, start).trimEnd();
  }
  tags.reverse();
  if (box) {
    const done = box[1] !== ' ';
    const named = tags.find(isCheckbox);
    if (named) named.done = done;
    else tags.unshift({ name: 'to-do', done });
  }
  return { tags, rest };
}
