// Microsoft documents no way from a section to its file. The ids and links that Graph gives suggest several, and each
// has been seen on some kind of account, so they are tried in turn.
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { foldName } from '../../page/model/names.ts';
import type { SectionPlace } from '../../page/model/source.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import { locationUrl } from '../urls.ts';
import { CUT_OFF, cutOff, type DriveRequests } from './requests.ts';

const MAX_REPLIES_IN_A_LISTING = 50;
const MAX_TRIES = 3;

const itemSchema = z.object({
  id: z.string().min(1),
  name: z.string().default(''),
  package: z.object({ type: z.string().nullish() }).nullish(),
  parentReference: z.object({ driveId: z.string().nullish() }).nullish(),
});
const listingSchema = z.object({ value: z.array(itemSchema), '@odata.nextLink': z.string().nullish() });

type Item = z.infer<typeof itemSchema>;

/** A folder's children, and the URL of the drive that it was reached through. */
interface Folder {
  drive: string;
  children: Item[];
}

const encodePath = (names: string[]) => names.map((name) => encodeURIComponent(name.toWellFormed())).join('/');
const itemUrl = (drive: string, id: string) => `${drive}/items/${encodePath([id])}`;

/** A personal item's id is OneNote's without its prefix. A work item's GUID is probably SharePoint's unique id. */
const itemIdOf = (oneNoteId: string): string => oneNoteId.replace(/^\d-/, '');

/** The paths in its drive that a notebook's link may mean. */
function pathsIn(link: URL | null): string[] {
  const names = link?.pathname.split('/').filter(Boolean) ?? [];
  if (names.some((name) => name.endsWith('.aspx'))) return [];
  // SharePoint's links are /personal/OWNER/LIBRARY/PATH, and a personal account's /DRIVE/PATH.
  const isSharePoint = /^(personal|sites|teams)$/i.test(names[0] ?? '');
  const paths = isSharePoint ? [names.slice(3)] : [names.slice(1), names];
  return paths.map((path) => path.join('/')).filter(Boolean);
}

export class Routes {
  readonly #requests: DriveRequests;
  readonly #baseUrl: string;
  /** By notebook id, with what went wrong on the way. */
  readonly #notebooks = new Map<string, { folder: Folder | undefined; misses: Failure[] }>();
  readonly #groups = new Map<string, Folder>();

  constructor(requests: DriveRequests, baseUrl: string) {
    this.#requests = requests;
    this.#baseUrl = baseUrl;
  }

  /** Where the section's bytes may be, surest first. `misses` collects why routes failed. */
  async *contentUrls(place: SectionPlace, misses: Failure[]): AsyncIterable<string> {
    const { notebook, groups, section } = place;
    const listed = await this.#fromListings(place, misses).catch(missed(misses));
    if (listed) yield `${listed}/content`;
    for (const url of this.#urlsOfId(place, itemIdOf(section.id))) if (url.item !== listed) yield `${url.item}/content`;
    const inNotebook = encodePath([...groups, `${section.name}.one`]);
    for (const path of pathsIn(URL.parse(notebook.webUrl ?? '')))
      yield `${this.#ownersDrive(place)}/root:/${path}/${inNotebook}:/content`;
  }

  async #fromListings(place: SectionPlace, misses: Failure[]): Promise<string | undefined> {
    const { notebook, groups, section } = place;
    const found = this.#notebooks.get(notebook.id) ?? (await this.#findNotebook(place));
    this.#notebooks.set(notebook.id, found);
    misses.push(...found.misses);
    let { folder } = found;
    for (const name of groups) {
      const group = folder && childNamed(folder, name);
      if (!folder || !group) return undefined;
      const drive = this.#driveOf(group, folder.drive);
      const url = itemUrl(drive, group.id);
      folder = this.#groups.get(url) ?? (await this.#list(drive, url));
      this.#groups.set(url, folder);
    }
    if (!folder) return undefined;
    const file =
      folder.children.find(({ id }) => id === itemIdOf(section.id)) ?? childNamed(folder, `${section.name}.one`);
    return file && itemUrl(this.#driveOf(file, folder.drive), file.id);
  }

  async #findNotebook(place: SectionPlace) {
    const misses: Failure[] = [];
    for (const route of this.#routesToNotebook(place)) {
      const folder = await route().catch(missed(misses));
      if (folder) return { folder, misses: [] };
    }
    return { folder: undefined, misses };
  }

