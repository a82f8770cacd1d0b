// resvg reads the CSS of a decade ago, and paints black where it does not understand a colour. This rewrites what is newer.
import { formatRgb } from 'culori';
import { Failure } from '../../platform/errors.ts';

const COMMENT = /\/\*.*?(?:\*\/|$)/gs;
/** Such as the colours for a dark screen. resvg skips these rules. */
const MEDIA_RULE = /@media[^{}]{0,200}\{(?:[^{}]*\{[^{}]*\})*\s*\}/gi;
const DECLARATION = /(?<=^|[{;])\s*([\w-]+)\s*:([^;{}]*)(?:;|(?=\})|$)/g;
/** A name, and perhaps a fallback, which may have brackets of its own. */
const VARIABLE = /var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]{0,200}\)){0,200}))?\)/i;
const MAX_VARIABLES_IN_VALUE = 20;
const LONGEST_VALUE = 300;
const COLOR_PROPERTY = /^(fill|stroke|color|(stop|flood|lighting|background)-color)$/;
const NOT_A_COLOR = /^(none$|inherit$|context-|url\(|$)/;
const ROOT_FONT_SIZE = 16;

export const refusal = (cause: string): Failure => new Failure('invalid', `Nothing was written. The SVG ${cause}`);

const rulesOf = (css: string): string => css.replace(COMMENT, '').replace(MEDIA_RULE, '');
const withoutPriority = (value: string): string => value.replace(/!important/i, '').trim();

function plainColor(property: string, value: string): string {
  if (NOT_A_COLOR.test(value)) return value;
  const lowerCase = value.toLowerCase();
  if (lowerCase === 'none') return lowerCase;
  if (lowerCase === 'currentcolor') return 'currentColor';
  const color = formatRgb(lowerCase);
  if (color) return color;
  const shown = JSON.stringify(value.slice(0, 80));
  throw refusal(`has the ${property} ${shown}, which is undefined or cannot be drawn. Write the colour as #rrggbb.`);
}

/** resvg ignores the `font` shorthand. Its family makes no difference, as there is only one. */
function fontLonghands(font: string): string {
  const longhands = [
    ['font-style', /\b(italic|oblique)\b/],
    ['font-weight', /\b(bold|[1-9]00)(?=\s)/],
    ['font-size', /[\d.]{1,20}(px|pt|em|%)/],
  ] as const;
  return longhands.map(([property, pattern]) => `${property}:${pattern.exec(font)?.[0] ?? 'inherit'};`).join('');
}

export class SvgStyle {
  /** Every value that each custom property is given. */
  readonly #variables = new Map<string, Set<string>>();

  /** @param sources The SVG's style sheets and `style` attributes. */
  constructor(sources: string[]) {
    for (const [, name = '', value = ''] of sources.flatMap((css) => [...rulesOf(css).matchAll(DECLARATION)])) {
      if (!name.startsWith('--')) continue;
      const values = this.#variables.get(name) ?? new Set();
      this.#variables.set(name, values.add(withoutPriority(value)));
    }
  }

  /** A style sheet or a `style` attribute, as resvg can read it. */
  css(css: string): string {
    const rules = rulesOf(css).replaceAll(':root', 'svg');
    return rules.replace(DECLARATION, (_, name: string, written: string) => {
      const property = name.toLowerCase();
      if (property.startsWith('--')) return '';
      const value = this.value(property, withoutPriority(written));
      return property === 'font' ? fontLonghands(value) : `${property}:${value};`;
    });
  }

  /** The value of a property or attribute, as resvg can read it. */
  value(property: string, written: string): string {
    const value = this.#withoutVariables(written)
      .replace(/url\(["'](#[^"'()]*)["']\)/g, 'url($1)')
      .replace(/(?<=^|\s)([\d.]{1,20})rem\b/g, (_, rems) => `${rems * ROOT_FONT_SIZE}px`);
    return COLOR_PROPERTY.test(property) ? plainColor(property, value.trim()) : value;
  }

  #withoutVariables(written: string): string {
    let value = written;
    for (let count = 0; count < MAX_VARIABLES_IN_VALUE && value.length < LONGEST_VALUE; count++) {
      const [use, name = '', fallback] = VARIABLE.exec(value) ?? [];
      const [defined = fallback, other] = this.#variables.get(name) ?? [];
      if (other) throw refusal(`gives ${name} more than one value. Write the values in place of var(${name}).`);
      if (!use || defined === undefined || defined.length > LONGEST_VALUE) break;
      value = value.replace(use, () => defined);
    }
    return value;
  }
}
