import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import { setImmediate } from 'node:timers/promises';

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** `unreachable` alone means that nothing was sent. */
export type Fault = 'unreachable' | 'cut-off' | 'silent' | 'overdue' | 'too-large';

interface Exchange {
  method: string;
  headers: OutgoingHttpHeaders;
  body: string | Buffer | undefined;
  maxBytes: number;
  /** The longest gap between bytes, before and during the reply. */
  silenceMs: number;
  totalMs: number;
}

/** About 4 MB. */
const CHUNKS_IN_A_TURN = 64;

/** `Buffer.concat` of a 40 MB file would hold up every other call for some 100 ms. */
async function concatInTurns(chunks: Buffer[], size: number): Promise<Buffer> {
  const body = Buffer.allocUnsafe(size);
  let offset = 0;
  for (const [index, chunk] of chunks.entries()) {
    offset += chunk.copy(body, offset);
    if ((index + 1) % CHUNKS_IN_A_TURN === 0) await setImmediate();
  }
  return body;
}

/** One request, with no redirect and no retry. `node:http` takes a fraction of the CPU that `fetch` does. */
export function exchange(url: URL, options: Exchange): Promise<Reply | Fault> {
  const { method, headers, maxBytes } = options;
  const secure = url.protocol === 'https:';
  // An import statement would also load all of `fetch`, at every start.
  const client = secure ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
  return new Promise((resolve) => {
    const request = client.request(url, { method, headers, timeout: options.silenceMs });
    const timer = setTimeout(() => abandon('overdue'), options.totalMs);
    let connected = false;
    const abandon = (fault: Fault) => {
      clearTimeout(timer);
      resolve(connected || fault === 'overdue' ? fault : 'unreachable');
      request.destroy();
    };
    request.on('socket', (socket) => {
      connected = !socket.connecting;
      if (!connected) socket.once(secure ? 'secureConnect' : 'connect', () => (connected = true));
    });
    request.on('timeout', () => abandon('silent'));
    request.on('error', () => abandon('cut-off'));
    request.on('response', (response) => {
      const status = response.statusCode ?? 0;
      const room = status < 300 ? maxBytes : 1_000_000;
      const chunks: Buffer[] = [];
      let size = 0;
      response.on('error', () => abandon('cut-off'));
      if (Number(response.headers['content-length']) > room) return abandon('too-large');
      response.on('data', (chunk: Buffer) => {
        size += chunk.length;
        if (size > room) abandon('too-large');
        else chunks.push(chunk);
      });
      response.on('end', () => {
        clearTimeout(timer);
        if (size > room) return;
        resolve(concatInTurns(chunks, size).then((body) => ({ status, headers: response.headers, body })));
      });
    });
    request.end(options.body);
  });
}
