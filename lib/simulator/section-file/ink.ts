import { parseInk, type Stroke } from '../../ink/parse/parse.ts';
import type { RecognisedWords } from '../../page/model/source.ts';
import { Property, Type } from '../../section-file/schema.ts';
import {
  byte,
  bytes,
  type FileObject,
  flag,
  float,
  float32,
  guidBytes,
  many,
  object,
  one,
  uint,
  word,
} from './objects.ts';

const HIMETRIC_PER_PX = 2540 / 96;
const FULL_PRESSURE = 32767;
const CENTIMETRES = 2;

const positionChannel = (guid: string) =>
  Buffer.concat([guidBytes(guid), uint(2 ** 31), uint(2 ** 31 - 1), uint(CENTIMETRES), float32(1000)]);
const CHANNELS = [
  positionChannel('598a6a8f-52c0-4ba0-93af-af357411a561'),
  positionChannel('b53f9f75-04e0-4498-a7ee-c30dbb5a9011'),
  Buffer.concat([guidBytes('7307502d-f9f4-4e18-b3f2-2ce1b1a3610c'), uint(0), uint(FULL_PRESSURE), uint(0, 8)]),
];

/** `#rrggbb` with red in the low byte. */
const colorValue = (color: string) => word(Buffer.from(color.slice(1), 'hex').readUIntLE(0, 3));

function penOf({ brush, pressed }: Stroke): FileObject {
  return object(Type.pen, {
    [Property.channels]: bytes(Buffer.concat(CHANNELS.slice(0, pressed ? 3 : 2))),
    [Property.nibWidth]: float(brush.width * HIMETRIC_PER_PX),
    [Property.nibHeight]: float(brush.height * HIMETRIC_PER_PX),
    [Property.penColor]: brush.color === '#000000' ? undefined : colorValue(brush.color),
    [Property.transparency]: byte(Math.round((1 - brush.opacity) * 255)),
    [Property.penTip]: byte(brush.rectangular ? 1 : 0),
    [Property.rasterOperation]: brush.highlighter ? byte(9) : undefined,
    [Property.ignorePressure]: flag(brush.ignorePressure),
  });
}

/** A count, then each channel in turn as differences, in base 128 with the sign in the lowest bit. */
function encodePoints({ points, pressed }: Stroke): Buffer {
  const scales = pressed ? [HIMETRIC_PER_PX, HIMETRIC_PER_PX, FULL_PRESSURE] : [HIMETRIC_PER_PX, HIMETRIC_PER_PX];
  const encoded: number[] = [];
  const write = (value: number) => {
    let rest = 2 * Math.abs(value) + (value < 0 ? 1 : 0);
    for (; rest >= 128; rest >>>= 7) encoded.push((rest & 127) | 128);
    encoded.push(rest);
  };
  write((points.length / 3) * scales.length);
  for (const [channel, scale] of scales.entries()) {
    let previous = 0;
    for (let at = channel; at < points.length; at += 3) {
      const value = Math.round((points[at] as number) * scale);
      write(value - previous);
      previous = value;
    }
  }
  return Buffer.from(encoded);
}

/** One container for each stroke, as OneNote for Windows writes them. */
export function inkContainers(inkml: string): FileObject[] {
  const pens = new Map<string, FileObject>();
  return parseInk(inkml).strokes.map((stroke) => {
    const penKey = JSON.stringify([stroke.brush, stroke.pressed]);
    const pen = pens.get(penKey) ?? penOf(stroke);
    pens.set(penKey, pen);
    const stored = object(Type.stroke, { [Property.pen]: one(pen), [Property.points]: bytes(encodePoints(stroke)) });
    const data = object(Type.inkData, { [Property.strokes]: many([stored]) });
    return object(Type.inkContainer, { [Property.inkData]: one(data) });
  });
}

export function recognitionTree(lines: RecognisedWords): FileObject {
  const holding = (type: number, parts: FileObject[]) => object(type, { [Property.recognisedParts]: many(parts) });
  const wordOf = (candidates: string[]) =>
    object(Type.recognisedWord, {
      [Property.candidates]: bytes(Buffer.from(`${candidates.join('\0')}\0`, 'utf16le')),
    });
  const blocks = lines.map((line) => holding(Type.recognisedBlock, [holding(Type.recognisedLine, line.map(wordOf))]));
  return holding(Type.recognition, blocks);
}
