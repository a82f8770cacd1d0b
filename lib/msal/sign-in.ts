import { randomUUID } from 'node:crypto';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { machineTimeZone } from './account.ts';
import { withMsal } from './client.ts';
import { type ExtraScopes, scopesFor } from './scopes.ts';
import { saveSignIn } from './store.ts';

interface Prompt extends ExtraScopes {
  deviceCode: boolean;
  /** Sends the person to `url`, where a device-code sign-in asks for `code`. */
  show(url: string, code?: string): void;
}

/** The one interactive sign-in. It starts from an empty cache, so that the store only ever holds one account. */
export async function signInInteractively(runtime: Runtime, prompt: Prompt): Promise<void> {
  const { settings, clock } = runtime;
  const { ONENOTE_CLIENT_ID: clientId, ONENOTE_AUTHORITY: authority } = settings;
  if (!clientId) {
    throw new Failure('invalid', "Set ONENOTE_CLIENT_ID to your Entra app registration's id: see docs/sign-in.md.");
  }
  const scopes = scopesFor(settings, prompt);
  const cache = await withMsal(settings, { authority, clientId, cache: '' }, '', ({ app, reach }) =>
    prompt.deviceCode
      ? app.acquireTokenByDeviceCode({
          scopes,
          deviceCodeCallback({ verificationUri, userCode }) {
            // MSAL takes a refusal for a reply with every field missing.
            if (!userCode) throw new Error('No device code');
            prompt.show(verificationUri, userCode);
          },
        })
      : app.acquireTokenInteractive({
          scopes,
          prompt: 'select_account',
          openBrowser: async (url) => prompt.show(reach(url)),
          successTemplate: 'Signed in. Close this tab and return to the terminal.',
          errorTemplate: 'The sign-in failed. The terminal says why.',
        }),
  );
  const now = clock.now();
  await saveSignIn(runtime, {
    id: randomUUID(),
    authority,
    clientId,
    scopes,
    cache,
    timeZone: machineTimeZone(),
    signedInAt: now,
    refreshedAt: now,
  });
}
