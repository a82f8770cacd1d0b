import { listenLocally } from '../../lib/mcp/local.ts';
import { localChecks } from '../../lib/oauth/settings.ts';
import { chosenFolder } from '../host/folder.ts';
import { openHost } from '../host/host.ts';

const MICROSOFT_SETTINGS = ['ONENOTE_CLIENT_ID', 'ONENOTE_ACCESS_TOKEN', 'ONENOTE_AUTHORITY', 'GRAPH_BASE_URL'];
const BOOTSTRAP = process.env.npm_lifecycle_event === 'start' ? 'npm run bootstrap' : 'onenote-mcp bootstrap';

type Server = Awaited<ReturnType<typeof listenLocally>>;

function connectionLines({ url, bearerToken, passphrase }: Server, what: string, name: string): string[] {
  const header = bearerToken ? ` --header "Authorization: Bearer ${bearerToken}"` : '';
  const lines = [
    `onenote-mcp is serving ${what} at ${url}`,
    '',
    'Connect Claude Code, in another terminal:',
    `  claude mcp add --transport http ${name} ${url}${header}`,
  ];
  if (!passphrase) return lines;
  return [
    ...lines,
    '',
    'That line needs no passphrase.',
    `A client that signs in through the browser asks for this passphrase: ${passphrase}`,
  ];
}

const demoLines = (dataFolder: string): string[] => [
  '',
  'Then ask: "What did I circle on the launch plan, and what did I write beside it?"',
  '',
  `For your own notes, set ONENOTE_CLIENT_ID and run \`${BOOTSTRAP}\` (docs/sign-in.md).`,
  `What you write in the demo is kept in ${dataFolder}`,
];

function greeting(server: Server, demo: boolean, folder: string | undefined, dataFolder: string): string[] {
  if (folder) return connectionLines(server, `the section files in ${folder} (read-only)`, 'onenote-files');
  if (!demo) return connectionLines(server, 'your OneNote', 'onenote');
  return [...connectionLines(server, 'the DEMO account (simulated notes)', 'onenote-demo'), ...demoLines(dataFolder)];
}

export async function serve(options: { demo?: boolean; folder?: string }): Promise<void> {
  const folder = chosenFolder(options);
  const hasAccount = MICROSOFT_SETTINGS.some((name) => process.env[name]?.trim());
  const demo = options.demo || (!folder && !hasAccount);
  const host = await openHost({ demo, folder }, ...localChecks);
  const server = await listenLocally(host.runtime, host.notes);
  console.log(greeting(server, demo, folder, host.runtime.settings.ONENOTE_MCP_DATA_DIR).join('\n'));
  if (!demo && !folder && (await (await host.notes.mirror()).graph.signInHealth()).state === 'signed-out') {
    console.log(`\nNobody is signed in to Microsoft. Run \`${BOOTSTRAP}\`; this server need not be restarted.`);
  }
  const work = host.startBackground().then(host.watchStatus);
  await Promise.race([host.stopRequested, work.then(() => host.stopRequested)]);
  await server.close();
  await host.exit();
}
