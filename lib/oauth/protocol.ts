import { z } from 'zod';
import { addresses } from '../http/addresses.ts';
import type { Settings } from '../platform/settings.ts';
import { consentSchema } from './grants.ts';
import { defineSigner } from './signing.ts';

/** In OAuth, a parameter without a value counts as left out. */
export const optionalParameter = z
  .string()
  .optional()
  .transform((value) => value || undefined);

/** Whether a `resource` parameter means our MCP endpoint, as it does when left out. */
export function namesResource(settings: Settings, given: string | undefined): boolean {
  if (given === undefined) return true;
  const { origin, resource } = addresses(settings);
  const url = URL.parse(given)?.href.replace(/\/$/, '');
  return url === resource || url === origin;
}

/** A code names the grant that it will create. Only one attempt to create it can succeed, so the code works once. */
export const codeSigner = defineSigner(
  'code',
  z.object({ grant: z.string(), consent: consentSchema, redirect: z.string(), challenge: z.string() }),
);
