import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { addresses } from '../http/addresses.ts';
import { webApp } from '../http/app.ts';
import { drainer } from '../http/drain.ts';
import type { Notes } from '../notes/notes.ts';
import { localVerifier, openVerifier } from '../oauth/access.ts';
import { oauthRoutes } from '../oauth/app.ts';
import { localSecrets } from '../oauth/local-secrets.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { mcpRoutes } from './http.ts';

interface LocalServer {
  url: string;
  /** Absent when an outside identity provider issues the tokens. */
  bearerToken: string | undefined;
  /** Only one that we generated. */
  passphrase: string | undefined;
  close(): Promise<void>;
}

async function listen(server: Server, port: number): Promise<number> {
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === 'EADDRINUSE' ? 'is already in use' : `cannot be opened (${cause.code})`;
    throw new Failure('invalid', `Port ${port} ${why}. Set PORT to another.`, { cause });
  });
  return (server.address() as AddressInfo).port;
}

/** The mcp and oauth functions on one loopback origin. */
export async function listenLocally(base: Runtime, notes: Notes): Promise<LocalServer> {
  const generated = base.settings.AUTH_ISSUER ? undefined : await localSecrets(base);
  // Importing node:http would run its getters, which load the whole of undici.
  const server = process.getBuiltinModule('node:http').createServer();
  const close = drainer(server);
  const port = await listen(server, base.settings.PORT);
  const settings = { ...base.settings, ...generated?.secrets, PORT: port };
  const runtime = { ...base, settings };
  const routers = generated
    ? [oauthRoutes(runtime), mcpRoutes(runtime, notes, localVerifier(runtime))]
    : [mcpRoutes(runtime, notes, openVerifier(runtime))];
  server.on('request', webApp(runtime, ...routers));
  return {
    url: addresses(settings).resource,
    bearerToken: generated?.bearerToken,
    passphrase: base.settings.MCP_OWNER_PASSPHRASE ? undefined : generated?.secrets.MCP_OWNER_PASSPHRASE,
    close,
  };
}
