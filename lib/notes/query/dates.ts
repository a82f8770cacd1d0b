import { TZDate } from '@date-fns/tz';
import type { ParsedResult } from 'chrono-node/en';
import { DAY, HOUR, MINUTE } from '../../platform/clock.ts';
import { Failure } from '../../platform/errors.ts';
import { monthsBefore, periodStart } from './calendar.ts';

/** Whole months are counted in the calendar, so this is the length only of a fraction of one. */
const MONTH = 30 * DAY;
const UNITS: [RegExp, number][] = [
  [/^min(ute)?s?$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|wks?|weeks?)$/, 7 * DAY],
  [/^(mos?|months?)$/, MONTH],
  [/^quarters?$/, 3 * MONTH],
  [/^(y|yrs?|years?)$/, 12 * MONTH],
];

const refusal = (text: string, why: string) =>
  new Failure(
    'invalid',
    `The date ${JSON.stringify(text)} ${why}. Write it as 2027-01-02, a full timestamp, or a span such as 7d.`,
  );

const SPAN = /^(?:(?:the )?(?:last|past) )?(?:-?(?<count>\d+(?:\.\d+)?) ?)?(?<unit>[a-z]+)(?: ago)?$/;
const SEASON = /\b(?:spring|summer|autumn|fall|winter)\b/i;
/** The word "since", the P of an ISO duration, and the last four digits of Graph's seven-digit fractions. */
const NEEDLESS = /^since |^PT?(?=\d+[DWH]$)|(?<=:\d\d\.\d{3})\d+/gi;

/** When a span such as `7d` or `6 months ago` began. */
function spanStart(text: string, today: TZDate): number | undefined {
  const { count = '1', unit = '' } = SPAN.exec(text.toLowerCase())?.groups ?? {};
  if (unit === 'm') throw refusal(text, 'is ambiguous: "m" could be minutes (min) or months (mo)');
  const unitLength = UNITS.find(([name]) => name.test(unit))?.[1];
  if (!unitLength) return undefined;
  const length = Number(count) * unitLength;
  if (length > 1000 * 12 * MONTH) throw refusal(text, 'is too long ago');
  if (unitLength < MONTH) return today.getTime() - length;
  return monthsBefore(today, Math.floor(length / MONTH)) - (length % MONTH);
}

/** Why a date has more than one reading, if it has. */
function ambiguityOf(text: string, today: TZDate): string | undefined {
  if (SEASON.test(text)) return 'seasons depend on the hemisphere, so give the first month, such as 2026-03';
  const numbers = /^(\d\d?)[./-](\d\d?)(?:[./-](\d{2,4}))?(?:$|[ ,T])/.exec(text) ?? [];
  const [, first = 0, second = 0, third = 0] = numbers.map(Number);
  if (first !== second && Math.max(first, second) <= 12) return 'the day or the month could come first';
  const mayBeYear = first > 12 && 2000 + first <= today.getFullYear();
  if (mayBeYear && third <= 31 && third !== first) return 'the year or the day could come first';
  return undefined;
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
  const today = new TZDate(now, timeZone);
  const relative = periodStart(text.toLowerCase(), today) ?? spanStart(text, today);
  if (relative !== undefined) return relative;
  const ambiguity = ambiguityOf(text, today);
  if (ambiguity) throw refusal(text, `is ambiguous: ${ambiguity}`);

  const { casual } = await import('chrono-node/en');
  const whole = completed(text);
  const offsetMinutes = -today.getTimezoneOffset();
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
