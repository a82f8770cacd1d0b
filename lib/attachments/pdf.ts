import { Worker } from 'node:worker_threads';
import type { OpenedAttachment } from './open.ts';

const MAX_SECONDS = 20;
const MAX_CHARACTERS = 5_000_000;
const MAX_HEAP_MB = 256;

/** First the page count, then each page's text, or null for a page that cannot be read. */
type Progress = number | string | null;

/** Runs in the worker from its own source text, which survives bundling, so it may use nothing outside itself. */
async function extractPages(): Promise<void> {
  const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads');
  const { extractText, getDocumentProxy }: typeof import('unpdf') = await import(workerData.library);
  const pdf = await getDocumentProxy(workerData.bytes, { verbosity: 0, useSystemFonts: false }).catch((error) => {
    // The library's own error classes do not survive the trip between threads.
    throw new Error(error.name);
  });
  parentPort?.postMessage(pdf.numPages);
  for (let page = 1; page <= pdf.numPages; page++) {
    const read = await extractText(pdf, { pages: [page] }).catch(() => undefined);
    parentPort?.postMessage(read?.text[0] ?? null);
  }
}

/** One page can keep the parser busy without end, so it works in a thread that can be stopped. */
function readPages(bytes: Buffer): Promise<{ count: number; texts: (string | null)[]; failure?: string }> {
  const worker = new Worker(`(${extractPages})()`, {
    eval: true,
    execArgv: [],
    workerData: { library: import.meta.resolve('unpdf'), bytes },
    resourceLimits: { maxOldGenerationSizeMb: MAX_HEAP_MB },
  });
  const texts: (string | null)[] = [];
  let count = 0;
  let characters = 0;
  return new Promise((resolve, reject) => {
    const finish = (failure?: string) => {
      clearTimeout(timer);
      void worker.removeAllListeners('message').terminate();
      resolve({ count, texts, failure });
    };
    const timer = setTimeout(finish, MAX_SECONDS * 1000, `reading stops after ${MAX_SECONDS} seconds`);
    worker.on('message', (progress: Progress) => {
      if (typeof progress === 'number') count = progress;
      else {
        characters += progress?.length ?? 0;
        if (characters > MAX_CHARACTERS) return finish(`reading stops at ${MAX_CHARACTERS / 1e6} million characters`);
        texts.push(progress);
      }
      if (texts.length === count) finish();
    });
    worker.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'ERR_MODULE_NOT_FOUND') reject(error);
      if (error.code === 'ERR_WORKER_OUT_OF_MEMORY') finish(`it needs over ${MAX_HEAP_MB} MB of memory`);
      else finish(error.message === 'PasswordException' ? 'it is encrypted and needs a password' : 'it is damaged');
    });
    worker.on('exit', () => finish('it is damaged'));
  });
}

export async function openPdf(bytes: Buffer): Promise<OpenedAttachment> {
  const { count, texts, failure } = await readPages(bytes);
  if (!texts.some((text) => text?.trim())) {
    const cause = failure ?? (count === 0 || texts.includes(null) ? 'it is damaged' : undefined);
    const reason = cause
      ? `The PDF cannot be read: ${cause}.`
      : 'The PDF has no text: it is probably scanned. If the page holds a printout of it, view_page shows that.';
    return { kind: 'other', reason };
  }
  const parts = texts.map((text, index) => {
    const body = text === null ? '[Damaged page]' : text.trim() || '[No text: blank or scanned]';
    return `## Page ${index + 1}\n\n${body}`;
  });
  if (failure) parts.push(`[Pages ${texts.length + 1} to ${count} are left out: ${failure}.]`);
  return { kind: 'text', text: parts.join('\n\n'), pages: count };
}
