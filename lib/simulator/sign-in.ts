import { hash, randomUUID } from 'node:crypto';
import { type Clock, DAY, MINUTE, SECOND } from './clock.ts';
import { escapeHtml } from './html/output.ts';
import { type Incoming, json, type Reply } from './http.ts';
import { guid, type User } from './ids.ts';
import type { Quirks } from './quirks.ts';

const REFRESH_TOKEN_LIFE = 90 * DAY;
const CODE_LIFE = 15 * MINUTE;
const PERSONAL_TENANT = '9188040d-6c67-4c5b-b112-36a304b66dad';

interface Grant {
  clientId: string;
  scopes: string[];
  expires: number;
  challenge?: string | null;
  redirectUri?: string;
  nonce?: string | null;
  pollsLeft?: number;
}

/** An OAuth error with one of Microsoft's AADSTS numbers. */
interface Refusal {
  aadsts: number;
  error?: string;
}

const errorOf = ({ aadsts, error = 'invalid_grant' }: Refusal) => ({
  error,
  error_description: `AADSTS${aadsts}: The request was refused. Trace ID: ${randomUUID()}`,
});
const refuse = (refusal: Refusal) => json(400, { ...errorOf(refusal), error_codes: [refusal.aadsts] });
const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
const scopesIn = (params: URLSearchParams) => (params.get('scope') ?? '').split(' ').filter(Boolean);
const shortName = (scope: string) => scope.replace(/^.*\//, '').toLowerCase();

/** A page that makes the browser post these fields to the application. */
function postBack(address: string, fields: [string, string][]): Reply {
  const inputs = fields.map(([name, value]) => `<input type="hidden" name="${name}" value="${escapeHtml(value)}" />`);
  const form = `<form method="post" action="${escapeHtml(address)}">${inputs.join('')}</form>`;
  const body = `<!DOCTYPE html><title>Signing in</title>${form}<script>document.forms[0].submit()</script>`;
  return { status: 200, headers: { 'content-type': 'text/html; charset=utf-8' }, body };
}

/** Microsoft's sign-in for a public client, with a user who agrees to everything at once. */
export class SignIn {
  readonly permanentToken = `simulated-${randomUUID()}`;
  /** Tokens issued by each kind of grant, and all requests received. */
  readonly counts = { requests: 0, authorizationCode: 0, deviceCode: 0, refresh: 0 };
  /** While set, every request gets a 503 or a closed connection. */
  outage: false | 'unavailable' | 'cut' = false;
  /** While set, every sign-in and refresh is refused with this error. */
  refusal: Refusal | undefined;
  /** Security defaults: device-code sign-in gets AADSTS530035. */
  deviceCodeBlocked = false;
  /** Polls that a device code stays pending for. */
  pendingPolls = 0;
  accessTokenSeconds = 3600;
  /** The scopes of the latest sign-in or refresh, as they were asked for. */
  lastScopes: string[] = [];

  readonly #clock: Clock;
  readonly #quirks: Quirks;
  readonly #user: User;
  readonly #pasted = new Set([this.permanentToken]);
  readonly #grants = new Map<string, Grant>();

  constructor(clock: Clock, quirks: Quirks, user: User) {
    this.#user = user;
    this.#clock = clock;
    this.#quirks = quirks;
  }

  /** As a password change does: ends every token, or only the access tokens. */
  revoke(kind: 'all' | 'access' = 'all'): void {
    for (const token of this.#grants.keys()) if (kind === 'all' || token.startsWith(kind)) this.#grants.delete(token);
  }

  /** A new token to paste, with every scope. A work account's is a JWT that names its user; a personal one's is opaque. */
  pastedToken(form: 'jwt' | 'opaque'): string {
    const claims = { ...this.#identity(), uti: randomUUID() };
    const token = form === 'jwt' ? `${encode({ alg: 'none' })}.${encode(claims)}.` : `simulated-${randomUUID()}`;
    this.#pasted.add(token);
    return token;
  }

  /** What an access token may do, as short lower-case names; undefined when it is not valid. */
  scopesOf(token: string | undefined): string[] | undefined {
    if (token && this.#pasted.has(token)) return ['notes.readwrite.all', 'files.read'];
    const grant = this.#find('access', token);
    return grant && grant.expires > this.#clock.now() ? grant.scopes.map(shortName) : undefined;
  }

  answer({ method, url, body }: Incoming): Reply | undefined {
    this.counts.requests++;
    if (this.outage) return this.outage === 'cut' ? undefined : { status: 503, body: 'Service Unavailable' };
    const [, tenant, ...rest] = url.pathname.split('/');
    const form = new URLSearchParams(body.toString());
    switch (`${method} ${rest.join('/')}`) {
      case 'GET v2.0/.well-known/openid-configuration':
        return json(200, {
          issuer: `https://${url.host}/${tenant}/v2.0`,
          authorization_endpoint: `${url.origin}/${tenant}/oauth2/v2.0/authorize`,
          token_endpoint: `${url.origin}/${tenant}/oauth2/v2.0/token`,
          device_authorization_endpoint: `${url.origin}/${tenant}/oauth2/v2.0/devicecode`,
          end_session_endpoint: `${url.origin}/${tenant}/oauth2/v2.0/logout`,
          jwks_uri: `${url.origin}/${tenant}/discovery/v2.0/keys`,
        });
      case 'GET oauth2/v2.0/authorize':
        return this.#authorize(url.searchParams);
      case 'POST oauth2/v2.0/devicecode':
        return this.#deviceCode(form, url.origin);
      case 'POST oauth2/v2.0/token':
        return this.#token(form, url.origin, tenant);
      default:
        return { status: 404 };
    }
  }

  #authorize(params: URLSearchParams): Reply {
    const redirectUri = params.get('redirect_uri') ?? '';
    const target = URL.parse(redirectUri);
    if (!target || !['localhost', '127.0.0.1'].includes(target.hostname)) {
      return refuse({ aadsts: 50011, error: 'invalid_request' });
    }
    const refusal = this.refusal ?? this.#scopeRefusal(params);
    const details = { redirectUri, challenge: params.get('code_challenge'), nonce: params.get('nonce') };
    const outcome = refusal
      ? errorOf(refusal)
      : { code: this.#issue('code', CODE_LIFE, { ...this.#asked(params), ...details }) };
    const fields = Object.entries({ ...outcome, state: params.get('state') ?? '' });
    if (params.get('response_mode') === 'form_post') return postBack(redirectUri, fields);
    target.search = String(new URLSearchParams(fields));
    return { status: 302, headers: { location: target.href } };
  }

  #deviceCode(form: URLSearchParams, origin: string): Reply {
    const refusal = this.#scopeRefusal(form);
    if (refusal) return refuse(refusal);
    const [userCode, address] = [randomUUID().slice(0, 8).toUpperCase(), `${origin}/devicelogin`];
    return json(200, {
      device_code: this.#issue('device', CODE_LIFE, { ...this.#asked(form), pollsLeft: this.pendingPolls }),
      user_code: userCode,
      verification_uri: address,
      expires_in: CODE_LIFE / SECOND,
      interval: 1,
      message: `To sign in, open ${address} and enter the code ${userCode}.`,
    });
  }

  #token(form: URLSearchParams, origin: string, tenant?: string): Reply {
    if (this.refusal) return refuse(this.refusal);
    const type = form.get('grant_type') ?? '';
    const [kind, field, counter] = type.endsWith('device_code')
      ? (['device', 'device_code', 'deviceCode'] as const)
      : type === 'refresh_token'
        ? (['refresh', 'refresh_token', 'refresh'] as const)
        : (['code', 'code', 'authorizationCode'] as const);
    const token = form.get(field) ?? '';
    const grant = this.#find(kind, token);
    if (!grant || grant.clientId !== form.get('client_id'))
      return refuse({ aadsts: kind === 'refresh' ? 50173 : 70000 });
    if (grant.expires <= this.#clock.now()) return refuse({ aadsts: kind === 'refresh' ? 700082 : 70008 });
    const { workAccount, commonRefusesRefresh } = this.#quirks;
    if (workAccount && tenant === 'consumers') return refuse({ aadsts: 50020 });
    if (!workAccount && commonRefusesRefresh && kind === 'refresh' && tenant === 'common')
      return refuse({ aadsts: 70000 });
    if (grant.pollsLeft) {
      grant.pollsLeft--;
      return refuse({ aadsts: 70016, error: 'authorization_pending' });
    }
    // A used refresh token stays valid; a code works once.
    if (kind !== 'refresh') this.#grants.delete(token);
    if (kind === 'device' && this.deviceCodeBlocked) return refuse({ aadsts: 530035 });
    if (kind === 'code') {
      const proof = hash('sha256', form.get('code_verifier') ?? '', 'base64url');
      if (grant.challenge && grant.challenge !== proof) return refuse({ aadsts: 501481 });
      if (grant.redirectUri !== form.get('redirect_uri')) return refuse({ aadsts: 500112 });
    }
    const consented = grant.scopes.map(shortName);
    if (scopesIn(form).some((scope) => !consented.includes(shortName(scope)))) return refuse({ aadsts: 65001 });
    this.counts[counter]++;
    return this.#tokens(grant, form.has('scope') ? scopesIn(form) : grant.scopes, origin);
  }

  #tokens({ clientId, scopes: consented, nonce }: Grant, scopes: string[], origin: string): Reply {
    this.lastScopes = scopes;
    const { oid, tid } = this.#identity();
    const iat = Math.floor(this.#clock.now() / SECOND);
    const user = { oid, tid, sub: oid, name: this.#user.name, preferred_username: this.#user.email };
    const claims = { ...user, aud: clientId, iss: `${origin}/${tid}/v2.0`, iat, exp: iat + 3600, ver: '2.0' };
    return json(200, {
      token_type: 'Bearer',
      scope: scopes.filter((scope) => scope !== 'offline_access').join(' '),
      expires_in: this.accessTokenSeconds,
      ext_expires_in: this.accessTokenSeconds,
      access_token: this.#issue('access', this.accessTokenSeconds * SECOND, { clientId, scopes }),
      refresh_token: this.#issue('refresh', REFRESH_TOKEN_LIFE, { clientId, scopes: consented }),
      id_token: `${encode({ alg: 'none' })}.${encode({ ...claims, nonce: nonce ?? undefined })}.`,
      client_info: encode({ uid: oid, utid: tid }),
    });
  }

  #identity() {
    return { oid: this.#user.objectId, tid: this.#quirks.workAccount ? guid('tenant') : PERSONAL_TENANT };
  }

  #scopeRefusal(params: URLSearchParams): Refusal | undefined {
    const wide = scopesIn(params).some((scope) => shortName(scope).endsWith('.all'));
    return wide && !this.#quirks.workAccount ? { aadsts: 70011, error: 'invalid_scope' } : undefined;
  }

  #asked(params: URLSearchParams) {
    return { clientId: params.get('client_id') ?? '', scopes: scopesIn(params) };
  }

  #issue(kind: string, life: number, grant: Omit<Grant, 'expires'>): string {
    const token = `${kind}-${randomUUID()}`;
    this.#grants.set(token, { ...grant, expires: this.#clock.now() + life });
    return token;
  }

  #find(kind: string, token: string | undefined): Grant | undefined {
    return token?.startsWith(kind) ? this.#grants.get(token) : undefined;
  }
}
