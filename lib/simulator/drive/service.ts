// The part of the drive API that leads to section files, and the host that serves their bytes.
import { hash, randomUUID } from 'node:crypto';
import type { Account } from '../account.ts';
import { MINUTE, stamp } from '../clock.ts';
import { GraphError, type Incoming, json, type Reply } from '../http.ts';
import type { Section } from '../model.ts';
import type { SignIn } from '../sign-in.ts';
import { type DriveItem, describeItem, driveId, itemAtPath, itemWithId, rootOf } from './items.ts';

export const DRIVE_PATH = /^\/(?:v1\.0|beta)\/(?:drives\/|shares\/|(?:me|(?:users|sites|groups)\/[^/]+)\/drive\/)/;
const IN_DRIVE =
  /^\/[^/]+\/(?:drives\/([^/]+)|(.+?)\/drive)\/(?:items\/([^/]+)|root(?::(.*?):?)?)(?:\/(children|content))?$/;
const SHARED = /^\/[^/]+\/shares\/u!([\w-]+)\/driveItem$/;
const LINK = /^\/(?:(.+?)\/)?Documents\/([^/]+)$/;

const REQUESTS_IN_WINDOW = 3000;
const WINDOW_MS = 5 * MINUTE;
const ADDRESS_LIFE_MS = 5 * MINUTE;
const ITEMS_IN_A_REPLY = 200;

const notFound = () => new GraphError(404, 'itemNotFound', 'The resource could not be found.');

export class DriveService {
  /** Bytes to serve for a section, by its id, in place of the file that its pages would make. */
  readonly files = new Map<string, Buffer>();
  /** Where downloads are served, which is not where Graph is. */
  downloadOrigin = '';
  readonly #account: Account;
  readonly #signIn: SignIn;
  readonly #breaches: string[];
  readonly #addresses = new Map<string, { section: Section; expiresAt: number }>();
  readonly #times: number[] = [];

  constructor(account: Account, signIn: SignIn, breaches: string[]) {
    this.#account = account;
    this.#signIn = signIn;
    this.#breaches = breaches;
  }

  answer(request: Incoming, path: string): Reply {
    if (this.#passesLimit()) return json(429, { error: { code: 'activityLimitReached' } }, { 'retry-after': '300' });
    try {
      this.#authorize(request);
      const { location, item, action } = this.#route(path);
      const drive = driveId(this.#account, location);
      if (action === 'content') return this.#redirect(item);
      return action === 'children' ? listing(request, item, drive) : json(200, describeItem(item, drive));
    } catch (error) {
      if (error instanceof GraphError) return error.reply;
      throw error;
    }
  }

  async download({ url, headers }: Incoming): Promise<Reply> {
    const now = this.#account.clock.now();
    if (headers.authorization) this.#breaches.push(`A token was sent to a download address at ${stamp(now)}`);
    const address = this.#addresses.get(url.searchParams.get('key') ?? '');
    if (!address || address.expiresAt < now) return { status: 401 };
    const { writeSection } = await import('../section-file/write.ts');
    const bytes = this.files.get(address.section.id) ?? writeSection(this.#account, address.section);
    const etag = `"${hash('md5', bytes)}"`;
    const from = Number(/^bytes=(\d+)-$/.exec(String(headers.range))?.[1] ?? Infinity);
    if (from >= bytes.length || (headers['if-range'] ?? etag) !== etag)
      return { status: 200, headers: { etag }, body: bytes };
    const range = `bytes ${from}-${bytes.length - 1}/${bytes.length}`;
    return { status: 206, headers: { etag, 'content-range': range }, body: bytes.subarray(from) };
  }

  #passesLimit(): boolean {
    const now = this.#account.clock.now();
    const passes = (this.#times.at(-REQUESTS_IN_WINDOW) ?? -Infinity) > now - WINDOW_MS;
    this.#times.push(now);
    if (passes) this.#breaches.push(`More than ${REQUESTS_IN_WINDOW} drive requests in 5 minutes at ${stamp(now)}`);
    return passes;
  }

  #authorize({ method, headers }: Incoming): void {
    const scopes = this.#signIn.scopesOf(/^Bearer (.+)$/i.exec(String(headers.authorization))?.[1]);
    if (!scopes) throw new GraphError(401, 'InvalidAuthenticationToken', 'The access token is wrong or expired.');
    if (method !== 'GET' || !scopes.some((scope) => scope.startsWith('files.read')))
      throw new GraphError(403, 'accessDenied', 'Access denied.');
  }

  #route(path: string): { location: string; item: DriveItem; action?: string } {
    const account = this.#account;
    const link = SHARED.exec(path)?.[1];
    if (link) {
      const linkPath = URL.parse(Buffer.from(link, 'base64url').toString())?.pathname ?? '';
      const [, location = 'me', name] = LINK.exec(linkPath) ?? [];
      const item = name && itemAtPath(rootOf(account, location), decodeURIComponent(name));
      if (!item) throw notFound();
      return { location, item };
    }
    const match = IN_DRIVE.exec(path);
    if (!match) throw new GraphError(400, 'invalidRequest', 'Invalid request.');
    const [, drive, owner, id, itemPath = '', action] = match;
    const locations = account.notebooks.map((notebook) => notebook.location);
    const location = owner ?? locations.find((each) => driveId(account, each).toLowerCase() === drive?.toLowerCase());
    if (!location) throw notFound();
    const root = rootOf(account, location);
    const item = id ? itemWithId(root, id) : itemAtPath(root, itemPath);
    if (!item) throw notFound();
    return { location, item, action };
  }

  #redirect({ of }: DriveItem): Reply {
    if (of?.type !== 'section') throw notFound();
    const key = randomUUID();
    this.#addresses.set(key, { section: of, expiresAt: this.#account.clock.now() + ADDRESS_LIFE_MS });
    const location = `${this.downloadOrigin}/download/${encodeURIComponent(of.id)}?key=${key}`;
    return { status: 302, headers: { location } };
  }
}

function listing({ url }: Incoming, folder: DriveItem, drive: string): Reply {
  const children = folder.children?.() ?? [];
  const start = Number(url.searchParams.get('$skiptoken'));
  const end = start + ITEMS_IN_A_REPLY;
  const next = new URL(url);
  next.searchParams.set('$skiptoken', String(end));
  return json(200, {
    value: children.slice(start, end).map((child) => describeItem(child, drive)),
    '@odata.nextLink': end < children.length ? next.href : undefined,
  });
}
