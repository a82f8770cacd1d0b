// Graph writes U+FFFC, the object replacement character, where a paragraph has a line break. It also leaves the
// character at the ends of lines and beside objects, where it stands for nothing.
import { type ChildNode, type Element, isTag, isText, type ParentNode, Text } from 'domhandler';
import { element, setChildren } from './xhtml.ts';

export const MAY_HOLD_SOFT_BREAK = /\ufffc|&#0*65532|&#x0*fffc/i;
const PLACEHOLDER = '\ufffc';
/** Elements that only format their text, so that a line runs on through them. */
const INLINE = new Set('span a b strong i em u ins s strike del mark sub sup code tt kbd samp font cite'.split(' '));
const HOLDS_NO_LINES = /^(title|script|style|(\w+:)?math)$/;

/** Gives each placeholder a text node of its own. */
function isolatePlaceholders(node: ChildNode): ChildNode[] {
  if (!isText(node) || !node.data.includes(PLACEHOLDER)) return [node];
  const parts = node.data.split(/(\ufffc)/).filter(Boolean);
  return parts.map((part) => new Text(part));
}

const holdsPlaceholder = (node: ChildNode): boolean => isText(node) && node.data.includes(PLACEHOLDER);

/** Turns each U+FFFC that has text before and after it on its line into a `br`. */
export function decodeSoftBreaks(root: ParentNode): void {
  const breaks = new Set<ChildNode>();
  const parents: Element[] = [];
  /** The placeholders since the line's last text. Undefined while the line has no text. */
  let waiting: Text[] | undefined;

  const visit = (node: ChildNode): void => {
    if (isText(node) && node.data === PLACEHOLDER) waiting?.push(node);
    else if (isText(node) && /\S/.test(node.data)) {
      for (const placeholder of waiting ?? []) breaks.add(placeholder);
      waiting = [];
    } else if (isTag(node)) {
      if (!INLINE.has(node.name)) waiting = undefined;
      if (HOLDS_NO_LINES.test(node.name)) return;
      if (node.children.some(holdsPlaceholder)) {
        node.children = node.children.flatMap(isolatePlaceholders);
        parents.push(node);
      }
      node.children.forEach(visit);
      if (!INLINE.has(node.name)) waiting = undefined;
    }
  };
  root.children.forEach(visit);

  for (const parent of parents) {
    const children = parent.children.map((child) => (breaks.has(child) ? element('br') : child));
    setChildren(parent, children);
  }
}
