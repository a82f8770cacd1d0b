import { type ChildNode, type Element, isTag, isText, Text } from 'domhandler';
import { textContent } from 'domutils';
import { MathMLToLaTeX } from 'mathml-to-latex';
import { element, toXhtml } from '../model/xhtml.ts';

const ROWS = new Set(['math', 'mrow', 'msqrt', 'mtd', 'mstyle']);

export const localName = (node: Element): string => node.name.slice(node.name.indexOf(':') + 1);

/** OneNote types variables in Unicode's mathematical italics. */
const plainLetters = (text: string): string =>
  text.replace(/[\u{1d400}-\u{1d7ff}\u210e]/gu, (letter) => letter.normalize('NFKC'));

const isLetters = (node: ChildNode | undefined): node is Element =>
  node !== undefined && isTag(node) && node.name === 'mi' && /^[a-z]{1,40}$/i.test(textContent(node));

/** Graph writes one `mi` a letter, which would spell `sin` as three variables. */
function withWholeWords(source: Element): Element {
  const name = localName(source);
  const children: ChildNode[] = [];
  for (const child of source.children) {
    if (isText(child) && (child.data.trim() || /^m(text|i|o)$/.test(name)))
      children.push(new Text(plainLetters(child.data)));
    if (!isTag(child)) continue;
    const next = withWholeWords(child);
    const last = children.at(-1);
    if (ROWS.has(name) && isLetters(last) && isLetters(next)) last.children.push(...next.children);
    else children.push(next);
  }
  const attribs = Object.entries(source.attribs).filter(([key]) => /^(?!xmlns)[a-z]+$/.test(key));
  return element(name, Object.fromEntries(attribs), children);
}

export function readMath(math: Element): { latex: string; text: string } {
  const tidy = withWholeWords(math);
  const text = textContent(tidy).replace(/\s+/g, ' ').trim();
  try {
    return { latex: MathMLToLaTeX.convert(toXhtml([tidy])).replace(/\s+/g, ' ') || text, text };
  } catch {
    // The converter rejects a fraction or script with a part missing; its symbols are still worth showing.
    return { latex: text, text };
  }
}
