// One line on stderr that is written over as the work goes on. It shows only at a terminal.
import { counted } from '../../lib/platform/text.ts';

const BAR_WIDTH = 24;
let shown = '';

/** An empty line clears it. */
export function showStatus(line: string): void {
  if (!process.stderr.isTTY || line === shown) return;
  shown = line;
  // A line that wraps could not be written over.
  const width = (process.stderr.columns || Infinity) - 1;
  process.stderr.write(`\r\x1b[K${line.slice(0, width)}`);
}

export function showProgress(done: number, total: number, label: string): void {
  const bar = '#'.repeat((BAR_WIDTH * done) / Math.max(1, total)).padEnd(BAR_WIDTH, '.');
  showStatus(`[${bar}] ${label}`);
}

export function showRequests(
  { requests, remaining }: { requests: number; remaining: number },
  perMinute: number,
): void {
  // The bar stands still while the minute's allowance comes back.
  const pace = requests + remaining > perMinute ? `, at ${perMinute} a minute` : '';
  showProgress(requests, requests + remaining, `${counted(requests, 'request')}, about ${remaining} to go${pace}`);
}
