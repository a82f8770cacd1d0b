import { type ChildNode, cloneNode, type Element, Text } from 'domhandler';
import { appendChild } from 'domutils';
import { styleOf, styleText } from '../model/style.ts';
import { element } from '../model/xhtml.ts';
import type { Run } from '../read/blocks.ts';
import { FORMAT_OF_ELEMENT, FORMAT_STYLES, Format, formatsInside } from '../read/formats.ts';

const formatsOf = (wrappers: readonly Element[], around: number): number =>
  wrappers.reduce((formats, wrapper) => formatsInside(wrapper, formats), around);

/** The declarations that turn the formats `from` into the formats `to`. */
export function formatStyle(from: number, to: number): Map<string, string> {
  const style = new Map<string, string>();
  for (const { format, property, off } of FORMAT_STYLES) {
    if (!((from ^ to) & format)) continue;
    const on = FORMAT_STYLES.filter((other) => other.property === property && to & other.format);
    style.set(property, on.map((other) => other.on).join(' ') || off);
  }
  return style;
}

export const styled = (style: ReadonlyMap<string, string>): Record<string, string> =>
  style.size > 0 ? { style: styleText(style) } : {};

function without(formats: number, wrapper: Element): Element {
  const style = styleOf(wrapper);
  for (const { format, property } of FORMAT_STYLES) if (formats & format) style.delete(property);
  if (formats & (Format.sub | Format.sup)) style.delete('vertical-align');
  const { style: _, ...attribs } = wrapper.attribs;
  return element(formats & (FORMAT_OF_ELEMENT.get(wrapper.name) ?? 0) ? 'span' : wrapper.name, {
    ...attribs,
    ...styled(style),
  });
}

/** The run's wrappers, changed no more than it takes to give it its formats and link inside a paragraph with `around`. */
function wrappersFor({ wrappers: own, formats, href, atom }: Run, around: number): readonly Element[] {
  let wrappers = own;
  if (wrappers.findLast((wrapper) => wrapper.name === 'a')?.attribs.href?.trim() !== href) {
    wrappers = [...(href ? [element('a', { href })] : []), ...wrappers.filter((wrapper) => wrapper.name !== 'a')];
  }
  if (atom || formatsOf(wrappers, around) === formats) return wrappers;
  const unwanted = formatsOf(wrappers, around) & ~formats;
  if (unwanted) wrappers = wrappers.map((wrapper) => without(unwanted, wrapper));
  const present = formatsOf(wrappers, around);
  const style = formatStyle(present, formats);
  const scripts = (['sub', 'sup'] as const).filter((name) => formats & ~present & Format[name]);
  return [...wrappers, element('span', styled(style)), ...scripts.map((name) => element(name))];
}

export const isPointless = (wrapper: Element): boolean =>
  wrapper.name === 'span' && Object.keys(wrapper.attribs).length === 0;
const isSame = (a: Element, b: Element | undefined): boolean =>
  a.name === b?.name && JSON.stringify(a.attribs) === JSON.stringify(b.attribs);

/** OneNote collapses white space, so the indentation and alignment of code need no-break spaces. */
function keepingSpaces(code: string, atLineStart: boolean): string {
  const spaces = atLineStart ? /^ +| {2,}/g : / {2,}/g;
  return code.replaceAll('\t', '    ').replace(spaces, (run) => '\u00a0'.repeat(run.length));
}

/** The nodes that show `runs` in a paragraph whose own formats are `around`. */
export function nodesOfRuns(runs: Run[], around: number): ChildNode[] {
  const root = element('p');
  const open: Element[] = [];
  let atLineStart = true;
  for (const run of runs) {
    if (!run.text && !run.atom) continue;
    const wrappers = wrappersFor(run, around).filter((wrapper) => !isPointless(wrapper));
    const differing = wrappers.findIndex((wrapper, depth) => !isSame(wrapper, open[depth]));
    open.length = differing < 0 ? wrappers.length : differing;
    for (const wrapper of wrappers.slice(open.length)) {
      const copy = element(wrapper.name, { ...wrapper.attribs });
      appendChild(open.at(-1) ?? root, copy);
      open.push(copy);
    }
    const text: string = run.formats & Format.code ? keepingSpaces(run.text, atLineStart) : run.text;
    atLineStart = text === '\n';
    const textNode = atLineStart ? element('br') : new Text(text);
    appendChild(open.at(-1) ?? root, run.atom ? cloneNode(run.atom.node, true) : textNode);
  }
  return root.children;
}
