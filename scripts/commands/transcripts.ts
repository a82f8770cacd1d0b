import { isUtf8 } from 'node:buffer';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { getSystemErrorMessage } from 'node:util';
import { detect } from 'chardet';
import { Failure } from '../../lib/platform/errors.ts';
import { PRIVATE_FILE } from '../../lib/platform/local/folder.ts';
import { replaceFile } from '../../lib/platform/local/replace.ts';
import { counted } from '../../lib/platform/text.ts';
import { refusedImport } from '../../lib/transcripts/archive.ts';
import { openTranscripts } from '../../lib/transcripts/transcripts.ts';
import { openCommandRuntime } from '../host/demo.ts';

interface Options {
  force?: boolean;
  demo?: boolean;
  project?: string;
}

/** Another encoding could only be guessed, and a wrong guess would store garbled transcripts. */
async function readUtf8(file: string): Promise<string> {
  const bytes = await readFile(file).catch(({ code, errno }) => {
    throw refusedImport(`Cannot read ${file}: ${code === 'EISDIR' ? 'it is a folder' : getSystemErrorMessage(errno)}.`);
  });
  // UTF-16 of plain English is also valid UTF-8, with every other byte zero.
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes);
  const guess = isUtf8(bytes) ? 'UTF-16' : detect(bytes);
  throw refusedImport(`${file} is not in the UTF-8 encoding; it looks like ${guess}. Save it as UTF-8.`);
}

export async function transcripts(action: 'export' | 'import', file: string, options: Options): Promise<void> {
  if (action === 'export' && !options.force && existsSync(file)) {
    throw new Failure('conflict', `${file} exists. Choose another name, or add --force to replace it.`);
  }
  const runtime = await openCommandRuntime(options);
  try {
    const store = openTranscripts(runtime);
    if (action === 'import') {
      const { imported, kept } = await store.import(await readUtf8(file));
      return console.log(
        `Imported ${counted(imported, 'transcript')}. Kept ${kept} that the store has in the same or a newer version.`,
      );
    }
    const { json, transcripts: count } = await store.export();
    // An interrupted export must not cost the previous one.
    await writeFile(`${file}.partial`, json, { mode: PRIVATE_FILE, flush: true });
    replaceFile(`${file}.partial`, file);
    console.log(`Exported ${counted(count, 'transcript')} to ${file}`);
  } finally {
    await runtime.close();
  }
}
