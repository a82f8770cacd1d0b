// A PDF has no superscript format. An exponent is only smaller text, set a little off the line of the text before it.
import { respell } from '../respell.ts';
import { INVISIBLE, type PdfDocument } from './document.ts';

/** A size, as a share of the line's. Anything smaller is the text beside a drop capital. */
const SHRINK = { least: 0.5, most: 0.85 };
/** A distance from the baseline, in ems. */
const SHIFT = { least: 0.06, most: 0.65 };
/** The gap before an exponent, in ems. A subscript may go back under a superscript, and a wider gap starts a new word. */
const GAP = { least: -2, most: 0.2 };
const SPACE = 0x20;
/** PDFium often takes the way back to the baseline for a new line. It captures a letter that then needs a space. */
const FALSE_LINE_END = /^\r\n(?=([^\s.,;:)\]])?)/;

/** Characters that are set in one go. `start` and `end` count PDFium's characters. */
interface Run {
  object: number;
  start: number;
  end: number;
}

/** Where a run's baseline starts, and one em along it, in the page's coordinates. */
interface Baseline {
  x: number;
  y: number;
  emX: number;
  emY: number;
}

interface Exponent {
  start: number;
  end: number;
  rise: number;
  /** The line goes on after it. */
  isMidLine?: boolean;
}

/** Leaves out the spaces and line ends that PDFium makes up, which belong to no object. */
function runsOf({ api }: PdfDocument, textPage: number): Run[] {
  const runs: Run[] = [];
  // The usual wrapper costs more than the call, and this is made for every character.
  const objectAt: typeof api.FPDFText_GetTextObject = Reflect.get(api.pdfium, '_FPDFText_GetTextObject');
  const count = api.FPDFText_CountChars(textPage);
  for (let index = 0; index < count; index++) {
    const object = objectAt(textPage, index);
    const last = runs.at(-1);
    if (last?.object === object) last.end = index + 1;
    else if (object) runs.push({ object, start: index, end: index + 1 });
  }
  return runs;
}

function baselineOf(pdf: PdfDocument, textPage: number, { start }: Run): Baseline {
  const [emX = 0, emY = 0, , , x = 0, y = 0] = pdf.characterMatrix(textPage, start);
  return { x, y, emX, emY };
}

/** How far a run stands above the line, in ems. */
const shiftFrom = (line: Baseline, run: Baseline): number =>
  ((run.y - line.y) * line.emX - (run.x - line.x) * line.emY) / (line.emX ** 2 + line.emY ** 2);

/** 1 for a superscript of the line, -1 for a subscript, and 0 for any other text. */
function riseFrom(line: Baseline, run: Baseline): number {
  const shrink = Math.hypot(run.emX, run.emY) / Math.hypot(line.emX, line.emY);
  const shift = shiftFrom(line, run);
  const isSmaller = shrink >= SHRINK.least && shrink <= SHRINK.most;
  const isShifted = Math.abs(shift) >= SHIFT.least && Math.abs(shift) <= SHIFT.most;
  return isSmaller && isShifted ? Math.sign(shift) : 0;
}

/** Whether the run follows straight on from the character at `index`. */
function follows(pdf: PdfDocument, textPage: number, index: number, line: Baseline, run: Baseline): boolean {
  if (pdf.api.FPDFText_GetUnicode(textPage, index) <= SPACE) return false;
  const box = pdf.readBytes(16, (address) => pdf.api.FPDFText_GetLooseCharBox(textPage, index, address));
  const [left = 0, top = 0, right = 0, bottom = 0] = [0, 4, 8, 12].map((at) => box.readFloatLE(at));
  const along = (x: number, y: number) => (x * line.emX + y * line.emY) / (line.emX ** 2 + line.emY ** 2);
  const gap = along(run.x, run.y) - Math.max(along(left, top), along(right, bottom));
  return gap >= GAP.least && gap <= GAP.most;
}

function findExponents(pdf: PdfDocument, textPage: number): Exponent[] {
  const exponents: Exponent[] = [];
  let line: Baseline | undefined;
  let previousEnd = 0;
  for (const run of runsOf(pdf, textPage)) {
    const baseline = baselineOf(pdf, textPage, run);
    const rise = line ? riseFrom(line, baseline) : 0;
    const isAttached = line && rise !== 0 && follows(pdf, textPage, previousEnd - 1, line, baseline);
    const open = exponents.at(-1)?.end === previousEnd ? exponents.at(-1) : undefined;
    // The recognised text of a scan has sizes and places that are only roughly right.
    if (isAttached && pdf.api.FPDFTextObj_GetTextRenderMode(run.object) !== INVISIBLE) {
      if (open?.rise === rise) open.end = run.end;
      else exponents.push({ start: previousEnd, end: run.end, rise });
    } else {
      if (open && line) open.isMidLine = Math.abs(shiftFrom(line, baseline)) < SHIFT.least;
      line = baseline;
    }
    previousEnd = run.end;
  }
  return exponents;
}

/** Respells 103 as 10³ where the page shows that. `text` is the whole text of `textPage`. */
export function withExponents(pdf: PdfDocument, textPage: number, text: string): string {
  const after = (index: number) => pdf.api.FPDFText_GetTextIndexFromCharIndex(textPage, index - 1) + 1;
  let result = '';
  let copied = 0;
  for (const exponent of findExponents(pdf, textPage)) {
    const [start, end] = [after(exponent.start), after(exponent.end)];
    if (start < copied || end <= start) continue;
    // PDFium may have taken the shift for a space or a new line.
    const characters = text.slice(start, end).trimStart().replaceAll('\r\n', '');
    result += text.slice(copied, start) + respell(characters, exponent);
    const lineEnd = exponent.isMidLine ? FALSE_LINE_END.exec(text.slice(end, end + 3)) : null;
    if (lineEnd?.[1]) result += ' ';
    copied = end + (lineEnd?.[0].length ?? 0);
  }
  return result + text.slice(copied);
}
