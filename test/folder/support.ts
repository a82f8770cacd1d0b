import { systemClock } from '../../lib/platform/clock.ts';
import { folderSettings } from '../../scripts/host/folder.ts';
import { tempFolder } from '../support/cli.ts';
import { openInstance } from '../support/world.ts';

/** The product as `--folder` sets it up, in this process. */
export async function serveFolder(t, folder, data = tempFolder()) {
  const settings = await folderSettings(folder, { ONENOTE_MCP_DATA_DIR: data }, []);
  const names = ['ONENOTE_FOLDER', 'ONENOTE_MCP_DATA_DIR', 'ONENOTE_READ_ONLY', 'MIRROR_MAX_AGE_SECONDS'];
  const served = await openInstance(
    Object.fromEntries(names.map((name) => [name, String(settings[name])])),
    systemClock,
  );
  t.after(served.close);
  return served;
}
