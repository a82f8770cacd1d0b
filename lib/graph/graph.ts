import { accountKey } from '../msal/account.ts';
import { openTokens } from '../msal/tokens.ts';
import type { Runtime } from '../platform/runtime.ts';
import { endpointsAt } from './endpoints.ts';
import { Ledger } from './ledger/ledger.ts';
import { Dialect } from './queries.ts';
import { Session } from './session.ts';
import type { Graph } from './types.ts';

export function openGraph(runtime: Runtime): Graph {
  const connection = { runtime, ledger: new Ledger(runtime), tokens: openTokens(runtime), waits: 0 };
  const dialect = new Dialect();
  const driveRequestTimes: number[] = [];
  return {
    async session(allowance, work) {
      const session = new Session(connection, allowance);
      try {
        return await work({
          get requests() {
            return session.requests;
          },
          at: (location) => endpointsAt(session, runtime.settings.GRAPH_BASE_URL, location, dialect),
        });
      } finally {
        await session.close();
      }
    },
    async sectionFiles(allowance) {
      const { openDrive } = await import('./drive/drive.ts');
      return openDrive({ ...allowance, runtime, tokens: connection.tokens, sentAt: driveRequestTimes });
    },
    waits: () => connection.waits,
    quota: () => connection.ledger.quota(),
    noteConversation: () => connection.ledger.noteConversation(),
    accountKey: () => accountKey(runtime),
    signInHealth: () => connection.tokens.health(),
    clockSkewMs: () => connection.ledger.clockSkewMs,
  };
}
