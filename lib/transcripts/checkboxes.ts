import type { TaggedLine } from '../page/read/tagged-lines.ts';

const HEADING = /^#{1,6} +(.+)/;
const BULLET = /^(?:[-*+•]|\d{1,3}[.)]) +/;
/** Not the start of a formula or a link: `[x]^2`, `[x] = 3`, `[x](…)`. */
const BOX = /^(?:\[ ?\]|[☐□◻⬜]|(?<ticked>\[[x✓✔]\]|[☑☒✅]))(?![\^_(]| ?=)\ufe0f?/iu;
const MAX_CONTEXT = 200;

/** The lines of a transcript that start with a box, drawn in Markdown or as a symbol. */
export function checkboxesIn(transcript: string): TaggedLine[] {
  const checkboxes: TaggedLine[] = [];
  let heading: string | undefined;
  let parents: { indent: number; text: string }[] = [];
  for (const line of transcript.split('\n')) {
    const content = line.trim().replace(BULLET, '');
    if (!content) continue;
    const title = HEADING.exec(content)?.[1];
    if (title) {
      heading = title;
      parents = [];
      continue;
    }
    const indent = line.length - line.trimStart().length;
    parents = parents.filter((parent) => parent.indent < indent);
    const box = BOX.exec(content);
    const text = content.slice(box?.[0].length).trim();
    if (box && text) {
      const context = parents.map((parent) => parent.text).join(' > ') || undefined;
      checkboxes.push({ tag: 'to-do', checkbox: true, done: box.groups?.ticked !== undefined, text, heading, context });
    }
    parents.push({ indent, text: text.slice(0, MAX_CONTEXT) });
  }
  return checkboxes;
}
