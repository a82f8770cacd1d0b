import type { Account } from '../account.ts';
import { GraphError, type Incoming, type Reply } from '../http.ts';
import { USER } from '../ids.ts';
import type { SignIn } from '../sign-in.ts';
import { StateFile } from '../state-file.ts';
import { Copies } from './copies.ts';
import { READS } from './reads.ts';

const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
const PATH = /^\/(v1\.0|beta)\/(me|users\('[^/]+'\)|users\/[^/]+|(?:sites|groups)\/[^/]+)\/onenote\/(.+?)\/?$/;

/** OneNote's API over an account: who may ask, and which handler answers. */
export class GraphService {
  readonly #account: Account;
  readonly #signIn: SignIn;
  readonly #copies: Copies;
  readonly #stateFile: StateFile | undefined;

  constructor(account: Account, signIn: SignIn, stateFile?: string) {
    this.#account = account;
    this.#signIn = signIn;
    this.#copies = new Copies(account);
    this.#stateFile = stateFile ? new StateFile(stateFile, account) : undefined;
  }

  async answer(request: Incoming, path: string): Promise<Reply> {
    // Only writes need the HTML parser, and the demo starts faster without it.
    const routes = request.method === 'GET' ? READS : (await import('./writes.ts')).WRITES;
    this.#stateFile?.reload();
    try {
      this.#copies.finishDue();
      this.#account.moveDueStamps();
      const [, version = '', owner = '', rest = ''] = PATH.exec(path) ?? [];
      const location = this.#locationOf(owner);
      this.#authorize(request, location);
      const [collection, id = '', ...tail] = rest.split('/');
      const handle = routes[`${request.method} ${[collection, ...(id ? ['*'] : []), ...tail].join('/')}`];
      if (!handle) throw new GraphError(400, 'BadRequest', 'Resource not found for a segment of the path.');
      if (request.body.length > MAX_REQUEST_BYTES) throw new GraphError(413, 20008, 'The request is too large.');
      const account = this.#account;
      const root = `${account.origin}/${version}/${location === 'me' ? `users/${account.user.email}` : location}/onenote`;
      return handle({ account, copies: this.#copies, request, version, location, root }, id);
    } catch (error) {
      if (error instanceof GraphError) return error.reply;
      throw error;
    } finally {
      this.#copies.finishDue();
      this.#stateFile?.save();
    }
  }

  /** A user is named by id or address, in any letter case, as `users/NAME` or `users('NAME')`. */
  #locationOf(owner: string): string {
    if (/^(sites|groups)/.test(owner)) return owner;
    const path = owner.replace(/^users\('(.*)'\)$/, 'users/$1').toLowerCase();
    const { user, notebooks } = this.#account;
    // Resource URLs name the default user in every account.
    const own = [user.email, user.objectId, USER.email].map((name) => `users/${name.toLowerCase()}`);
    if (!path.startsWith('users/') || own.includes(path)) return 'me';
    return notebooks.find(({ location }) => location.toLowerCase() === path)?.location ?? path;
  }

  #authorize({ method, headers }: Incoming, location: string): void {
    const scopes = this.#signIn.scopesOf(/^Bearer (.+)$/i.exec(String(headers.authorization))?.[1]);
    if (!scopes) throw new GraphError(401, 40001, 'The access token is missing, wrong or expired.');
    const wide = location !== 'me' || this.#account.quirks.meNeedsAllScopes;
    const enough = (scope: string) =>
      scope.startsWith(method === 'GET' ? 'notes.read' : 'notes.readwrite') && (!wide || scope.endsWith('.all'));
    if (!scopes.some(enough)) throw new GraphError(403, 40004, 'The token lacks the scope for this request.');
    if (location !== 'me' && !this.#account.notebooks.some((notebook) => notebook.location === location)) {
      throw new GraphError(404, location.startsWith('groups') ? 20160 : 20102, 'There is no such user, site or group.');
    }
  }
}
