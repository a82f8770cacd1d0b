import { mkdtempSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startFunction } from '../support/functions.ts';
import { flows, listen, SECRETS } from './support.ts';

/** A loopback front end that deals requests to `targets` in turn, and may add headers. */
export async function frontEnd(t, targets, headers = {}) {
  let turn = 0;
  const { url } = await listen(t, (req, res) => {
    const options = { path: req.url, method: req.method, headers: { ...req.headers, ...headers } };
    const forwarded = request(targets[turn++ % targets.length].url, options, (reply) =>
      reply.pipe(res.writeHead(reply.statusCode, reply.headers)),
    );
    req.pipe(forwarded.on('error', () => res.destroy()));
  });
  return url;
}

/** The two functions as they are deployed: processes on the functions framework, each behind its own origin. */
export async function deploy(t, { instances = 1, env = {}, built = false }) {
  const [mcp, oauth] = [[], []];
  const folder = mkdtempSync(join(tmpdir(), 'onenote-mcp-test-'));
  const urls = { MCP_PUBLIC_URL: await frontEnd(t, mcp), MCP_OAUTH_URL: await frontEnd(t, oauth) };
  const settings = { ...SECRETS, ...urls, ONENOTE_MCP_DATA_DIR: folder, ...env };
  t.after(async () => {
    await Promise.all([...mcp, ...oauth].map((instance) => instance.close()));
    rmSync(folder, { recursive: true });
  });
  const sourceOf = (target) => (built ? `dist/functions/${target}` : `functions/${target}.ts`);
  const start = async (target, into) =>
    into.push(await startFunction({ source: sourceOf(target), target, env: settings }));
  await Promise.all(Array.from({ length: instances }, () => [start('mcp', mcp), start('oauth', oauth)]).flat());
  return { url: `${urls.MCP_PUBLIC_URL}/mcp`, flow: flows(urls.MCP_OAUTH_URL), mcp, oauth };
}
