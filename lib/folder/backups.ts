// OneNote keeps several backups of a section, named like `Diary.one (On 4-1-2027).one`. The suffix varies with the
// version, the language and the date format.
import { DAY } from '../platform/clock.ts';

export interface DiskFile {
  fileName: string;
  modifiedAt: number;
}

const SUFFIXED = /^(.+?)(\.one)? ?[(（]([^()（）]+)[)）]\.one$/i;
const DATE = /(\d{1,4})\D{1,3}(\d{1,2})\D{1,3}(\d{1,4})/;
/** "On", in OneNote's languages. Without it, or a second `.one`, a date is part of a name that the user chose. */
const ON = /^(on|am|le|el|il|op|em|en|den|på|pe|dne|dňa|dnia|w dniu|от|від|на|在|于|於) ?\d/i;

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const NAMED_MONTH = new RegExp(`(\\d\\d?)[-. ](${MONTHS.join('|')})[a-z]*[-. ](?:20)?(\\d\\d)\\b`, 'i');
/** The second backup of a day, and those after it. */
const REPEAT = / - (\d{1,3})$/;

/** Windows can be set to write dates as `04-Jan-27`. */
const inDigits = (suffix: string): string =>
  suffix.replace(NAMED_MONTH, (_, day, month, year) => `20${year}-${MONTHS.indexOf(month.toLowerCase()) + 1}-${day}`);

function backupOf(fileName: string): { name: string; suffix: string } | undefined {
  const [, name, extension, written = ''] = fileName.match(SUFFIXED) ?? [];
  const suffix = inDigits(written);
  const isBackup = extension ? /\d/.test(suffix) : ON.test(suffix) && DATE.test(suffix);
  return name && isBackup ? { name, suffix } : undefined;
}

/** The section that a `.one` file holds, or is a backup of. */
export const sectionName = (fileName: string): string => backupOf(fileName)?.name ?? fileName.slice(0, -'.one'.length);

/** The day in a backup's name. NaN if it cannot be read in that order, and undefined if there is none. */
function dayOf({ fileName }: DiskFile, order: 'day first' | 'month first'): number | undefined {
  const match = backupOf(fileName)?.suffix.match(DATE);
  if (!match) return undefined;
  const [first, second, third] = match.slice(1).map(Number) as [number, number, number];
  const year = third < 100 ? 2000 + third : third;
  let date = { year, month: second, day: first };
  if (first > 31) date = { year: first, month: second, day: third };
  else if (order === 'month first') date = { year, month: first, day: second };
  return date.month <= 12 && date.day <= 31 ? Date.UTC(date.year, date.month - 1, date.day) : Number.NaN;
}

const repeatOf = ({ fileName }: DiskFile): number => Number(backupOf(fileName)?.suffix.match(REPEAT)?.[1] ?? 1);

/**
 * The newest of one section's files, and when it was saved. Copying a folder can reset the files' times, so the dates
 * in the names come first. The times settle what the names leave open, such as 3-4 against 4-3.
 */
export function newestOf<File extends DiskFile>(files: File[]): File & { savedAt: number } {
  const byTime = (a: File, b: File) =>
    b.modifiedAt - a.modifiedAt || b.fileName.localeCompare(a.fileName, 'en', { numeric: true });
  const orders = (['day first', 'month first'] as const).filter((order) =>
    files.every((file) => !Number.isNaN(dayOf(file, order))),
  );
  const winners = orders.flatMap((order) => {
    const timeOf = (file: File) => dayOf(file, order) ?? file.modifiedAt;
    return files.toSorted((a, b) => timeOf(b) - timeOf(a) || repeatOf(b) - repeatOf(a) || byTime(a, b)).slice(0, 1);
  });
  const newest = (winners.length > 0 ? winners : files).toSorted(byTime)[0] as File;

  const namedDay = Math.max(...orders.map((order) => dayOf(newest, order) ?? -Infinity));
  const wasCopiedLater = namedDay > 0 && newest.modifiedAt > namedDay + 2 * DAY;
  return { ...newest, savedAt: wasCopiedLater ? namedDay : newest.modifiedAt };
}
