import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';

const UNITS: [RegExp, number][] = [
  [/^min(ute)?s?$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^(mos?|months?)$/, 30 * DAY],
  [/^(y|yrs?|years?)$/, 365 * DAY],
];

const refusal = (text: string, why: string) =>
  new Failure(
    'invalid',
    `The date ${JSON.stringify(text)} ${why}. Write it as 2027-01-02, a full timestamp, or a span such as 7d.`,
  );

function span(text: string): number | undefined {
  const [, count = '1', unit = ''] =
    /^(?:(?:the )?(?:last|past) )?(?:-?(\d+(?:\.\d+)?) ?)?([a-z]+)(?: ago)?$/.exec(text.toLowerCase()) ?? [];
  if (unit === 'm') throw refusal(text, 'is ambiguous: "m" could be minutes (min) or months (mo)');
  const length = UNITS.find(([name]) => name.test(unit))?.[1];
  return length && Number(count) * length;
}

/** A date as people write it. A day means its start, in this machine's time zone, which is UTC when deployed. */
export async function parseDate(written: string, now: number): Promise<number> {
  // ISO durations lose their P, and Graph's seven-digit fractions their last four.
  const text = written
    .normalize('NFKC')
    .trim()
    .replace(/\s+/g, ' ')
    .replace(/^since |^PT?(?=\d+[DWH]$)|(?<=:\d\d\.\d{3})\d+/gi, '');
  const ago = span(text);
  if (ago !== undefined) return now - ago;
  const [, first = 0, second = 0] = /^(\d\d?)[./-](\d\d?)(?:[./-]\d{2,4})?(?:$|[ ,T])/.exec(text)?.map(Number) ?? [];
  if (first !== second && Math.max(first, second) <= 12)
    throw refusal(text, 'is ambiguous: the day or the month could come first');

  const { casual } = await import('chrono-node/en');
  const yearOrMonth = /^(\d{4})(?:-(\d\d))?$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text);
  const spelled = yearOrMonth ? `${yearOrMonth[1]}-${yearOrMonth[2] ?? '01'}-${yearOrMonth[3] ?? '01'}` : text;
  const [result] = casual.parse(spelled, new Date(now));
  // The library would rescue 2027-13-01 by swapping its month and day.
  const month = Number(/^\d{4}[./-](\d\d?)/.exec(spelled)?.[1] ?? 1);
  if (month > 12 || !result || result.end || result.text.length < spelled.length) throw refusal(text, 'cannot be read');
  const { start } = result;
  const date = start.date();
  if (!start.isCertain('hour')) date.setHours(0, 0, 0, 0);
  // Notes are in the past: "Friday" and "30 December" mean the last one.
  if (date.getTime() > now && start.isCertain('weekday') && !start.isCertain('day')) date.setDate(date.getDate() - 7);
  else if (date.getTime() > now && start.isCertain('month') && !start.isCertain('year'))
    date.setFullYear(date.getFullYear() - 1);
  return date.getTime();
}
