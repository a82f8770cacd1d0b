// A paragraph of HTML as a text object: one string, where its runs end, and a style for each.
import { type ChildNode, type Element, isTag, isText } from 'domhandler';
import parseColor from 'parse-css-color';
import { styleOf } from '../../page/model/style.ts';
import { isCheckbox, type Tag, tagsOf } from '../../page/model/tags.ts';
import { Property, Type } from '../../section-file/schema.ts';
import { mathRuns } from './math.ts';
import {
  byte,
  bytes,
  type FileObject,
  flag,
  many,
  object,
  one,
  type PropertySet,
  sets,
  short,
  text,
  type Value,
  word,
} from './objects.ts';

const SHAPES: Record<string, number> = { important: 13, question: 15, critical: 17, idea: 21 };
const CHECK_BOX = 3;
const ALIGNMENTS = ['left', 'center', 'right'];

function colorOf(css: string | undefined): Value | undefined {
  const color = css ? parseColor(css) : undefined;
  return color?.type === 'rgb' ? word(Buffer.from(color.values).readUIntLE(0, 3)) : undefined;
}

export const shadingOf = (element: Element) => colorOf(styleOf(element).get('background-color'));

/** What an element adds to the style around it. */
function styleInside(element: Element, around: PropertySet): PropertySet {
  const css = styleOf(element);
  const { name } = element;
  const font = css.get('font-family');
  const points = Number.parseFloat(css.get('font-size') ?? '');
  const decoration = css.get('text-decoration') ?? '';
  const own: PropertySet = {
    [Property.bold]: flag(css.get('font-weight') === 'bold' || name === 'b'),
    [Property.italic]: flag(css.get('font-style') === 'italic' || name === 'i'),
    [Property.underline]: flag(decoration.includes('underline')),
    [Property.strike]: flag(decoration.includes('line-through')),
    [Property.superscript]: flag(name === 'sup'),
    [Property.subscript]: flag(name === 'sub'),
    [Property.isLink]: flag(name === 'a'),
    [Property.isMath]: flag(name === 'math'),
    [Property.font]: font ? text(font) : undefined,
    [Property.fontSize]: points > 0 ? short(Math.round(2 * points)) : undefined,
    [Property.color]: colorOf(css.get('color')),
    [Property.highlight]: shadingOf(element),
  };
  return { ...around, ...Object.fromEntries(Object.entries(own).filter(([, value]) => value)) };
}

export function tagStates(tags: Tag[]): Value | undefined {
  const states = tags.map((tag) => {
    const definition = object(Type.tagDefinition, {
      [Property.tagShape]: short(isCheckbox(tag) ? CHECK_BOX : (SHAPES[tag.name] ?? 0)),
      [Property.tagLabel]: text(tag.name.replaceAll('-', ' ')),
    });
    const isComplete = tag.done || !isCheckbox(tag);
    return { [Property.tagDefinition]: one(definition), [Property.tagStatus]: short(isComplete ? 1 : 0) };
  });
  return sets(states);
}

/** `block` is the `p` or heading that holds the nodes, if one does. */
export function textObject(nodes: ChildNode[], block?: Element, outerTags: Tag[] = []): FileObject {
  const runs: { text: string; style: PropertySet; data?: PropertySet }[] = [];
  const tags = [...outerTags, ...(block ? tagsOf(block) : [])];
  const visit = (node: ChildNode, around: PropertySet): void => {
    if (isText(node)) runs.push({ text: node.data.replace(/[\t\r\n]*\n[\t\r\n]*/g, ' '), style: around });
    if (!isTag(node)) return;
    const style = styleInside(node, around);
    tags.push(...tagsOf(node));
    if (node.name === 'br') runs.push({ text: '\v', style });
    if (node.name === 'a' && node.attribs.href) {
      const hidden = { ...style, [Property.isHidden]: flag(true) };
      runs.push({ text: `\ufddfHYPERLINK "${node.attribs.href}"`, style: hidden });
    }
    if (node.name === 'math') runs.push(...mathRuns(node).map((run) => ({ ...run, style })));
    else for (const child of node.children) visit(child, style);
  };
  for (const node of nodes) visit(node, {});

  let end = 0;
  const ends = Uint32Array.from(runs.slice(0, -1), (run) => {
    end += run.text.length;
    return end;
  });
  const whole = runs.map((run) => run.text).join('');
  const isNarrow = !/[\u0100-\uffff]/.test(whole);
  const paragraphStyle = { ...(block && styleInside(block, {})), [Property.styleName]: text(block?.name ?? 'p') };
  const alignment = ALIGNMENTS.indexOf((block && styleOf(block).get('text-align')) ?? '');
  return object(Type.text, {
    [isNarrow ? Property.narrowText : Property.text]: isNarrow ? bytes(Buffer.from(whole, 'latin1')) : text(whole),
    [Property.runEnds]: bytes(Buffer.from(ends.buffer)),
    [Property.runStyles]: many(runs.map((run) => object(Type.style, run.style))),
    [Property.runData]: sets(runs.map((run) => run.data).filter((data) => data !== undefined)),
    [Property.paragraphStyle]: one(object(Type.style, paragraphStyle)),
    [Property.alignment]: alignment > 0 ? byte(alignment) : undefined,
    [Property.tags]: tagStates(tags),
  });
}
