import type { Settings } from '../platform/settings.ts';

/** `ONENOTE_ACCESS_TOKEN` without the quotes, "Bearer" and line breaks that copying brings along. */
export const pastedToken = ({ ONENOTE_ACCESS_TOKEN }: Settings): string | undefined =>
  ONENOTE_ACCESS_TOKEN?.replace(/^["']?(bearer\s+)?|["']$/gi, '').replace(/\s+/g, '');
