import { type Element, isTag } from 'domhandler';
import { DomUtils } from 'htmlparser2';
import { z } from 'zod';
import type { Account } from '../account.ts';
import { GraphError } from '../http.ts';
import type { Page, Resource } from '../model.ts';
import { Importer, parseHtml } from './input.ts';
import { defaultOutline, NEXT_BLOCK, withIds, withoutIds } from './output.ts';

const word = z.string().toLowerCase();
export const commandsSchema = z.array(
  z.object({ target: z.string(), action: word, position: word.optional(), content: z.string() }),
);
type Command = z.infer<typeof commandsSchema>[number];

const refusal = (code: number, { action }: Command) =>
  new GraphError(400, code, `That target does not take ${action}.`);
const isOutline = (element: Element) => element.name === 'div' && !(element.parent && isTag(element.parent));

function checkAllowed(element: Element, command: Command): void {
  const { action, target } = command;
  const { name, parent } = element;
  const adds = action === 'append' || action === 'prepend';
  if (isOutline(element)) {
    if (!adds) throw refusal(action === 'replace' ? 20134 : 20135, command);
  } else if (!parent || !isTag(parent) || !/^(p|li|h[1-6]|table|ul|ol|div|img|object|iframe)$/.test(name)) {
    throw refusal(20133, command);
  } else if (adds && !/^(ul|ol|div)$/.test(name)) {
    throw refusal(20138, command);
  } else if (action === 'replace' && target.startsWith('#') && !/^(img|object)$/.test(name)) {
    throw refusal(20141, command);
  }
}

const sourceOf = (body: string, element: Element) => body.slice(element.startIndex ?? 0, (element.endIndex ?? 0) + 1);

/** What stands in an element's place after a replace. Only `<div></div>` leaves nothing at all. */
function replacement(body: string, element: Element, content: string, command: Command, account: Account): string {
  const isItem = element.name === 'li';
  const nestedLists = element.children.filter(isTag).filter(({ name }) => name === 'ul' || name === 'ol');
  const survivors = isItem && account.quirks.nestedItemsSurvive ? nestedLists : [];
  if (survivors.length > 0) {
    const nested = survivors.map((list) => sourceOf(body, list)).join('');
    const items = content || '<li></li>';
    return `${items.slice(0, -'</li>'.length)}${nested}</li>`;
  }
  if (content || /^\s*<div>\s*<\/div>\s*$/.test(command.content)) return content;
  return isItem ? '<li><br /></li>' : '<br />';
}

/** Splices the text rather than rewriting the tree, so that everything else stays byte for byte. */
function applyToBody(body: string, command: Command, importer: Importer, account: Account): string {
  const { target, action, position } = command;
  const isTarget = (element: Element) =>
    target === 'body'
      ? isOutline(element)
      : target.startsWith('#')
        ? element.attribs['data-id'] === target.slice(1)
        : element.attribs.id === target;
  const element = DomUtils.findOne(isTarget, parseHtml(body).children);
  const nodes = parseHtml(command.content).children;
  const adds = action === 'append' || action === 'prepend';
  if (!element) {
    if (target !== 'body') throw new GraphError(400, 20120, 'The PATCH target cannot be located.');
    if (!adds) throw refusal(action === 'replace' ? 20134 : 20135, command);
    const content = importer.blocks(nodes);
    return content ? body + defaultOutline(content) : body;
  }
  checkAllowed(element, command);

  const inList = adds ? element.name !== 'div' : element.name === 'li';
  const content = inList ? importer.items(nodes) : importer.blocks(nodes);
  const [start, end] = [element.startIndex ?? 0, (element.endIndex ?? 0) + 1];
  if (action === 'replace') {
    return body.slice(0, start) + replacement(body, element, content, command, account) + body.slice(end);
  }
  const first = action === 'prepend' || position === 'before';
  const inside = first ? body.indexOf('>', start) + 1 : body.lastIndexOf('</', end - 1);
  const at = adds ? inside : first ? start : end;
  return content ? body.slice(0, at) + NEXT_BLOCK + content + NEXT_BLOCK + body.slice(at) : body;
}

/** What a page becomes under a PATCH. It throws before anything changes, so a PATCH is all or nothing. */
export function patched(
  account: Account,
  page: Page,
  commands: Command[],
  files: Map<string, Resource>,
): { title: string; body?: string } {
  if (commands.length === 0) throw new GraphError(400, 20125, 'The PATCH has no actions.');
  const importer = new Importer(account, 'update', files);
  let title = page.title;
  let body: string | undefined;
  for (const command of commands) {
    const { target, action, position = 'after' } = command;
    if (!/^(replace|append|prepend|insert)$/.test(action)) throw new GraphError(400, 20122, 'Unknown action.');
    if (!/^(before|after)$/.test(position)) throw new GraphError(400, 20121, 'Unknown position.');
    if (target !== 'title') body = applyToBody(body ?? withIds(page), command, importer, account);
    else if (action !== 'replace') throw refusal(20141, command);
    else if (page.fixedTitle) throw new GraphError(500, 19999, 'Something failed.');
    else title = command.content;
  }
  return { title, body: body && !account.quirks.untouchedIdsSurvive ? withoutIds(body) : body };
}
