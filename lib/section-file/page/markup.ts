import { escapeXml } from '../../page/model/xhtml.ts';
import { PX_PER_HALF_INCH } from '../schema.ts';
import type { Properties } from '../store/properties.ts';

/** An entry that is undefined, false or empty is left out. */
export type Entries = Record<string, string | number | false | undefined>;

const isSet = (value: Entries[string]): value is string | number => value === 0 || Boolean(value);

export function attributes(entries: Entries): string {
  let html = '';
  for (const name in entries) {
    const value = entries[name];
    if (!isSet(value)) continue;
    const escaped = escapeXml(String(value)).replaceAll('"', '&quot;').replaceAll('\n', '&#10;');
    html += ` ${name}="${escaped}"`;
  }
  return html;
}

export function css(entries: Entries): string {
  const declarations = Object.entries(entries).filter(([, value]) => isSet(value));
  return declarations.map(([name, value]) => `${name}:${value}`).join(';');
}

/** A COLORREF has red in its low byte. Anything in its high byte means "automatic". */
export function colorOf(value: number | undefined): string | undefined {
  if (value === undefined || value > 0xffffff) return undefined;
  return `#${Buffer.from([value, value >> 8, value >> 16]).toString('hex')}`;
}

/** Two kilometres. Only a damaged file has a larger length. */
const MAX_PX = 8_000_000;

/** A length property, in px. */
export function lengthOf(properties: Properties, property: number): number | undefined {
  const px = (properties.float(property) ?? Number.NaN) * PX_PER_HALF_INCH;
  return Math.abs(px) < MAX_PX ? px : undefined;
}

export const px = (length: number | undefined): string | undefined =>
  length === undefined ? undefined : `${Math.round(length)}px`;

/** What Graph leaves where it could not translate something. Readers of the page are told of it. */
export const DROPPED = '<!-- Processing ParagraphNode failed -->';
