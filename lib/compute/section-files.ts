// Computations that read a section file on disk. The file is open only during a computation, and is never written.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { LRUCache } from 'lru-cache';
import type { PageContent, RecognisedWords } from '../page/model/source.ts';
import { Failure, isFailure } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';
import {
  type EmbeddedFile,
  type FilePage,
  type FilePageInfo,
  openSection,
  type SectionFile,
} from '../section-file/section-file.ts';

/** A section is read page by page, and finding its pages can mean a pass over the whole file. */
const openSections = new LRUCache<string, SectionFile>({ max: 4 });
/** The file of the computation under way. They are synchronous, so there is only one. */
let descriptor = -1;

const changedMeanwhile = () => new Failure('unavailable', 'The section file changed while it was read. Try again.');

function read(offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  if (readSync(descriptor, buffer, 0, length, offset) < length) throw changedMeanwhile();
  return buffer;
}

function withSection<T>(path: string, work: (section: SectionFile) => T): T {
  try {
    // A named pipe would otherwise wait for a writer.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const { size, ctimeMs, mtimeMs } = fstatSync(descriptor);
    const version = `${size} ${ctimeMs} ${mtimeMs} ${path}`;
    const section = openSections.get(version) ?? openSection({ size, read });
    openSections.set(version, section);
    const result = work(section);
    if (fstatSync(descriptor).mtimeMs !== mtimeMs) throw changedMeanwhile();
    return result;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    const kind = code === 'EACCES' || code === 'EPERM' ? 'forbidden' : 'unavailable';
    throw new Failure(kind, `The section's file or folder cannot be read (${code}).`, { code });
  } finally {
    if (descriptor >= 0) closeSync(descriptor);
    descriptor = -1;
  }
}

function pageIn(section: SectionFile, key: string): FilePage {
  const page = section.page(key);
  if (!page) throw changedMeanwhile();
  return page;
}

export function listFilePages(path: string): FilePageInfo[] {
  return withSection(path, (section) => Array.from(section.pages(), (page) => page.info));
}

/** An embedded file's address is `urlPrefix`, its key, and the ending that Graph's addresses have. */
export function readFilePage(path: string, pageKey: string, urlPrefix: string): PageContent {
  return withSection(path, (section) => {
    const { html, recognised, ink } = pageIn(section, pageKey).content((key) => `${urlPrefix}${key}/$value`);
    return { html, recognised, ink: ink() };
  });
}

export function readEmbeddedFile(path: string, pageKey: string, fileKey: string, maxBytes: number) {
  return withSection(path, (section) => {
    const { files } = pageIn(section, pageKey).content((key) => key);
    const file = files.find(({ url }) => url === fileKey);
    if (!file) throw new Failure('not-found', 'The page no longer has this picture or file.');
    if (file.length > maxBytes) {
      throw new Failure('too-large', `The file is larger than the limit of ${Math.round(maxBytes / 2 ** 20)} MB.`);
    }
    return { bytes: read(file.offset, file.length), type: file.type };
  });
}

/** What search can use of a page. */
export interface PageText {
  key: string;
  html: string;
  recognised: RecognisedWords | undefined;
  /** Changes when the ink does. */
  inkHash: string | undefined;
  files: EmbeddedFile[];
}

/** Enough to be worth a trip to a worker, and far within its limits. */
const BATCH_MS = 2000;
const BATCH_CHARACTERS = 8_000_000;

function pageText(section: SectionFile, key: string): PageText | undefined {
  try {
    const { html, recognised, files, ink } = pageIn(section, key).content();
    const inkml = ink();
    return { key, html, recognised, inkHash: inkml && digest(inkml), files };
  } catch (error) {
    if (!isFailure(error)) throw error;
    return undefined;
  }
}

/** The first few of these pages, and at least one. A damaged page is undefined. */
export function readPageTexts(path: string, pageKeys: string[]): (PageText | undefined)[] {
  return withSection(path, (section) => {
    const endsAt = performance.now() + BATCH_MS;
    const texts: (PageText | undefined)[] = [];
    let characters = 0;
    for (const key of pageKeys) {
      const text = pageText(section, key);
      texts.push(text);
      characters += text?.html.length ?? 0;
      if (characters > BATCH_CHARACTERS || performance.now() > endsAt) break;
    }
    return texts;
  });
}
