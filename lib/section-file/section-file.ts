// Reads a OneNote section file (`.one`), and gives each page as Graph's HTML and InkML, with its recognised words.
//
// - `store/` reads the containers down to spaces of objects with properties. A section and each of its pages is a space.
// - `page/` translates one page's objects.
// - Only a space's current revision is read, because a file also keeps deleted text.
// - Everything is read on demand: a page when it is reached, its points when its ink is asked for, an embedded file never.
import type { RecognisedWords } from '../page/model/source.ts';
import { ignoring, isFailure } from '../platform/errors.ts';
import type { EmbeddedFile } from './page/embedded.ts';
import { toInkml } from './page/inkml.ts';
import { titleOf, translatePage } from './page/page.ts';
import { recognisedWords } from './page/recognition.ts';
import { FILETIME_EPOCH_MS, Property, Type } from './schema.ts';
import { BlockReader, type Bytes, damaged, readUint64 } from './store/bytes.ts';
import { guidText, type Id, NO_ID } from './store/ids.ts';
import { openStore } from './store/open.ts';
import { type Properties, Space } from './store/properties.ts';
import { Role, type Store } from './store/store.ts';

export type { EmbeddedFile } from './page/embedded.ts';
export { type Bytes, bytesOf } from './store/bytes.ts';

import { clamp } from '../platform/numbers.ts';

export interface FilePageInfo {
  /** The id of the page's space, as `GUID.NUMBER`. It is unique in the file, and may change with the container. */
  key: string;
  /** The lower-case GUID that Graph's links carry as `page-id`. Copies of a page can share it. */
  linkId: string | undefined;
  title: string;
  /** ISO 8601, in whole seconds. */
  created: string | undefined;
  modified: string | undefined;
  /** From 0, as Graph counts. */
  level: number;
  order: number;
}

export interface FilePageContent {
  html: string;
  recognised: RecognisedWords | undefined;
  files: EmbeddedFile[];
  hasInk: boolean;
  /** Decodes every point, which costs more than all the rest. */
  ink(): string | undefined;
}

export interface FilePage {
  info: FilePageInfo;
  /** Throws a `Failure` if this page cannot be read. `urlOf` names an embedded file, given a key that lasts. */
  content(urlOf?: (key: string) => string): FilePageContent;
}

export interface SectionFile {
  /** In display order, one at a time: a page that is let go takes no memory. A damaged page is still listed. */
  pages(): Generator<FilePage>;
  page(key: string): FilePage | undefined;
}

const YEAR_1980_MS = Date.UTC(1980, 0);
const YEAR_9999_MS = Date.UTC(9999, 0);

/** Reading past the end of a buffer means that the file lied about a length. */
function guarded<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof RangeError ? damaged('a length is out of range') : error;
  }
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return guarded(read);
  } catch (error) {
    return ignoring('invalid')(error);
  }
}

function isoTime(ms: number): string | undefined {
  return ms > YEAR_1980_MS && ms < YEAR_9999_MS ? `${new Date(ms).toISOString().slice(0, 19)}Z` : undefined;
}

function fileTime(properties: Properties | undefined, property: number): string | undefined {
  const bytes = properties?.bytes(property);
  return bytes?.length === 8 ? isoTime(Math.round(readUint64(bytes, 0) / 10_000) - FILETIME_EPOCH_MS) : undefined;
}

function describe(metadata: Properties | undefined) {
  const guid = metadata?.bytes(Property.linkGuid);
  const level = metadata?.integer(Property.level) ?? 1;
  return {
    linkId: guid?.length === 16 ? guidText(guid) : undefined,
    title: metadata?.text(Property.cachedTitle) ?? '',
    created: fileTime(metadata, Property.created),
    level: clamp(level - 1, 0, 2),
  };
}

/** A page as the section lists it. `summary` is the section's own copy of its metadata. */
interface Entry {
  space: Id;
  key: string;
  order: number;
  summary: () => Properties | undefined;
}

function listPages(file: BlockReader, store: Store): Map<string, Entry> {
  const revision = store.current(store.sectionSpace);
  const entries = new Map<string, Entry>();
  if (!revision) return entries;
  const section = new Space(file, revision).root(Role.content);
  if (section?.type !== Type.section) throw damaged('it holds no section');
  for (const series of new Set(section.properties.slots(Property.children))) {
    const properties = series?.properties;
    // Pages that are lost are listed as one that cannot be read.
    if (!properties) {
      entries.set('lost', { space: NO_ID, key: 'lost', order: entries.size, summary: () => undefined });
      continue;
    }
    const summaries = properties.slots(Property.pageSummaries);
    for (const [index, space] of properties.spaces(Property.pageSpaces).entries()) {
      const key = store.ids.text(space);
      const summary = () => ifReadable(() => summaries[index]?.properties);
      if (!entries.has(key)) entries.set(key, { space, key, order: entries.size, summary });
    }
  }
  return entries;
}

/** Undefined for a page that has been deleted. */
function readPage(file: BlockReader, store: Store, entry: Entry): FilePage | undefined {
  const revision = store.current(entry.space);
  if (!revision) return undefined;
  const space = new Space(file, revision);
  const metadata = space.root(Role.metadata)?.properties ?? entry.summary();
  if (metadata?.has(Property.deleted)) return undefined;
  const contents = space.root(Role.content)?.properties.objects(Property.content);
  const page = contents?.find(({ type }) => type === Type.page)?.properties;
  if (!page) throw damaged('a page has no content');

  const described = describe(metadata);
  const versionTime = fileTime(space.root(Role.version)?.properties, Property.modified);
  const modified = versionTime ?? isoTime(YEAR_1980_MS + 1000 * (page.integer(Property.modifiedSeconds) ?? 0));
  const info = { ...described, key: entry.key, order: entry.order, title: titleOf(page, described.title), modified };

  const content = (urlOf: (key: string) => string): FilePageContent => {
    const { html, ink, files } = translatePage(page, info, (id) => urlOf(store.ids.text(id)));
    const recognised = ink.isEmpty ? undefined : recognisedWords(page);
    return { html, recognised, files, hasInk: !ink.isEmpty, ink: () => guarded(() => toInkml(ink.place())) };
  };
  return { info, content: (urlOf = (key) => `section-file:${key}`) => guarded(() => content(urlOf)) };
}

/** Throws a `Failure` that says why, if the file as a whole cannot be read. */
export function openSection(bytes: Bytes): SectionFile {
  const file = new BlockReader(bytes);
  const store = guarded(() => openStore(file));
  const entries = guarded(() => listPages(file, store));

  function pageOf(entry: Entry): FilePage | undefined {
    try {
      return guarded(() => readPage(file, store, entry));
    } catch (error) {
      if (!isFailure(error)) throw error;
      const info = { ...describe(entry.summary()), key: entry.key, order: entry.order, modified: undefined };
      return {
        info,
        content() {
          throw error;
        },
      };
    }
  }

  return {
    *pages() {
      for (const entry of entries.values()) {
        const page = pageOf(entry);
        if (page) yield page;
      }
    },
    page(key) {
      const entry = entries.get(key);
      return entry && pageOf(entry);
    },
  };
}
