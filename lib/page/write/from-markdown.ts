import MarkdownIt, { type Env, type StateCore, type Token } from 'markdown-it';
import highlight from 'markdown-it-mark';
import { Failure } from '../../platform/errors.ts';
import { tagValue, takeTags } from '../model/tags.ts';
import { escapeXml } from '../model/xhtml.ts';
import { ELEMENTS } from '../read/escape.ts';
import { isSafeImage, isSafeLink, REMOVED } from './allowlist.ts';
import { emphasiseWithoutSpaces, keepFormulas } from './inline-rules.ts';
import { withLettersAsNumbers } from './lettered-lists.ts';
import { withNestingWidened } from './nesting.ts';

const KNOWN = new RegExp(`^(${ELEMENTS})$`);
/** A `<br>` that no backslash escapes. */
export const BREAK = /(?=<br)(?<=(?<!\\)(?:\\\\)*)<br\s*\/?>/gi;
/** In a cell, a break before a box or after a label starts a paragraph. */
const CELL_BREAK = new RegExp(String.raw`${BREAK.source}(?=\[[ x]\](?:\s|$))|(?<=\})${BREAK.source}`, 'i');

/** The cells of a table row's line, without the outer pipes. */
export function cellsOfRow(line: string): string[] {
  const cells = line.trim().split(/(?<!\\)\|/);
  return cells.slice(cells[0] ? 0 : 1, cells.at(-1) ? undefined : -1).map((cell) => cell.trim().replaceAll('\\|', '|'));
}

/** Markdown would silently drop the cells that the header row lacks. */
function refuseLongRows({ tokens, src }: StateCore): void {
  let lines: string[] | undefined;
  let columns = 0;
  for (const { type, map } of tokens) {
    if (type === 'table_open') columns = 0;
    if (type === 'th_open') columns++;
    if (type !== 'tr_open' || !map || columns === 0) continue;
    lines ??= src.split('\n');
    const cells = cellsOfRow(lines[map[0]]?.replace(/^[\s>]+/, '') ?? '');
    if (cells.slice(columns).some(Boolean)) {
      throw new Failure(
        'invalid',
        `The table row on line ${map[0] + 1} has ${cells.length} cells, but the header has ${columns}. Write a | inside a cell as \\|.`,
      );
    }
  }
}

/** Gives the items that were written with letters their letters back. */
function styleItems({ tokens, env }: StateCore): void {
  if (!(env.listStyles instanceof Map)) return;
  for (const token of tokens) {
    const style = token.type === 'list_item_open' && env.listStyles.get(token.map?.[0]);
    if (style) token.attrSet('style', `list-style-type:${style}`);
  }
}

/** Moves checkboxes and `{tag:…}` labels out of the text and into a tagged span, a line at a time in table cells. */
function noteTags({ tokens, inlineMode }: StateCore): void {
  tokens.forEach((token, index) => {
    if (token.type !== 'inline' || inlineMode || !/\[[ xX]\]|\{tag:/.test(token.content)) return;
    const opener = tokens[index - 1];
    const inCell = opener?.tag === 'td' || opener?.tag === 'th';
    const takesBox = opener?.tag !== 'p' || tokens[index - 2]?.type === 'list_item_open';
    token.content = (inCell ? token.content.split(CELL_BREAK) : [token.content])
      .map((line) => {
        const { tags, rest } = takeTags(takesBox ? line : line.replace(/^\[[ xX]\]\s/, '\\$&'));
        return tags.length > 0 ? `<span data-tag="${tags.map(tagValue).join(',')}"/>${rest}` : line;
      })
      .join('<br>');
  });
}

/** A tag is markup only if it is a known one and has its partner, so `List<String>` and "the <div> tag" stay text. */
function htmlOrText(tokens: Token[], index: number, _options: unknown, env: Env | undefined): string {
  const tag = tokens[index]?.content ?? '';
  const [, slash, name = ''] = tag.toLowerCase().match(/^<(\/?)([a-z\d]+)[\s/>]/) ?? [];
  const source = name === 'img' ? tag.match(/\ssrc\s*=\s*["']?(.*)/is)?.[1] : undefined;
  const isWhole = name === 'br' || /^<span data-tag="[^"]*"\/>$/.test(tag) || isSafeImage(source ?? '');
  const isPaired = env?.tags instanceof Set && env.tags.has(slash ? `<${name}` : `</${name}`);
  return KNOWN.test(name) && !REMOVED.has(name) && (isWhole || isPaired) ? tag : escapeXml(tag);
}

function newParser() {
  // Past maxNesting the parser drops content, so it is set where the HTML parser has already refused.
  const parser = new MarkdownIt({ html: true, breaks: true, linkify: true, maxNesting: 110 });
  parser.use(highlight).use(keepFormulas).use(emphasiseWithoutSpaces).disable('html_block');
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }).add('//', null);
  parser.validateLink = (url) => isSafeLink(url) || isSafeImage(url);
  parser.normalizeLink = parser.normalizeLinkText = (url) => url;
  parser.core.ruler.after('block', 'long_rows', refuseLongRows);
  parser.core.ruler.after('block', 'list_styles', styleItems);
  parser.core.ruler.before('inline', 'note_tags', noteTags);
  parser.renderer.rules.html_inline = htmlOrText;
  return parser;
}

const parser = newParser();

const envFor = (markdown: string): Env => ({ tags: new Set(markdown.toLowerCase().match(/<\/?[a-z\d]+/g)) });

/** HTML that has yet to pass the allowlist. */
export function markdownToHtml(source: string): string {
  const { markdown: numbered, listStyles } = withLettersAsNumbers(source);
  const markdown = withNestingWidened(numbered);
  const env: Env = { ...envFor(markdown), listStyles };
  const html = parser.render(markdown, env);
  if (!env.references) return html;
  // A line such as "[note]: later" defines a link, and would vanish if nothing used it.
  const used = new Set(Array.from(html.matchAll(/ (?:href|src)="([^"]*)"/g), ([, url]) => url));
  const allUsed = Object.values(env.references).every(({ href }) => used.has(escapeXml(href)));
  return allUsed
    ? html
    : newParser()
        .disable('reference')
        .render(markdown, { ...envFor(markdown), listStyles });
}

export const inlineMarkdownToHtml = (markdown: string): string => parser.renderInline(markdown, envFor(markdown));
