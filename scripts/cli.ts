import { Command } from 'commander';
import manifest from '../package.json' with { type: 'json' };
import { desktopHelp } from './commands/stdio-help.ts';
import { ignoreClosedPipes } from './host/output.ts';

ignoreClosedPipes();

// Each command loads its own code, so that a quick one never pays for the rest.
const program = new Command('onenote-mcp')
  .description(manifest.description)
  .version(manifest.version)
  .showHelpAfterError('Add --help for usage.');

const DEMO = ['--demo', 'use the simulated account'] as const;
const folderOption = () =>
  program
    .createOption('--folder <dir>', 'read notebooks from the section files in this folder: read-only, with no sign-in')
    .env('ONENOTE_FOLDER');
const PATH = ['--path <path>', 'only this notebook, group or section, such as Journal/2026'] as const;
const PROJECT = ['--project <id>', 'use the deployed store of this Google Cloud project'] as const;

program
  .command('serve')
  .description('serve MCP over HTTP on 127.0.0.1:PORT, and keep the mirror in sync')
  .option('--demo', 'use the simulated account, as it does with no Microsoft settings')
  .addOption(folderOption())
  .action(async (options) => (await import('./commands/serve.ts')).serve(options));

program
  .command('stdio')
  .description('serve MCP on stdin and stdout, for Claude Desktop and Claude Code')
  .option(...DEMO)
  .addOption(folderOption())
  .addHelpText('after', ({ command }) => desktopHelp(command.opts()))
  .action(async (options) => (await import('./commands/stdio.ts')).stdio(options));

program
  .command('call')
  .description('run one tool: print its text and save its images')
  .argument('<tool>', 'such as list_notebooks or search_pages')
  .argument('[json]', `its arguments, such as '{"query":"garden"}'`)
  .option('--out <dir>', 'folder for the images', '.')
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .addHelpText(
    'after',
    `
Examples:
  onenote-mcp call list_notebooks --demo
  onenote-mcp call search_pages '{"query":"garden"}' --demo
  onenote-mcp call get_page_content '{"pageId":"ID"}' --out pictures --demo

docs/tools.md lists every tool and its arguments.`,
  )
  .action(async (tool, json, options) => (await import('./commands/call.ts')).call(tool, json, options));

program
  .command('sync')
  .description("bring the mirror up to date, until done or out of Microsoft's quota")
  .addOption(
    program.createOption('--sweep', 'also relist every section and recheck unconfirmed pages').conflicts('sweepAll'),
  )
  .option('--sweep-all', 'as --sweep, frozen notebooks included')
  .option('--json', 'print the report as JSON')
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .action(async (options) => (await import('./commands/sync.ts')).sync(options));

program
  .command('export')
  .description('write the notes as Markdown files, with their pictures, handwriting and attachments')
  .argument('<dir>', 'the folder to write into, or to bring up to date')
  .option(...PATH)
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .action(async (dir, options) => (await import('./commands/export.ts')).exportCommand(dir, options));

program
  .command('transcribe')
  .description("transcribe handwriting through Anthropic's API, after showing what would be sent")
  .option(...PATH)
  .option('--limit <pages>', 'at most this many pages, newest first')
  .option('--model <id>', 'the model that reads them', 'claude-sonnet-5-6')
  .option('--yes', 'go ahead without asking')
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .action(async (options) => (await import('./commands/transcribe.ts')).transcribe(options));

program
  .command('status')
  .description('say how far the mirror is, when sync goes on, and what cannot be read')
  .option('--json', 'print what get_status returns')
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .action(async (options) => (await import('./commands/status.ts')).status(options));

program
  .command('reset-mirror')
  .description('drop what can be fetched again; keep the sign-in, clients, transcripts and history')
  .option(...DEMO)
  .addOption(folderOption())
  .option(...PROJECT)
  .action(async (options) => (await import('./commands/reset-mirror.ts')).resetMirror(options));

program
  .command('render')
  .description('turn InkML files into tiles: NAME-1.png, NAME-2.png, ...')
  .argument('<file...>', 'InkML files')
  .requiredOption('--out <dir>', 'folder for the tiles')
  .action(async (files, options) => (await import('./commands/render.ts')).render(files, options));

program
  .command('transcripts')
  .description('back up or restore handwriting transcripts, which OneNote does not hold')
  .addArgument(program.createArgument('<action>', 'what to do').choices(['export', 'import']))
  .argument('<file>', 'a JSON file')
  .option('--force', 'let export replace an existing file')
  .option(...PROJECT)
  .option(...DEMO)
  .addOption(folderOption())
  .action(async (action, file, options) =>
    (await import('./commands/transcripts.ts')).transcripts(action, file, options),
  );

program
  .command('bootstrap')
  .description('sign in to Microsoft once, and store the sign-in')
  .option('--device-code', 'sign in by entering a code on another device')
  .option('--no-browser', 'print the sign-in address without opening it')
  .option('--project <id>', "store it in this Google Cloud project's Firestore, not in the data folder")
  .option('--all-notebooks', 'also ask for the Notes.*.All scopes, which some work accounts need')
  .option('--files', 'also ask for Files.Read, which opens your whole OneDrive, so that sync can read section files')
  .option('--restore-previous', 'go back to the previous sign-in instead of signing in')
  .action(async (options) => (await import('./commands/bootstrap.ts')).bootstrap(options));

program
  .command('doctor')
  .description('check each link of a local or deployed set-up, and name the fix')
  .option('--url <url>', "check a running server's discovery documents and 401 challenge")
  .option('--project <id>', 'check the deployment in this Google Cloud project')
  .option(
    '--write-test <section>',
    'also try every kind of write on a scratch page there (name, path or id), and print a report',
  )
  .option('--demo', 'check the simulated account')
  .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));

program
  .command('clients')
  .description('list the OAuth clients that are connected, or disconnect them')
  .addOption(program.createOption('--revoke <id>', 'disconnect the one with this ID').conflicts('revokeAll'))
  .option('--revoke-all', 'disconnect every one')
  .option(...PROJECT)
  .option('--demo', "use the demo's store")
  .addOption(folderOption())
  .action(async (options) => (await import('./commands/clients.ts')).clients(options));

await program.parseAsync().catch((error: unknown) => {
  console.error(`onenote-mcp: ${error instanceof Error ? error.message : String(error)}`);
  process.exit(1);
});
