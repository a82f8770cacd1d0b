import { globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { getSystemErrorMessage } from 'node:util';
import { parseInk } from '../../lib/ink/parse/parse.ts';
import { renderTile } from '../../lib/ink/render/render.ts';
import { planTiles } from '../../lib/ink/tiling/tiles.ts';

function reason(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if ('code' in error && error.code === 'EISDIR') return 'it is a folder, not an InkML file';
  return 'errno' in error && typeof error.errno === 'number' ? getSystemErrorMessage(error.errno) : error.message;
}

/** The file's own name, or `NAME_2`, `NAME_3`, … when that is taken. Case is ignored, as some file systems do. */
function claimName(file: string, taken: Set<string>): string {
  const base = parse(file).name;
  let name = base;
  for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${base}_${copy}`;
  taken.add(name.toLowerCase());
  return name;
}

function explaining(failure: string, step: () => void): void {
  try {
    step();
  } catch (error) {
    throw new Error(`${failure}: ${reason(error)}`);
  }
}

/** XML is UTF-8 or UTF-16, and in UTF-16 its first `<` has a zero byte beside it. */
function readXml(file: string): string {
  const bytes = readFileSync(file);
  const zeroAt = bytes.subarray(0, 4).indexOf(0);
  const utf16 = zeroAt % 2 === 0 ? 'utf-16be' : 'utf-16le';
  return new TextDecoder(zeroAt < 0 ? 'utf-8' : utf16).decode(bytes);
}

function renderFile(file: string, prefix: string): void {
  const ink = parseInk(readXml(file));
  const tiles = planTiles(ink);
  for (const [index, tile] of tiles.entries()) {
    const path = `${prefix}-${index + 1}.png`;
    const png = renderTile(ink, tile);
    explaining(`cannot write ${path}`, () => writeFileSync(path, png));
    console.log(path);
  }
  const drawn = tiles.length > 0 ? 'What could be read was drawn.' : 'Nothing could be drawn.';
  if (ink.damage) throw new Error(`the ink is damaged (${ink.damage}). ${drawn}`);
  if (tiles.length === 0) throw new Error('there is no ink in it');
}

/** Windows' shells leave `*.inkml` to the program. No file there has a star in its name. */
function expanded(file: string): string[] {
  const matches = process.platform === 'win32' && /[*?]/.test(file) ? globSync(file).sort() : [];
  return matches.length > 0 ? matches : [file];
}

export function render(files: string[], { out }: { out: string }): void {
  explaining(`cannot create the folder ${out}`, () => mkdirSync(out, { recursive: true }));
  const names = new Set<string>();
  const problems: string[] = [];
  for (const file of files.flatMap(expanded)) {
    try {
      renderFile(file, join(out, claimName(file, names)));
    } catch (error) {
      problems.push(`${file}: ${reason(error)}`);
    }
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
}
