import { finished } from 'node:stream/promises';
import {
  deserializeMessage,
  InMemoryTransport,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PARSE_ERROR,
  type Server,
  serializeMessage,
} from '@modelcontextprotocol/server';
import { serveStdio as serveConnection } from '@modelcontextprotocol/server/stdio';
import split from 'split2';
import type { Notes } from '../notes/notes.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { withoutStrayEnvelope } from './eras.ts';
import { createMcpServer } from './server.ts';

const MAX_MESSAGE_MB = 10;

function send(message: JSONRPCMessage): void {
  process.stdout.write(serializeMessage(message));
}

/** With no session, only requests matter. A cancelled call runs to its end, since half a write has no known outcome. */
function readRequest(line: string): JSONRPCRequest | undefined {
  if (line.trim() === '') return undefined;
  try {
    const message = deserializeMessage(line);
    return isJSONRPCRequest(message) ? withoutStrayEnvelope(message) : undefined;
  } catch {
    send({ jsonrpc: '2.0', error: { code: PARSE_ERROR, message: 'Each line must be one JSON-RPC message.' } });
    return undefined;
  }
}

/** The SDK holds a connection to the era that it opened in, so each request gets a connection of its own. */
async function answer(request: JSONRPCRequest, newServer: () => Server): Promise<void> {
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  const connection = serveConnection(newServer, { transport: serverEnd });
  const answered = Promise.withResolvers<void>();
  clientEnd.onmessage = (message) => {
    send(message);
    answered.resolve();
  };
  await clientEnd.send(request);
  await answered.promise;
  await connection.close();
}

/** Serves one client on stdin and stdout. Resolves when its input has ended, or `stop` has, and every request is answered. */
export async function serveStdio(runtime: Runtime, notes: Notes, stop: Promise<unknown>): Promise<void> {
  const newServer = () => createMcpServer(runtime, notes, { subject: 'local' });
  const underWay = new Set<Promise<void>>();

  const lines = process.stdin.pipe(split('\n', { maxLength: MAX_MESSAGE_MB * 2 ** 20 }));
  process.stdin.on('error', () => lines.end());
  lines.on('data', (line: string) => {
    const request = readRequest(line);
    if (!request) return;
    const answering = answer(request, newServer).finally(() => underWay.delete(answering));
    underWay.add(answering);
  });

  const inputEnded = finished(lines).catch((cause: unknown) => {
    throw new Failure('too-large', `A message on stdin passed ${MAX_MESSAGE_MB} MB.`, { cause });
  });
  const outputClosed = new Promise((resolve) => process.stdout.on('error', resolve));
  try {
    await Promise.race([inputEnded, outputClosed, stop]);
  } finally {
    while (underWay.size > 0) await Promise.all(underWay);
    await new Promise((resolve) => process.stdout.write('', resolve));
  }
}
