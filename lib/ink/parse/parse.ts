// Reads InkML into strokes.
//
// - A trace is the text of one stroke's numbers. `xml.ts` finds the traces, and `trace.ts` reads the numbers.
// - A context (`definitions.ts`) says which number is which channel, in what unit, and which brush draws it.
// - A stroke (`stroke.ts`) is the result: points in px from the page's top left corner.
import { counted } from '../../platform/text.ts';
import { type Box, union } from './box.ts';
import { type Context, DEFAULT_CONTEXT, Definitions, namesUnitOfLength, type Trace } from './definitions.ts';
import { POINT_SIZE, type Stroke, StrokeMaker } from './stroke.ts';
import { TraceReader } from './trace.ts';
import { atWritingSize } from './unitless.ts';
import { type Element, findAll, readXml } from './xml.ts';

export type { Box } from './box.ts';
export type { Stroke } from './stroke.ts';

export interface Ink {
  strokes: Stroke[];
  bounds: Box | undefined;
  /** What could not be read, as a clause. It never quotes the ink. */
  damage: string | undefined;
}

const SETTINGS = new Set(['context', 'inkSource', 'traceFormat', 'brush']);

type Report = (damage: string) => void;

/** The traces that are drawn, in order, each with the context in force where it stands. */
function tracesIn(roots: Element[], report: Report): Trace[] {
  const traces: Trace[] = [];
  const definitions = new Definitions(report);

  function addTraces(element: Element, outer: Context): void {
    if (element.attributes.type === 'penUp') return;
    const context = definitions.referredBy(element, outer);
    for (const text of element.texts) traces.push({ text, context });
  }

  function readGroup(group: Element, outer: Context, showsDefinitions: boolean): void {
    let context = definitions.referredBy(group, outer);
    for (const child of group.children) {
      const { name } = child;
      const isSetting = SETTINGS.has(name) && group.name !== 'definitions';
      const isShown = name === 'definitions' ? showsDefinitions : !name.startsWith('annotation');
      if (name === 'trace') addTraces(child, context);
      if (name === 'ink') readRoot(child);
      else if (isSetting) context = definitions.definedBy(child, context);
      else if (isShown) readGroup(child, context, showsDefinitions);
    }
  }

  function readRoot(root: Element): void {
    definitions.add(root);
    // Traces among the definitions appear only through a view of them.
    readGroup(root, DEFAULT_CONTEXT, findAll([root], 'traceView').length > 0);
  }

  for (const root of roots) readRoot(root);
  return traces;
}

function toStrokes(traces: Trace[], report: Report): Stroke[] {
  const reader = new TraceReader();
  const maker = new StrokeMaker();
  const strokes: Stroke[] = [];
  let broken = 0;
  traces.forEach(({ text, context }) => {
    const values = reader.read(text, context.format);
    const stroke = maker.make(values, context);
    const pointCount = stroke.points.length / POINT_SIZE;
    if (values.isBroken || pointCount < values.length / values.channels) broken++;
    if (pointCount > 0) strokes.push(stroke);
  });
  if (broken > 0) report(`there are unreadable points in ${counted(broken, 'stroke')}`);
  return strokes;
}

/** Reads InkML. Damage never throws: what is readable is kept, and `damage` says what was not. */
export function parseInk(inkml: string): Ink {
  const problems = new Set<string>();
  const report = (problem: string) => void problems.add(problem);
  const roots = findAll(readXml(inkml, report), 'ink');
  if (roots.length === 0 && problems.size === 0 && inkml.trim()) report('it is not InkML: there is no ink element');
  const traces = tracesIn(roots, report);
  const strokes = toStrokes(namesUnitOfLength(roots) ? traces : atWritingSize(traces), report);
  return {
    strokes,
    bounds: strokes.length > 0 ? union(strokes.map(({ box }) => box)) : undefined,
    damage: [...problems].join('; ') || undefined,
  };
}
