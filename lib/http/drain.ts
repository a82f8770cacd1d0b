import type { Server } from 'node:http';
import { MINUTE } from '../platform/clock.ts';

/** Returns a function that stops listening, lets the requests under way finish, and then closes every connection. */
export function drainer(server: Server): () => Promise<void> {
  let underWay = 0;
  function closeIfDrained() {
    if (underWay === 0 && !server.listening) server.closeAllConnections();
  }
  server.on('request', (_req, res) => {
    underWay++;
    res.on('close', () => {
      underWay--;
      closeIfDrained();
    });
  });
  return async () => {
    const deadline = setTimeout(() => server.closeAllConnections(), MINUTE);
    const closed = new Promise((resolve) => server.close(resolve));
    closeIfDrained();
    await closed;
    clearTimeout(deadline);
  };
}
