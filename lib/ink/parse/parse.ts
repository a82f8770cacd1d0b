import { digest } from '../../platform/hash.ts';
import { type Box, union } from './box.ts';
import { type Context, DEFAULT_CONTEXT, Definitions } from './definitions.ts';
import { type Stroke, toStroke } from './stroke.ts';
import { TraceReader } from './trace.ts';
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

/** Reads InkML. Damage never throws: what is readable is kept, and `damage` says what was not. */
export function parseInk(inkml: string): Ink {
  const strokes: Stroke[] = [];
  const problems = new Set<string>();
  const report = (problem: string) => void problems.add(problem);
  const definitions = new Definitions(report);
  const reader = new TraceReader();

  function readTraces(element: Element, outer: Context): void {
    if (element.attributes.type === 'penUp') return;
    const { format, brush } = definitions.referredBy(element, outer);
    for (const text of element.texts) {
      const points = reader.read(text, format);
      if (points.length > 0) strokes.push(toStroke(points, brush));
    }
  }

  function readGroup(group: Element, outer: Context, showsDefinitions: boolean): void {
    let context = definitions.referredBy(group, outer);
    for (const child of group.children) {
      if (child.name === 'trace') readTraces(child, context);
      if (child.name === 'ink') readRoot(child);
      else if (group.name !== 'definitions' && SETTINGS.has(child.name))
        context = definitions.definedBy(child, context);
      else if (child.name === 'definitions' ? showsDefinitions : !child.name.startsWith('annotation')) {
        readGroup(child, context, showsDefinitions);
      }
    }
  }

  function readRoot(root: Element): void {
    definitions.add(root);
    // Traces among the definitions appear only through a view of them.
    readGroup(root, DEFAULT_CONTEXT, findAll([root], 'traceView').length > 0);
  }

  const roots = findAll(readXml(inkml, report), 'ink');
  for (const root of roots) readRoot(root);
  if (roots.length === 0 && problems.size === 0 && inkml.trim()) report('it is not InkML: there is no ink element');
  if (reader.broken > 0)
    report(`${reader.broken} ${reader.broken === 1 ? 'stroke has' : 'strokes have'} unreadable points`);
  return {
    strokes,
    bounds: strokes.length > 0 ? union(strokes.map(({ box }) => box)) : undefined,
    damage: [...problems].join('; ') || undefined,
  };
}

/** Names the strokes' geometry, whatever their ids, colours and order. Transcripts are stored under it. */
export function inkId({ strokes }: Ink): string {
  const hashes = new BigUint64Array(strokes.length);
  const halves = new Int32Array(hashes.buffer);
  strokes.forEach(({ points }, index) => {
    let low = 1;
    let high = 1;
    for (let at = 0; at < points.length; at++) {
      if (at % 3 === 2) continue;
      const value = Math.round((points[at] as number) * 64);
      low = Math.imul(low ^ (low >>> 15) ^ value, 0x85ebca6b);
      high = Math.imul(high ^ (high >>> 13) ^ value, 0xc2b2ae35);
    }
    halves[2 * index] = low;
    halves[2 * index + 1] = high;
  });
  return digest(new Uint8Array(hashes.sort().buffer));
}
