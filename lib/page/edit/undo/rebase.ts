// A change can shift paragraphs without altering them, as when it splits a list or sorts it. What the user has typed in
// those since is no conflict: it is put into both earlier readings, so that it goes back along with its paragraph.
import { type ChildNode, cloneNode, isTag } from 'domhandler';
import { setTags } from '../../model/tags.ts';
import { element, setChildren } from '../../model/xhtml.ts';
import { pairLines } from '../align.ts';
import { copyOfNodes, elementOf, MAX_DIFFERENCES, type Piece, paragraphsIn, parentOf } from './pieces.ts';

/** Those whose key occurs once. */
function byUniqueKey(paragraphs: Piece[]): Map<string, Piece | undefined> {
  const groups = Map.groupBy(paragraphs, ({ exactKey }) => exactKey);
  return new Map([...groups].map(([key, [only, another]]) => [key, another ? undefined : only]));
}

/** Bare text that takes the place of a paragraph gets that paragraph's element. */
function standInFor(earlier: Piece, typed: Piece): ChildNode[] {
  const nodes = copyOfNodes(typed);
  const paragraph = elementOf(earlier);
  if (!typed.isBare || earlier.isBare || !paragraph) return nodes;
  const wrapper = element('p', cloneNode(paragraph).attribs, nodes);
  setTags(wrapper, []);
  return [wrapper];
}

function retype(earlier: Piece, typed: Piece): void {
  const parent = parentOf(earlier);
  const [first] = earlier.nodes;
  if (!parent || !first) return;
  const nodes = standInFor(earlier, typed);
  // The id shows which elements the change left alone.
  const id = earlier.isBare ? undefined : elementOf(earlier)?.attribs.id;
  const [standIn] = nodes.filter(isTag);
  if (id && standIn) standIn.attribs.id = id;
  if (earlier.taggedItem) setTags(earlier.taggedItem, []);
  setChildren(parent, parent.children.toSpliced(parent.children.indexOf(first), earlier.nodes.length, ...nodes));
}

/** Changes the pages that `before` and `after` were read from. */
export function rebase(before: Piece[], after: Piece[], now: Piece[]): void {
  const [written = [], present = []] = [after, now].map((pieces) => pieces.flatMap(paragraphsIn));
  const inBefore = byUniqueKey(before.flatMap(paragraphsIn));
  const inAfter = byUniqueKey(written);
  const [writtenKeys = [], presentKeys = []] = [written, present].map((pieces) => pieces.map(({ key }) => key));
  const knownKeys = new Set(writtenKeys);
  const lastingKeys = new Set(presentKeys);
  for (const [index, at] of pairLines(presentKeys, writtenKeys, MAX_DIFFERENCES)) {
    const { key = '', exactKey = '' } = written[index] ?? {};
    const [earlier, later, typed] = [inBefore.get(exactKey), inAfter.get(exactKey), present[at]];
    const wasOnlyMoved = lastingKeys.has(key) || knownKeys.has(typed?.key ?? '');
    if (!earlier || !later || !typed || wasOnlyMoved) continue;
    retype(earlier, typed);
    retype(later, typed);
  }
}
