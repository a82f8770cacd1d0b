import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { callTool } from '../../lib/mcp/boundary.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import { Failure } from '../../lib/platform/errors.ts';
import { openAccount, syncedFirst } from '../host/demo.ts';
import { printJson } from '../host/output.ts';

/** Command Prompt knows no single quotes, and PowerShell before 7.3 drops double quotes that are not escaped. */
const EXAMPLE =
  process.platform === 'win32'
    ? String.raw`"{\"query\":\"garden\"}" in Command Prompt, '{\"query\":\"garden\"}' in Windows PowerShell, or '{"query":"garden"}' in PowerShell 7`
    : `'{"query":"garden"}'`;

function parseArguments(json: string): Record<string, unknown> {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(json));
  } catch {
    throw new Failure('invalid', `The arguments must be one JSON object in quotes, such as ${EXAMPLE}.`);
  }
}

/** Takes the first free number, so that one call's pictures never replace another's. */
async function saveImage(
  folder: string,
  tool: string,
  { data, mimeType }: { data: string; mimeType: string },
): Promise<string> {
  await mkdir(folder, { recursive: true });
  for (let number = 1; ; number++) {
    const file = join(folder, `${tool}-${number}.${mimeType.replace('image/', '')}`);
    try {
      await writeFile(file, Buffer.from(data, 'base64'), { flag: 'wx' });
      return file;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}

export async function call(
  tool: string,
  json: string | undefined,
  options: { demo?: boolean; folder?: string; project?: string; out: string },
): Promise<void> {
  const args = parseArguments(json?.trim() || '{}');
  const cannotSave = ({ code }: NodeJS.ErrnoException) => {
    throw new Failure(
      'invalid',
      `Images cannot be saved in ${options.out} (${code}). Name a writable folder with --out.`,
    );
  };
  const runtime = await openAccount(options);
  try {
    const notes = options.demo ? syncedFirst(openNotes(runtime)) : openNotes(runtime);
    const { content, isError } = await callTool(runtime, notes, { subject: 'local' }, tool, args);
    for (const [index, block] of content.entries()) {
      if (block.type === 'image') console.error(`Saved ${await saveImage(options.out, tool, block).catch(cannotSave)}`);
      else if (block.type === 'text' && isError)
        throw new Error(z.object({ message: z.string() }).parse(JSON.parse(block.text)).message);
      else if (block.type === 'text' && index === 0 && process.stdout.isTTY) printJson(JSON.parse(block.text));
      else if (block.type === 'text') console.log(block.text);
    }
  } finally {
    await runtime.close();
  }
}
