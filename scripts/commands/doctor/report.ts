import { styleText } from 'node:util';

const COLOURS = { ok: 'green', warn: 'yellow', FAIL: 'red', skip: 'gray' } as const;

/** A sentence, when all is well. */
type Finding = string | { verdict: 'warn' | 'skip'; text: string };

export const warn = (text: string): Finding => ({ verdict: 'warn', text });
export const skip = (text: string): Finding => ({ verdict: 'skip', text });

/** Prints one line for each check, as it ends. */
export class Report {
  failures = 0;
  /** Lines that are safe to publish, printed after the checks. */
  toPaste: string[] = [];

  /** A check fails by throwing an error that names the fix. Resolves to false when it did. */
  async check(name: string, run: () => Finding | Promise<Finding>): Promise<boolean> {
    const print = (verdict: keyof typeof COLOURS, text: string) =>
      console.log(`${styleText(COLOURS[verdict], verdict.padEnd(4))}  ${name.padEnd(20)} ${text}`);
    try {
      const finding = await run();
      if (typeof finding === 'string') print('ok', finding);
      else print(finding.verdict, finding.text);
      return true;
    } catch (error) {
      this.failures++;
      print('FAIL', error instanceof Error ? error.message : String(error));
      return false;
    }
  }
}
