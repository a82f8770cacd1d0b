// The one Markdown parser. An append renders its tokens as HTML, and an edit walks them.
import MarkdownIt, { type Env, type StateCore, type Token } from 'markdown-it';
import highlight from 'markdown-it-mark';
import { tagValue, takeTags } from '../model/tags.ts';
import { escapeXml } from '../model/xhtml.ts';
import { ELEMENTS, escapeBox } from '../read/escape.ts';
import { isSafeLink, REMOVED } from './allowlist.ts';
import { emphasiseWithoutSpaces, keepFormulas } from './inline-rules.ts';
import { withLettersAsNumbers } from './lettered-lists.ts';
import { definedSources, LOCAL_FILE, readPictures } from './media-rules.ts';
import { nestLeniently } from './nesting.ts';
import { isMediaSource } from './sources.ts';
import { type LooseRows, readRows, refuseLongRows } from './table-rows.ts';

/** What lines such as `[name]: https://…` define. */
export type LinkDefinitions = Env['references'];

const KNOWN_ELEMENT = new RegExp(`^(${ELEMENTS})$`);
/** A `<br>` that no backslash escapes. */
export const BREAK = /(?=<br)(?<=(?<!\\)(?:\\\\)*)<br\s*\/?>/gi;
/** In a cell, a break before a box or after a label starts a paragraph. */
const CELL_BREAK = new RegExp(String.raw`${BREAK.source}(?=\[[ x]\](?:\s|$))|(?<=\})${BREAK.source}`, 'i');

function withTagsAsSpan(line: string): string {
  const { tags, rest } = takeTags(line);
  return tags.length > 0 ? `<span data-tag="${tags.map(tagValue).join(',')}"/>${rest}` : line;
}

/** Moves checkboxes and `{tag:…}` labels out of the text and into a tagged span, a line at a time in table cells. */
function noteTags({ tokens, inlineMode }: StateCore): void {
  if (inlineMode) return;
  tokens.forEach((token, index) => {
    if (token.type !== 'inline' || !/\[[ xX]\]|\{tag:/.test(token.content)) return;
    const holder = tokens[index - 1]?.tag;
    const takesBox = holder !== 'p' || tokens[index - 2]?.type === 'list_item_open';
    const content = takesBox ? token.content : escapeBox(token.content);
    const lines = holder === 'td' || holder === 'th' ? content.split(CELL_BREAK) : [content];
    token.content = lines.map(withTagsAsSpan).join('<br>');
  });
}

/** A tag is markup only if it is a known one and has its partner, so `List<String>` and "the <div> tag" stay text. */
function htmlOrText(tokens: Token[], index: number, _options: unknown, env: Env | undefined): string {
  const tag = tokens[index]?.content ?? '';
  const [, slash, name = ''] = tag.toLowerCase().match(/^<(\/?)([a-z\d]+)[\s/>]/) ?? [];
  if (!KNOWN_ELEMENT.test(name) || REMOVED.has(name) || name === 'svg') return escapeXml(tag);
  const hasSource = /^(img|object|embed|audio|video)$/.test(name) && /\s(src|data)\s*=/i.test(tag);
  const isWhole = name === 'br' || /^<span data-tag="[^"]*"\/>$/.test(tag) || hasSource;
  const isPaired = env?.tags instanceof Set && env.tags.has(slash ? `<${name}` : `</${name}`);
  return isWhole || isPaired ? tag : escapeXml(tag);
}

/** Gives the items that were written with letters their letters back. */
function styleItems({ tokens, env }: { tokens: Token[]; env: Env }): void {
  if (!(env.listStyles instanceof Map)) return;
  for (const token of tokens) {
    const style = token.type === 'list_item_open' && env.listStyles.get(token.map?.[0]);
    if (style) token.attrSet('style', `list-style-type:${style}`);
  }
}

function newParser() {
  // Past maxNesting the parser drops content, so it is set where the HTML parser has already refused.
  const parser = new MarkdownIt({ html: true, breaks: true, linkify: true, maxNesting: 110 });
  parser
    .use(highlight)
    .use(keepFormulas)
    .use(emphasiseWithoutSpaces)
    .use(nestLeniently)
    .use(readRows)
    .use(readPictures);
  parser.disable('html_block');
  parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false }).add('//', null);
  parser.validateLink = (url) => isSafeLink(url) || isMediaSource(url);
  parser.normalizeLink = parser.normalizeLinkText = (url) => url;
  parser.core.ruler.after('block', 'list_styles', styleItems);
  parser.core.ruler.before('inline', 'note_tags', noteTags);
  parser.renderer.rules.html_inline = htmlOrText;
  return parser;
}

const parser = newParser();

function envFor(markdown: string, definitions?: LinkDefinitions): Env {
  const env: Env = { tags: new Set(markdown.toLowerCase().match(/<\/?[a-z\d]+/g)) };
  if (definitions) env.references = definitions;
  return env;
}

/** A line such as "[note]: later" defines a link, and would vanish if nothing used it. Then all such lines are text. */
function parserFor(markdown: string) {
  if (!markdown.includes(']:')) return parser;
  const env: Env = { ...envFor(markdown), definedSources: definedSources(markdown) };
  const html = parser.render(markdown, env);
  const used = new Set(Array.from(html.matchAll(/ (?:href|src)="([^"]*)"/g), ([, url]) => url));
  const allUsed = Object.values(env.references ?? {}).every(({ href }) => used.has(parser.utils.escapeHtml(href)));
  return allUsed ? parser : newParser().disable('reference');
}

/** Refuses a link to a local file, which would be typed as text, unless `pageText` names that file already. */
export function refuseLocalFiles(markdown: string, pageText = ''): void {
  if (LOCAL_FILE.test(markdown)) parser.parse(markdown, { pageText });
}

/** HTML that has yet to pass the allowlist. */
export function markdownToHtml(source: string, definitions?: LinkDefinitions): string {
  const { markdown, listStyles } = withLettersAsNumbers(source);
  return parserFor(markdown).render(markdown, { ...envFor(markdown, definitions), listStyles });
}

export const inlineMarkdownToHtml = (markdown: string, definitions?: LinkDefinitions): string =>
  parser.renderInline(markdown, envFor(markdown, definitions));

/** The tokens of the blocks. The text in them is still Markdown, for `inlineMarkdownToHtml`. */
export function blockTokens(source: string, options: { rows?: LooseRows | undefined; amongLetters?: boolean }) {
  const { markdown, listStyles } = withLettersAsNumbers(source, { amongItems: options.amongLetters });
  const env: Env = { looseRows: options.rows, listStyles };
  const tokens: Token[] = [];
  const chosen = parserFor(markdown);
  chosen.block.parse(markdown, chosen, env, tokens);
  refuseLongRows({ tokens, src: markdown });
  styleItems({ tokens, env });
  return { tokens, definitions: env.references };
}
