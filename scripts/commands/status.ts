import { openNotes } from '../../lib/notes/notes.ts';
import { openAccount, syncedFirst } from '../host/demo.ts';
import { printJson } from '../host/output.ts';
import { fullReport, readStatus } from '../host/status-words.ts';

export async function status(options: { demo?: boolean; folder?: string; project?: string; json?: boolean }) {
  const runtime = await openAccount(options);
  try {
    const notes = options.demo ? syncedFirst(openNotes(runtime)) : openNotes(runtime);
    const found = await readStatus(await notes.mirror());
    if (options.json) printJson(found);
    else console.log(fullReport(found));
  } finally {
    await runtime.close();
  }
}
