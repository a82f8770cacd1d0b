// Downloads section files through the drive API. Its limits are its own, so nothing here is charged to the ledger.
//
// - requests.ts sends, paces and retries, and is the only place that holds the token.
// - routes.ts finds where a section's file may be, and looks only into its notebook's folder.
// - download.ts writes a file to disk as it arrives.
import type { SectionFiles } from '../../page/model/source.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { Download } from './download.ts';
import { type DriveAccess, DriveRequests } from './requests.ts';
import { Routes } from './routes.ts';

export function openDrive(access: DriveAccess): SectionFiles {
  const requests = new DriveRequests(access);
  const routes = new Routes(requests, access.runtime.settings.GRAPH_BASE_URL);
  return {
    usage: requests.usage,
    async download(place, file, maxBytes) {
      const misses: Failure[] = [];
      for await (const url of routes.contentUrls(place, misses)) {
        try {
          return await new Download(requests, file, maxBytes).from(url);
        } catch (error) {
          if (!isFailure(error, 'not-found', 'forbidden')) throw error;
          misses.push(error);
        }
      }
      const telling = misses.find(({ kind }) => kind !== 'not-found');
      throw telling ?? new Failure('not-found', "The section's file was not found in OneDrive.");
    },
  };
}
