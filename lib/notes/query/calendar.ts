// Periods of the calendar, in the owner's zone. Text arrives in lower case.
import { TZDate } from '@date-fns/tz';

const MONTH_NAMES = 'january february march april may june july august september october november december'.split(' ');
const ORDINALS = ['first', 'second', 'third', 'fourth'];

const RELATIVE = /^(?<which>this|current|last|previous|(?:this )?past(?= weekend)) (?<period>[a-z]+)$/;
const QUARTER = /^(?:(?<before>\d{4})[ /-]?)?q(?<number>[1-4])(?:(?:[ /-]| of )?(?<after>\d{4}))?$/;

/** `this week` or `last March`. Weeks start on Monday, so a Sunday ends its week. */
function relativeStart(text: string, today: TZDate): TZDate | undefined {
  const { which, period = '' } = RELATIVE.exec(text)?.groups ?? {};
  const back = which === 'this' || which === 'current' ? 0 : 1;
  const [year, month] = [today.getFullYear(), today.getMonth()];
  const on = (year: number, month: number, day = 1) => new TZDate(year, month, day, today.timeZone);
  const monday = today.getDate() - ((today.getDay() + 6) % 7);
  const saturday = today.getDate() - ((today.getDay() + 1) % 7);
  if (period === 'year') return on(year - back, 0);
  if (period === 'quarter') return on(year, month - (month % 3) - 3 * back);
  if (period === 'month') return on(year, month - back);
  if (period === 'week') return on(year, month, monday - 7 * back);
  // Notes are in the past, so "this weekend" is the last one to have begun.
  if (period === 'weekend') return on(year, month, back ? monday - 2 : saturday);
  const named = period.length < 3 ? -1 : MONTH_NAMES.findIndex((name) => name.startsWith(period));
  if (named < 0) return undefined;
  return on(named < month ? year : year - back, named);
}

/** `Q1 2026`, `2026-Q1` or `first quarter of 2026`. Without a year, the last one to have begun. */
function quarterStart(text: string, today: TZDate): TZDate | undefined {
  const short = text.replace(
    /^(\w+) quarter/,
    (_, word) => `q${Number.parseInt(word, 10) || ORDINALS.indexOf(word) + 1}`,
  );
  const { before, number, after } = QUARTER.exec(short)?.groups ?? {};
  if (!number) return undefined;
  const month = 3 * (Number(number) - 1);
  const latestYear = today.getFullYear() - (month > today.getMonth() ? 1 : 0);
  return new TZDate(Number(before ?? after ?? latestYear), month, 1, today.timeZone);
}

/** When the period that the text names begins, if it names one. */
export function periodStart(text: string, today: TZDate): number | undefined {
  const name = text.replace(/^(?:the )?(?:(?:start|beginning) of )?(?:the )?/, '');
  return (relativeStart(name, today) ?? quarterStart(name, today))?.getTime();
}

/** The same day and time so many months earlier, or that month's last day if it is shorter. */
export function monthsBefore(today: TZDate, months: number): number {
  const date = new TZDate(today, today.timeZone);
  date.setMonth(today.getMonth() - months + 1, 0);
  date.setDate(Math.min(today.getDate(), date.getDate()));
  return date.getTime();
}
