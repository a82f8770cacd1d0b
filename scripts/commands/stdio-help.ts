import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';

/** The settings that `stdio` reads. A pasted token is left out: it is a secret, and expires within the hour. */
const CARRIED = /^(ONENOTE_(?!ACCESS_TOKEN)|GRAPH_|MIRROR_|MCP_IMAGE_|FIRESTORE_|GOOGLE_CLOUD_PROJECT$)/;
const FOLDER_SETTINGS = ['ONENOTE_MCP_DATA_DIR', 'ONENOTE_FOLDER'];
const PLACEHOLDER = 'YOUR_APP_ID';

const absolute = (folder: string) => (folder.startsWith('~') ? folder : resolve(folder));

function currentSettings(): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const [name, given] of Object.entries(process.env)) {
    const value = given?.trim();
    if (!value || !CARRIED.test(name)) continue;
    settings[name] = FOLDER_SETTINGS.includes(name) ? absolute(value) : value;
  }
  return settings;
}

/** Claude Desktop starts a server without the shell's PATH, settings or folder, so the block spells out all three. */
export function desktopHelp({ demo, folder }: { demo?: boolean; folder?: string }): string {
  const args = [realpathSync(process.argv[1] ?? ''), 'stdio'];
  if (demo) args.push('--demo');
  if (folder) args.push('--folder', absolute(folder));

  const env = currentSettings();
  const lacksAccount = !(demo || folder || env.ONENOTE_FOLDER || env.ONENOTE_CLIENT_ID);
  if (lacksAccount) env.ONENOTE_CLIENT_ID = PLACEHOLDER;

  const block = { mcpServers: { onenote: { command: process.execPath, args, env } } };
  const advice = lacksAccount
    ? `Replace ${PLACEHOLDER} with the id that you signed in with, or run this again with --demo.`
    : 'Run this again if you move Node or onenote-mcp, or change a setting.';
  return `
For Claude Desktop, put this in claude_desktop_config.json (Settings, Developer, Edit Config) and restart it:

${JSON.stringify(block, null, 2)}

${advice}`;
}
