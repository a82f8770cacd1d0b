import { realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Failure } from '../../lib/platform/errors.ts';
import { digest } from '../../lib/platform/hash.ts';
import { type Environment, loadSettings, type Settings, type SettingsCheck } from '../../lib/platform/settings.ts';

/** The folder that a command is to read. `--demo` and `--project` overrule ONENOTE_FOLDER, but not `--folder`. */
export function chosenFolder({ folder, demo, project }: { folder?: string; demo?: boolean; project?: string }) {
  const isFromSettings = folder === process.env.ONENOTE_FOLDER;
  if (!demo && !project && (folder?.trim() || isFromSettings)) return folder?.trim() || undefined;
  if (folder === undefined || isFromSettings) return undefined;
  throw new Failure('invalid', '--folder takes the path of a folder, and goes with neither --demo nor --project.');
}

/** Each folder has a data folder of its own, so that it never mixes with an account or with another folder. */
export async function folderSettings(folder: string, env: Environment, checks: SettingsCheck[]): Promise<Settings> {
  const given = loadSettings({ ...env, ONENOTE_FOLDER: folder }, ...checks);
  const path = resolve(given.ONENOTE_FOLDER ?? folder);
  const root = await realpath(path).catch(() => path);
  const { scanFolder } = await import('../../lib/folder/scan.ts');
  if ((await scanFolder(root)).sections.size === 0)
    throw new Failure('invalid', `There are no OneNote section files (.one) in ${root} or the folders under it.`);
  return {
    ...given,
    ONENOTE_FOLDER: root,
    ONENOTE_MCP_DATA_DIR: join(given.ONENOTE_MCP_DATA_DIR, 'folders', digest(root).slice(0, 16)),
    ONENOTE_READ_ONLY: true,
    MIRROR_READ_ENABLED: true,
    // Looking at the files costs next to nothing, so every call does, and sync takes large steps.
    MIRROR_MAX_AGE_SECONDS: 0,
    GRAPH_REQUESTS_PER_MINUTE: 1000,
  };
}