  #routesToNotebook(place: SectionPlace): (() => Promise<Folder | undefined>)[] {
    const { id, webUrl } = place.notebook;
    const link = URL.parse(webUrl ?? '');
    const drive = this.#ownersDrive(place);
    const ids = new Set([itemIdOf(id), link?.searchParams.get('resid') || itemIdOf(id)]);
    const byId = [...ids]
      .flatMap((itemId) => this.#urlsOfId(place, itemId))
      .map((urls) => () => this.#list(urls.drive, urls.item));
    const lookUps = pathsIn(link).map((path) => `${drive}/root:/${path}`);
    if (link) lookUps.unshift(`${this.#baseUrl}/shares/u!${Buffer.from(link.href).toString('base64url')}/driveItem`);
    const byLink = lookUps.map((url) => () => this.#listIfNotebook(drive, url));
    const isPersonal = id.startsWith('0-');
    return isPersonal ? [...byId, ...byLink] : [...byLink, ...byId];
  }

  /** A personal item's id starts with its drive's. */
  #urlsOfId(place: SectionPlace, id: string): { drive: string; item: string }[] {
    const driveId = /^(\w+)!/.exec(id)?.[1];
    const drives = [driveId && `${this.#baseUrl}/drives/${driveId}`, this.#ownersDrive(place)];
    return drives.filter((drive) => drive !== undefined).map((drive) => ({ drive, item: itemUrl(drive, id) }));
  }

  #ownersDrive({ location }: SectionPlace): string {
    return `${locationUrl(this.#baseUrl, location)}/drive`;
  }

  #driveOf({ parentReference }: Item, reachedThrough: string): string {
    const id = parentReference?.driveId;
    return id ? `${this.#baseUrl}/drives/${encodePath([id])}` : reachedThrough;
  }

  /** A link is only a hint, and what it leads to is not looked into unless it is a notebook. */
  async #listIfNotebook(reachedThrough: string, url: string): Promise<Folder | undefined> {
    const item = await this.#read(url, itemSchema);
    if (item.package?.type?.toLowerCase() !== 'onenote') return undefined;
    const drive = this.#driveOf(item, reachedThrough);
    return this.#list(drive, itemUrl(drive, item.id));
  }

  async #list(drive: string, folderUrl: string): Promise<Folder> {
    const children: Item[] = [];
    let url: string | null | undefined = `${folderUrl}/children`;
    for (let replies = 0; url && replies < MAX_REPLIES_IN_A_LISTING; replies++) {
      const reply: z.infer<typeof listingSchema> = await this.#read(url, listingSchema);
      children.push(...reply.value);
      url = reply['@odata.nextLink'];
    }
    return { drive, children };
  }

  async #read<T>(url: string, schema: z.ZodType<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return schema.parse(await json((await this.#requests.toGraph(url)).body));
      } catch (error) {
        const failure = isFailure(error) ? error : cutOff();
        if (failure.code !== CUT_OFF || tries >= MAX_TRIES) throw failure;
      }
    }
  }
}

function childNamed({ children }: Folder, name: string): Item | undefined {
  const exact = children.find((child) => child.name === name);
  return exact ?? children.find((child) => foldName(child.name) === foldName(name));
}

/** For `.catch()`: notes a failure that another route may not have. */
function missed(misses: Failure[]) {
  return (error: unknown): undefined => {
    if (!isFailure(error, 'not-found', 'forbidden', 'unavailable')) throw error;
    misses.push(error);
  };
}
