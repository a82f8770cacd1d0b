// A folder of section files as a source of notes: OneNote's backup folder, or a notebook downloaded from OneDrive.
//
// - Folders are notebooks and section groups, and each `.one` file is a section.
// - A scan lists them, and a section's stamp is its file's time. The latest scan leads from an id to a file.
// - Files are only read, and parsed in a worker. Nothing here is a request, so there is no quota.
import { LRUCache } from 'lru-cache';
import { compute } from '../compute/compute.ts';
import type { PageInfo, Reader, Source } from '../page/model/source.ts';
import type { Clock } from '../platform/clock.ts';
import { Failure } from '../platform/errors.ts';
import { digest } from '../platform/hash.ts';
import { type FolderSection, type Scan, scanFolder } from './scan.ts';

const RESOURCES = 'section-file:/resources/';
const RESOURCE = /^section-file:\/resources\/(.+)!([^!/]+)\/\$value$/;
const NO_QUOTA = { perHour: Infinity, leftThisHour: Number.MAX_SAFE_INTEGER, backgroundLeft: Infinity };

/** A section's pages by id. `key` finds one in the file. */
type Listing = Map<string, { info: PageInfo; key: string }>;

function found<T>(item: T | undefined, kind: string): T {
  if (item === undefined) throw new Failure('not-found', `The folder has no ${kind} with that id.`);
  return item;
}

/** A page's id ends in its section's, since copies of a page in two files share their GUID. */
async function listingOf(section: FolderSection): Promise<Listing> {
  const listing: Listing = new Map();
  const idOf = (name: string) => `page-${digest(name).slice(0, 16)}!${section.id}`;
  for (const { key, modified, ...page } of await compute.listFilePages(section.path)) {
    // The GUID outlasts a change of container, and the key does not.
    const lastingId = idOf(page.linkId ?? key);
    const id = listing.has(lastingId) ? idOf(key) : lastingId;
    listing.set(id, { key, info: { ...page, id, stamp: modified ?? page.created ?? section.stamp } });
  }
  return listing;
}

class Folder {
  readonly #root: string;
  #latest: Scan | undefined;
  readonly #listings = new LRUCache<string, Promise<Listing>>({ max: 1000 });

  constructor(root: string) {
    this.#root = root;
  }

  async scan(): Promise<Scan> {
    this.#latest = await scanFolder(this.#root);
    return this.#latest;
  }

  async latest(): Promise<Scan> {
    return this.#latest ?? this.scan();
  }

  /** Another process may have seen a section that this one has not. */
  async section(id: string): Promise<FolderSection> {
    return found((await this.latest()).sections.get(id) ?? (await this.scan()).sections.get(id), 'section');
  }

  listing(section: FolderSection): Promise<Listing> {
    const version = `${section.id} ${section.stamp}`;
    let listing = this.#listings.get(version);
    if (!listing) {
      listing = listingOf(section);
      listing.catch(() => this.#listings.delete(version));
      this.#listings.set(version, listing);
    }
    return listing;
  }

  async page(id: string) {
    const sectionId = id.slice(id.indexOf('!') + 1);
    const section = await this.section(sectionId).catch(() => found<FolderSection>(undefined, 'page'));
    return { section, ...found((await this.listing(section)).get(id), 'page') };
  }
}

/** `inTime` throws once the work may not go on. */
function readerOf(folder: Folder, inTime: () => void): Reader {
  const container = async (id: string) => found((await folder.latest()).containers.get(id), 'notebook or group');
  const tree = async () => (await folder.scan()).notebooks;
  return {
    tree,
    notebooks: tree,
    children: ({ id }) => container(id),
    groups: async (id) => (await container(id)).groups,
    section: (id) => folder.section(id),
    async pages(sectionId) {
      inTime();
      const listing = await folder.listing(await folder.section(sectionId));
      return Array.from(listing.values(), ({ info }) => info);
    },
    async page(id) {
      const { section, info } = await folder.page(id);
      return { ...info, sectionId: section.id };
    },
    async content(id) {
      inTime();
      const { section, key } = await folder.page(id);
      return compute.readFilePage(section.path, key, `${RESOURCES}${id}!`);
    },
    async resource(url, { maxBytes }) {
      const [, pageId = '', fileKey = ''] = found(url.match(RESOURCE) ?? undefined, 'picture or file');
      const { section, key } = await folder.page(pageId);
      const { bytes, type } = await compute.readEmbeddedFile(section.path, key, fileKey, maxBytes);
      return { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), type };
    },
  };
}

export function openFolder(root: string, clock: Clock): Source {
  const folder = new Folder(root);
  return {
    isFolder: true,
    session({ deadline }, work) {
      const reader = readerOf(folder, () => {
        if (clock.now() > deadline) throw new Failure('out-of-budget', 'The section files are still being read.');
      });
      return work({ requests: 0, at: () => reader });
    },
    quota: async () => NO_QUOTA,
    clockSkewMs: () => 0,
  };
}
