import { Failure, ignoring, isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { bootstrapCommand } from '../platform/settings.ts';
import { canRefresh, homeAccountId, withoutAccessTokens } from './cache.ts';
import { markDead, readSignIn, type SignIn, saveRefresh } from './store.ts';

const PERSONAL_TENANT = '9188040d-6c67-4c5b-b112-36a304b66dad';

export async function requireSignIn(runtime: Runtime): Promise<SignIn> {
  const signIn = await readSignIn(runtime);
  if (signIn && canRefresh(signIn.cache)) return signIn;
  throw new Failure(
    'signed-out',
    `Nobody is signed in to Microsoft. Sign in with ${bootstrapCommand(runtime.settings)}.`,
    {
      code: 'no-sign-in',
    },
  );
}

/** Microsoft can refuse a personal account's refresh through `/common`, where it let the account sign in. */
function refreshAuthority({ authority, cache }: SignIn): string {
  const isPersonal = homeAccountId(cache)?.endsWith(PERSONAL_TENANT);
  return isPersonal ? authority.replace(/\/common$/i, '/consumers') : authority;
}

/** Redeems the refresh token, and resolves to the sign-in that is then to be stored. */
export async function refreshed(runtime: Runtime, signIn: SignIn, force: boolean): Promise<SignIn> {
  const { withMsal } = await import('./client.ts');
  // Short of forcing, this is reached only when the access token is spent, which MSAL cannot always tell.
  const loaded = force ? signIn.cache : withoutAccessTokens(signIn.cache);
  const client = { authority: refreshAuthority(signIn), clientId: signIn.clientId, cache: loaded };
  const nextStep = `Sign in again with ${bootstrapCommand(runtime.settings)}.`;
  try {
    const cache = await withMsal(runtime.settings, client, nextStep, async ({ app }) => {
      const [account] = await app.getAllAccounts();
      if (!account) throw { error: 'no_tokens_found' };
      await app.acquireTokenSilent({ account, scopes: signIn.scopes, forceRefresh: force });
    });
    return { ...signIn, cache, refreshedAt: runtime.clock.now(), dead: undefined };
  } catch (error) {
    if (!isFailure(error, 'signed-out')) throw error;
    if ((await markDead(runtime, signIn).catch(ignoring('store-unavailable'))) !== false) throw error;
    throw new Failure('unavailable', 'The Microsoft token was replaced just now. Try again.', { code: 'replaced' });
  }
}

/** Refreshes now, however long the access token has left, and stores the result. */
export async function forceRefresh(runtime: Runtime): Promise<void> {
  const signIn = await requireSignIn(runtime);
  await saveRefresh(runtime, await refreshed(runtime, signIn, true));
}

export function logAuthFailure({ log }: Runtime, error: unknown): void {
  const retryable = !isFailure(error, 'signed-out');
  log('graph-auth-failure', { retryable, ...errorFields(error) }, retryable ? 'WARNING' : 'ERROR');
}
