import { isLoopback, type Settings } from '../platform/settings.ts';

const FILES_SCOPE = 'Files.Read';

export interface ExtraScopes {
  allNotebooks?: boolean;
  files?: boolean;
}

export const isFilesScope = (scope: string): boolean => scope.endsWith(`/${FILES_SCOPE}`);

export function scopesFor(settings: Settings, { allNotebooks, files }: ExtraScopes = {}): string[] {
  const names = ['Notes.Read', 'Notes.ReadWrite'];
  // The `.All` scopes exist only for work accounts: asking a personal one for them breaks its sign-in.
  const hasOtherOwners = settings.ONENOTE_LOCATIONS.some((location) => location !== 'me');
  if (allNotebooks || hasOtherOwners) names.push('Notes.Read.All', 'Notes.ReadWrite.All');
  if (files) names.push(FILES_SCOPE);

  const graph = new URL(settings.GRAPH_BASE_URL);
  const resource = isLoopback(graph) ? 'https://graph.microsoft.com' : graph.origin;
  return names.map((name) => `${resource}/${name}`);
}
