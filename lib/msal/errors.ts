import { z } from 'zod';
import { Failure } from '../platform/errors.ts';

// biome-ignore format: a table
const EXPLANATIONS: [codes: number[], text: string][] = [
  [[70002, 7000218], 'The app registration is not a public client. Under Authentication, turn on "Allow public client flows" and list http://localhost under "Mobile and desktop applications".'],
  [[530035], "The tenant's security defaults block device-code sign-in. Use the browser: run bootstrap without --device-code."],
  [[700016, 700038], "No app registration has this id in the account's directory. Check ONENOTE_CLIENT_ID, and the registration's supported account types."],
  [[50011, 500113], 'The registration lacks the redirect URI. Under Authentication, add http://localhost for "Mobile and desktop applications".'],
  [[50194, 50059, 90002, 900023], "The authority does not fit the registration. For a single-tenant app, end ONENOTE_AUTHORITY with the tenant's id in place of common."],
  [[9002331, 9002346], 'The registration is for personal accounts only. End ONENOTE_AUTHORITY with consumers in place of common.'],
  [[50020, 500200], "The registration does not accept this kind of account. Widen its supported account types, or use an account of its tenant."],
  [[65001, 65004, 90094, 90095], 'Consent was declined or withdrawn, or needs an administrator. Accept the prompt, or ask for admin consent to the Notes permissions.'],
  [[70011], 'A scope was refused. Personal accounts cannot reach users/, sites/ or groups/: leave ONENOTE_LOCATIONS at me, without --all-notebooks.'],
  [[53000, 53001, 53003], "A Conditional Access policy blocks this sign-in. Ask the tenant's administrator."],
  [[50076, 50078, 50079, 70043], "The tenant's policy asks for a fresh sign-in or a second factor."],
  [[70000], "Microsoft does not accept the grant. For a personal account this happens through the common authority or a tenant's: if it comes again, end ONENOTE_AUTHORITY with consumers."],
  [[70008, 700082], 'The sign-in expired, as it does after 90 days without use.'],
  [[50173, 50133], 'The sign-in was revoked, as it is by a password change.'],
  [[50053, 50057], 'The account is locked or disabled.'],
  [[70019, 70020], 'The device code expired before it was entered.'],
];

/** OAuth errors that trying again does not mend. Anything else is taken for an outage. */
const FINAL =
  /^(invalid_(grant|client|scope|request|resource)|unauthorized_client|access_denied|authorization_declined|expired_token|(interaction|consent|login)_required|no_tokens_found|no_account_in_silent_request|(refresh_token|device_code)_expired|bad_token)$/;

/** The error as Microsoft's endpoint words it, or as MSAL does. */
const described = z.union([
  z.object({ error: z.string(), error_description: z.string().catch('') }),
  z
    .object({ errorCode: z.string(), errorMessage: z.string().catch('') })
    .transform(({ errorCode, errorMessage }) => ({ error: errorCode, error_description: errorMessage })),
]);

/** Microsoft's own description is never passed on, as it can name the account. */
export function signInFailure(cause: unknown, nextStep: string): Failure {
  const { error = '', error_description: description = '' } = described.safeParse(cause).data ?? {};
  const number = /AADSTS(\d+)/.exec(description)?.[1];
  const code = number ? `AADSTS${number}` : /^\w{1,60}$/.exec(error)?.[0];
  const explanation = EXPLANATIONS.find(([codes]) => codes.includes(Number(number)))?.[1];
  if (explanation || FINAL.test(error)) {
    const message = [`Microsoft refused the sign-in (${code}).`, explanation, nextStep].filter(Boolean).join(' ');
    return new Failure('signed-out', message, { code });
  }
  const message = `Microsoft's token service is unavailable${code ? ` (${code})` : ''}. Check the network, and try again in a few minutes.`;
  return new Failure('unavailable', message, { code });
}
