// Strokes as the InkML that Graph sends: absolute points in himetric, with the page's origin.
import { Property } from '../schema.ts';
import type { Properties, SpaceObject } from '../store/properties.ts';
import { colorOf } from './markup.ts';

const HIMETRIC_PER_PX = 2540 / 96;
const MAX_PRESSURE = 32767;
const CHANNEL_SIZE = 32;
/** The first four bytes of each channel's GUID. */
const Channel = { x: 0x598a6a8f, y: 0xb53f9f75, pressure: 0x7307502d };
const MASK_PEN = 9;
const RECTANGLE_TIP = 1;
const USUAL_NIB = 35;

/** Strokes, and how their points map onto the page. The offsets are in px. */
export interface PlacedInk {
  strokes: SpaceObject[];
  left: number;
  top: number;
  scaleX: number;
  scaleY: number;
}

interface Pen {
  brush: string;
  channels: number;
  /** Positions among the channels. A pen with no pressure has -1. */
  x: number;
  y: number;
  pressure: number;
  pressureScale: number;
}

function brushProperties(pen: Properties | undefined): string {
  const width = pen?.float(Property.nibWidth) ?? USUAL_NIB;
  const height = pen?.float(Property.nibHeight) ?? width;
  const transparency = Math.min(pen?.integer(Property.transparency) ?? 0, 254) / 255;
  const property = (name: string, value: string | number | boolean, units = '') =>
    `<inkml:brushProperty name="${name}" value="${value}"${units && ` units="${units}"`} />`;
  return [
    property('width', Number(width.toFixed(3)), 'himetric'),
    property('height', Number(height.toFixed(3)), 'himetric'),
    property('color', colorOf(pen?.integer(Property.penColor))?.toUpperCase() ?? '#000000'),
    property('transparency', Number(transparency.toFixed(3))),
    property('tip', pen?.integer(Property.penTip) === RECTANGLE_TIP ? 'rectangle' : 'ellipse'),
    property('rasterOp', pen?.integer(Property.rasterOperation) === MASK_PEN ? 'maskPen' : 'copyPen'),
    property('ignorePressure', pen?.flag(Property.ignorePressure) ?? false),
  ].join('');
}

function readPen(pen: Properties | undefined): Pen {
  const table = pen?.bytes(Property.channels) ?? Buffer.alloc(0);
  const length = Math.floor(table.length / CHANNEL_SIZE);
  const channels = Array.from({ length }, (_, index) => table.readUInt32LE(index * CHANNEL_SIZE));
  const pressure = channels.indexOf(Channel.pressure);
  const fullPressure = pressure < 0 ? 0 : table.readInt32LE(pressure * CHANNEL_SIZE + 20);
  return {
    brush: brushProperties(pen),
    channels: Math.max(2, length),
    x: Math.max(0, channels.indexOf(Channel.x)),
    y: channels.includes(Channel.y) ? channels.indexOf(Channel.y) : 1,
    pressure,
    pressureScale: fullPressure > 0 ? MAX_PRESSURE / fullPressure : 1,
  };
}

/** Base-128 integers with the sign in the lowest bit. The first is how many follow. */
function decode(bytes: Buffer): number[] {
  const values: number[] = [];
  let value = 0;
  let weight = 1;
  for (const byte of bytes) {
    value += (byte & 0x7f) * weight;
    weight *= 128;
    if (byte & 0x80) continue;
    values.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = 0;
    weight = 1;
  }
  return values.slice(1, 1 + Math.abs(values[0] ?? 0));
}

/** All of one channel comes before the next, and each value is a difference from the one before it. */
function tracePoints(values: number[], pen: Pen, place: PlacedInk): string {
  const count = Math.floor(values.length / pen.channels);
  const left = place.left * HIMETRIC_PER_PX;
  const top = place.top * HIMETRIC_PER_PX;
  const points: string[] = [];
  let [x, y, pressure] = [0, 0, 0];
  for (let index = 0; index < count; index++) {
    x += values[pen.x * count + index] as number;
    y += values[pen.y * count + index] as number;
    const position = `${Math.round(left + x * place.scaleX)} ${Math.round(top + y * place.scaleY)}`;
    if (pen.pressure < 0) points.push(position);
    else {
      pressure += values[pen.pressure * count + index] as number;
      points.push(`${position} ${Math.round(pressure * pen.pressureScale)}`);
    }
  }
  return points.join(', ');
}

function context(id: string, channels: string[]): string {
  const declared = channels.map((name) => {
    const units = name === 'F' ? 'dev' : 'himetric';
    return `<inkml:channel name="${name}" type="integer" max="${MAX_PRESSURE}" units="${units}" />`;
  });
  const format = `<inkml:traceFormat>${declared.join('')}</inkml:traceFormat>`;
  return `<inkml:context xml:id="${id}"><inkml:inkSource xml:id="${id}Source">${format}</inkml:inkSource></inkml:context>`;
}

export function toInkml(ink: PlacedInk[]): string | undefined {
  const pens = new Map<SpaceObject | undefined, Pen>();
  const brushIds = new Map<string, number>();
  const traces: string[] = [];
  for (const place of ink) {
    for (const { properties } of place.strokes) {
      const penObject = properties.object(Property.pen);
      const pen = pens.get(penObject) ?? readPen(penObject?.properties);
      pens.set(penObject, pen);
      const points = tracePoints(decode(properties.bytes(Property.points) ?? Buffer.alloc(0)), pen, place);
      if (!points) continue;
      if (!brushIds.has(pen.brush)) brushIds.set(pen.brush, brushIds.size);
      const references = `contextRef="#${pen.pressure < 0 ? 'plain' : 'pressed'}" brushRef="#b${brushIds.get(pen.brush)}"`;
      traces.push(`<inkml:trace ${references}>${points}</inkml:trace>`);
    }
  }
  if (traces.length === 0) return undefined;
  return [
    '<inkml:ink xmlns:inkml="http://www.w3.org/2003/InkML">',
    '<inkml:definitions>',
    context('plain', ['X', 'Y']),
    context('pressed', ['X', 'Y', 'F']),
    ...Array.from(brushIds, ([brush, id]) => `<inkml:brush xml:id="b${id}">${brush}</inkml:brush>`),
    '</inkml:definitions>',
    `<inkml:traceGroup>\n${traces.join('\n')}\n</inkml:traceGroup>`,
    '</inkml:ink>',
  ].join('\n');
}
