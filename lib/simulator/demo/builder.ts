import type { Account } from '../account.ts';
import { DAY } from '../clock.ts';
import { type PenStroke, toInkml } from '../handwriting.ts';
import { escapeHtml, NEXT_BLOCK, NO_MARGINS } from '../html/output.ts';
import type { Section } from '../model.ts';

/** Makes a property on first use, so that the demo starts without drawing anything. */
function defer<T extends object, K extends keyof T>(object: T, key: K, make: () => T[K]): void {
  const set = (value: T[K]) => Object.defineProperty(object, key, { value, writable: true })[key];
  Object.defineProperty(object, key, { get: () => set(make()), set, enumerable: true, configurable: true });
}

/** Adds pages dated in days before today, local time. Any two builds on the same day are identical. */
export class Builder {
  readonly account: Account;
  readonly #midnight: number;

  constructor(account: Account) {
    this.account = account;
    this.#midnight = new Date(account.clock.now()).setHours(0, 0, 0, 0);
  }

  /** Mid-afternoon on that day; today has only its start for certain behind it. */
  time(daysAgo: number): number {
    return daysAgo === 0 ? this.#midnight : Math.round(this.#midnight - (daysAgo - 0.625) * DAY);
  }

  date(daysAgo: number): string {
    const day = new Date(this.time(daysAgo));
    return [day.getFullYear(), day.getMonth() + 1, day.getDate()].map((n) => String(n).padStart(2, '0')).join('-');
  }

  page(section: Section, title: string, daysAgo: number, blocks: string[], more: More = {}): void {
    const html = blocks.join(NEXT_BLOCK);
    const page = this.account.addPage(section, { title, html, modified: this.time(daysAgo), level: more.level });
    const { ink, recognised } = more;
    page.recognised = recognised?.map((line) => line.split(' ').map((word) => [word]));
    if (ink) defer(page, 'ink', () => toInkml(ink().flat()));
  }

  image(draw: () => Buffer, attributes: string): string {
    const url = this.#resource(draw, 'image/png');
    return `<img ${attributes} src="${url}" data-src-type="image/png" data-fullres-src="${url}" data-fullres-src-type="image/png" />`;
  }

  file(name: string, type: string, make: () => Buffer): string {
    return `<object data-attachment="${name}" type="${type}" data="${this.#resource(make, type)}" />`;
  }

  #resource(make: () => Buffer, type: string): string {
    const url = this.account.addResource(new Uint8Array(), type);
    const resource = this.account.state.resources.get(url.split('/').at(-2) ?? '');
    if (resource) defer(resource, 'bytes', make);
    return url;
  }
}

interface More {
  level?: number;
  /** The lines that OneNote read in the ink. */
  recognised?: string[];
  ink?: () => PenStroke[][];
}

export const BLUE = '#1f4fbf';
export const RED = '#d92b2b';
export const BLANK = '<br />';

export const p = (html: string, tag?: string): string => `<p${tag ? ` data-tag="${tag}"` : ''}>${html}</p>`;
export const todo = (html: string): string => p(html, 'to-do');
export const done = (html: string): string => p(html, 'to-do:completed');
export const heading = (text: string): string => `<h2 style="font-size:14pt;color:#2e75b5;${NO_MARGINS}">${text}</h2>`;
export const styled = (style: string, text: string): string => `<span style="${style}">${text}</span>`;
export const bold = (text: string): string => styled('font-weight:bold', text);

const list =
  (name: string) =>
  (...items: string[]): string =>
    `<${name}>${items.map((item) => `<li>${item}</li>`).join(NEXT_BLOCK)}</${name}>`;
export const bullets = list('ul');
export const steps = list('ol');

export const code = (...lines: string[]): string[] =>
  lines.map((line) => p(styled('font-family:Consolas', escapeHtml(line.replaceAll('  ', '\u00a0\u00a0')))));

export function table(header: string[], ...rows: string[][]): string {
  const row = (cells: string[]) =>
    `<tr>${cells.map((cell) => `<td style="border:1px solid">${cell}</td>`).join('')}</tr>`;
  const lines = [header.map(bold), ...rows].map(row).join(NEXT_BLOCK);
  return `<table style="border:1px solid;border-collapse:collapse">${lines}</table>`;
}
