import { Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import {
  deserializeMessage,
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  PARSE_ERROR,
  serializeMessage,
} from '@modelcontextprotocol/server';
import split from 'split2';
import type { Notes } from '../notes/notes.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { answer } from './answer.ts';
import { Departures } from './departures.ts';
import { withoutStrayEnvelope } from './eras.ts';
import { createMcpServer } from './server.ts';

const MAX_MESSAGE_MB = 10;
const MAX_MESSAGE_BYTES = MAX_MESSAGE_MB * 2 ** 20;
const SUBJECT = 'local';

function send(message: JSONRPCMessage): void {
  process.stdout.write(serializeMessage(message));
}

/** split2 scans all of an unfinished line again for each chunk, so a long line is handed to it in one piece. */
function untilLineEnd(): Transform {
  const held: Buffer[] = [];
  let heldBytes = 0;
  function release(): Buffer {
    heldBytes = 0;
    return Buffer.concat(held.splice(0));
  }
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      held.push(chunk);
      heldBytes += chunk.length;
      const isDue = chunk.includes('\n') || heldBytes > MAX_MESSAGE_BYTES;
      done(null, isDue ? release() : undefined);
    },
    flush: (done) => done(null, release()),
  });
}

/** With no session, only requests matter. A cancelled call runs to its end, since half a write has no known outcome. */
function readRequest(line: string, departures: Departures): JSONRPCRequest | undefined {
  if (line.trim() === '') return undefined;
  try {
    const message = deserializeMessage(line);
    departures.noteCancellation(SUBJECT, message);
    return isJSONRPCRequest(message) ? withoutStrayEnvelope(message) : undefined;
  } catch {
    send({ jsonrpc: '2.0', error: { code: PARSE_ERROR, message: 'Each line must be one JSON-RPC message.' } });
    return undefined;
  }
}

/** Serves one client on stdin and stdout. Resolves when its input has ended, or `stop` has, and every request is answered. */
export async function serveStdio(runtime: Runtime, notes: Notes, stop: Promise<unknown>): Promise<void> {
  const underWay = new Set<Promise<void>>();
  const departures = new Departures();
  const hangUp = new AbortController();
  let hasAnswered = false;

  function answerRequest(request: JSONRPCRequest): Promise<JSONRPCMessage[]> {
    // A client ends its input to hang up. A script that pipes in all its requests at once still reads the answers.
    const hungUp = hasAnswered ? [hangUp.signal] : [];
    return departures.during(SUBJECT, [request.id], (departure) => {
      const left = AbortSignal.any([departure.signal, ...hungUp]);
      return answer(request, () => createMcpServer(runtime, notes, { subject: SUBJECT, left }));
    });
  }

  const lines = process.stdin.pipe(untilLineEnd()).pipe(split('\n', { maxLength: MAX_MESSAGE_BYTES }));
  process.stdin.on('error', () => lines.end());
  lines.on('data', (line: string) => {
    const request = readRequest(line, departures);
    if (!request) return;
    const answering = answerRequest(request).then((messages) => {
      hasAnswered = true;
      for (const message of messages) send(message);
      underWay.delete(answering);
    });
    underWay.add(answering);
  });

  const inputEnded = finished(lines).catch((cause: unknown) => {
    throw new Failure('too-large', `A message on stdin passed ${MAX_MESSAGE_MB} MB.`, { cause });
  });
  const outputClosed = new Promise((resolve) => process.stdout.on('error', resolve));
  try {
    await Promise.race([inputEnded, outputClosed, stop]);
  } finally {
    hangUp.abort();
    while (underWay.size > 0) await Promise.all(underWay);
    await new Promise((resolve) => process.stdout.write('', resolve));
  }
}
