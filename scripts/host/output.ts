/** Indented for a person, and one line for a program. */
export const printJson = (value: unknown): void =>
  console.log(JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined));

/** Windows says EOF, and a terminal that has been closed says EIO. */
const READER_LEFT = ['EPIPE', 'EOF', 'EIO', 'ECONNRESET'];

/** A reader such as `head` may leave early. The command still finishes, since it may be in the middle of a write. */
export function ignoreClosedPipes(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (!READER_LEFT.includes(error.code ?? '')) throw error;
  });
}
