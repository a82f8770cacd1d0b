import { TZDate } from '@date-fns/tz';
import type { ParsedResult } from 'chrono-node/en';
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

const SPAN = /^(?:(?:the )?(?:last|past) )?(?:-?(?<count>\d+(?:\.\d+)?) ?)?(?<unit>[a-z]+)(?: ago)?$/;
/** The word "since", the P of an ISO duration, and the last four digits of Graph's seven-digit fractions. */
const NEEDLESS = /^since |^PT?(?=\d+[DWH]$)|(?<=:\d\d\.\d{3})\d+/gi;

function spanLength(text: string): number | undefined {
  const { count = '1', unit = '' } = SPAN.exec(text.toLowerCase())?.groups ?? {};
  if (unit === 'm') throw refusal(text, 'is ambiguous: "m" could be minutes (min) or months (mo)');
  const length = UNITS.find(([name]) => name.test(unit))?.[1];
  return length && Number(count) * length;
}

/** The start of "this week" or "last month" in the calendar. Weeks start on Monday, so a Sunday ends its week. */
function calendarStart(text: string, now: number, timeZone: string): number | undefined {
  const [, which, unit] = /^(this|last) (week|month|year)$/.exec(text.toLowerCase()) ?? [];
  if (!unit) return undefined;
  const back = which === 'last' ? 1 : 0;
  const today = new TZDate(now, timeZone);
  const [year, month] = [today.getFullYear(), today.getMonth()];
  if (unit === 'year') return new TZDate(year - back, 0, 1, timeZone).getTime();
  if (unit === 'month') return new TZDate(year, month - back, 1, timeZone).getTime();
  const monday = today.getDate() - ((today.getDay() + 6) % 7);
  return new TZDate(year, month, monday - 7 * back, timeZone).getTime();
}

function hasAmbiguousOrder(text: string): boolean {
  const [, first = 0, second = 0] = /^(\d\d?)[./-](\d\d?)(?:[./-]\d{2,4})?(?:$|[ ,T])/.exec(text)?.map(Number) ?? [];
  return first !== second && Math.max(first, second) <= 12;
}

/** `2027`, `2027-03` and `20270302` as a whole date. */
function completed(text: string): string {
  const [, year, month = '01', day = '01'] =
    /^(\d{4})(?:[-/](\d\d?))?$/.exec(text) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(text) ?? [];
  return year ? `${year}-${month.padStart(2, '0')}-${day}` : text;
}

/** The parser knows only today's offset from UTC, so the zone's offset on the date itself is applied here. */
function inZone(parsed: ParsedResult['start'], timeZone: string): TZDate {
  const hasTime = parsed.isCertain('hour');
  if (hasTime && parsed.isCertain('timezoneOffset')) return new TZDate(parsed.date(), timeZone);
  const day = (part: 'year' | 'month' | 'day') => parsed.get(part) ?? 1;
  const time = (part: 'hour' | 'minute' | 'second' | 'millisecond') => (hasTime ? (parsed.get(part) ?? 0) : 0);
  const date = new TZDate(day('year'), day('month') - 1, day('day'), timeZone);
  date.setHours(time('hour'), time('minute'), time('second'), time('millisecond'));
  return date;
}

/** A date as people write it. A day means its start in `timeZone`. */
export async function parseDate(written: string, now: number, timeZone: string): Promise<number> {
  const text = written.normalize('NFKC').trim().replace(/\s+/g, ' ').replace(NEEDLESS, '');
  const periodStart = calendarStart(text, now, timeZone);
  if (periodStart !== undefined) return periodStart;
  const ago = spanLength(text);
  if (ago !== undefined && ago > 1000 * 365 * DAY) throw refusal(text, 'is too long ago');
  if (ago !== undefined) return now - ago;
  if (hasAmbiguousOrder(text)) throw refusal(text, 'is ambiguous: the day or the month could come first');

  const { casual } = await import('chrono-node/en');
  const whole = completed(text);
  const offsetMinutes = -new TZDate(now, timeZone).getTimezoneOffset();
  const [result] = casual.parse(whole, { instant: new Date(now), timezone: offsetMinutes });
  // The library would rescue 2027-13-01 by swapping its month and day.
  const month = Number(/^\d{4}[./-](\d\d?)/.exec(whole)?.[1] ?? 1);
  if (month > 12 || !result || result.end || result.text.length < whole.length) throw refusal(text, 'cannot be read');

  const { start } = result;
  const date = inZone(start, timeZone);
  // Notes are in the past: "Friday" and "30 December" mean the last one.
  if (date.getTime() > now) {
    if (start.isCertain('weekday') && !start.isCertain('day')) date.setDate(date.getDate() - 7);
    else if (start.isCertain('month') && !start.isCertain('year')) date.setFullYear(date.getFullYear() - 1);
  }
  return date.getTime();
}

/** Such as `2027-01-02T00:00:00+01:00`. */
export const localTimestamp = (time: number, timeZone: string): string =>
  new TZDate(time, timeZone).toISOString().replace(/\.\d{3}/, '');
