import { type ChildNode, isTag, isText } from 'domhandler';
import { Property } from '../../section-file/schema.ts';
import { type PropertySet, word } from './objects.ts';

const PLAIN = 0x90000000;
const KINDS: Record<string, number> = { mfrac: 16, msqrt: 25, mroot: 25, msub: 29, msubsup: 30, msup: 31 };

/** MathML as runs of text, in which special characters open, part and close each structure. */
export function mathRuns(node: ChildNode): { text: string; data: PropertySet }[] {
  const run = (text: string, kind = PLAIN) => ({ text, data: { [Property.mathKind]: word(kind) } });
  if (!isTag(node)) return isText(node) && node.data.trim() ? [run(node.data)] : [];
  const kind = KINDS[node.name];
  if (!kind) return node.children.flatMap(mathRuns);
  let parts = node.children.filter(isTag).map(mathRuns);
  // A root's degree comes first.
  if (node.name === 'msqrt') parts = [[], parts.flat()];
  if (node.name === 'mroot') parts.reverse();
  const inside = parts.flatMap((part, index) => (index > 0 ? [run('\ufdee', kind), ...part] : part));
  return [run('\ufdd0', kind), ...inside, run('\ufdef', kind)];
}
