// A server's stderr at a terminal: its log in words, above a few lines of status that are written over.
import type { Log } from '../../lib/platform/log.ts';
import { counted } from '../../lib/platform/text.ts';

const isJobReport = (event: string): boolean => event === 'sync-report' || event === 'sweep-report';

function describeCall({ tool, outcome, failure, ms, graphRequests }: Record<string, unknown>): string {
  if (outcome !== 'ok') return `${tool} failed: ${failure ?? outcome}`;
  return `${tool}: ${ms} ms, ${counted(Number(graphRequests), 'OneNote request')}`;
}

/** Undefined for what a person need not see, or sees in the status. */
function describe(...[event, fields = {}, severity = 'INFO']: Parameters<Log>): string | undefined {
  const isBug = fields.failure === 'unexpected';
  if (event === 'tool-call' && !isBug) return describeCall(fields);
  const isInStatus = isJobReport(event) || event === 'graph-throttled' || fields.failure === 'signed-out';
  if (severity === 'INFO' || (isInStatus && !isBug)) return undefined;
  if (typeof fields.message === 'string') return fields.message;
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  const details = given.map(([name, value]) => `${name} ${value}`).join(', ');
  return `${severity === 'ERROR' ? 'Error' : 'Warning'}: ${event}${details && ` (${details})`}`;
}

export class Screen {
  /** Called after anything that may have changed the status. */
  onEvent = (): void => {};
  #status: string[] = [];

  readonly log: Log = (event, fields, severity) => {
    const line = describe(event, fields, severity);
    if (line) this.print([`${new Date().toTimeString().slice(0, 5)}  ${line}`]);
    if (isJobReport(event) || event === 'tool-call') this.onEvent();
  };

  /** Lines that stay. */
  print(lines: string[]): void {
    this.#draw(lines, this.#status);
  }

  showStatus(lines: string[]): void {
    const status = ['', ...lines];
    if (status.join('\n') !== this.#status.join('\n')) this.#draw([], status);
  }

  #draw(staying: string[], status: string[]): void {
    const width = process.stderr.columns || Infinity;
    const rows = this.#status.reduce((sum, line) => sum + Math.max(1, Math.ceil(line.length / width)), 0);
    const erase = rows > 0 ? `\r\x1b[${rows}A\x1b[J` : '';
    this.#status = status;
    process.stderr.write(erase + [...staying, ...status].map((line) => `${line}\n`).join(''));
  }
}
