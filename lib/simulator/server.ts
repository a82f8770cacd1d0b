import { once } from 'node:events';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unescape as percentDecode } from 'node:querystring';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Account } from './account.ts';
import type { Clock } from './clock.ts';
import { DRIVE_PATH, DriveService } from './drive/service.ts';
import { type Fault, Faults, replyUnder } from './faults.ts';
import { answerBatch } from './graph/batch.ts';
import { GraphService } from './graph/service.ts';
import { GraphError, type Incoming, type Reply } from './http.ts';
import { type Limits, Throttle } from './limits.ts';
import type { Quirks } from './quirks.ts';
import { SignIn } from './sign-in.ts';

// An import would run the module's getters, which load a whole WebSocket client.
const { createServer } = process.getBuiltinModule('node:http');

interface SimulatorOptions {
  account?: Account;
  /** The account's clock unless given. It sets the Date header, the limits' windows and the life of tokens. */
  clock?: Clock;
  limits?: Partial<Limits> | false;
  quirks?: Partial<Quirks>;
  stateFile?: string;
  /** Named in pages' resource URLs in place of this server's own, whose port changes from run to run. */
  resourceOrigin?: string;
  /** Real time that each Graph request takes, which makes requests overlap as they do over a network. */
  latencyMs?: number;
}

interface LoggedRequest {
  method: string;
  /** Decoded, without the query. */
  path: string;
  query: string;
  /** 0 while no reply has been sent. */
  status: number;
  at: number;
}

export interface Simulator {
  graphUrl: string;
  authority: string;
  /** Always valid, with every scope. */
  accessToken: string;
  account: Account;
  /** May be changed while running. */
  quirks: Quirks;
  /** To OneNote's API. */
  requests: LoggedRequest[];
  /** To the drive API, and to its download addresses, whose paths start with `/download/`. */
  driveRequests: LoggedRequest[];
  /** Bytes to serve for a section, by its id, in place of the file that its pages would make. */
  sectionFiles: Map<string, Buffer>;
  breaches: string[];
  signIn: SignIn;
  inject(fault: Fault): void;
  clearFaults(): void;
  /** Answers 429 for this long; 0 ends a throttle. */
  throttle(ms: number): void;
  close(): Promise<void>;
}

async function receive(message: IncomingMessage, origin: string): Promise<Incoming> {
  const chunks: Buffer[] = [];
  await once(
    message.on('data', (chunk) => chunks.push(chunk)),
    'end',
  );
  const { method = 'GET', url, headers } = message;
  return { method, url: new URL(origin + url), headers, body: Buffer.concat(chunks) };
}

function send(response: ServerResponse, reply: Reply | undefined, date: number, cut?: Fault['cut']): void {
  if (!reply || (cut && !reply.body)) return void response.destroy();
  const whole = typeof reply.body === 'object' ? reply.body : Buffer.from(reply.body ?? '');
  const sent = cut ? whole.subarray(0, whole.length >> 1) : whole;
  const length = reply.status === 204 ? {} : { 'content-length': (cut === 'silently' ? sent : whole).length };
  response.writeHead(reply.status, { ...reply.headers, ...length, date: new Date(date).toUTCString() });
  if (cut === 'mid-body') response.write(sent, () => response.destroy());
  else response.end(sent);
}

async function listen(serve: (message: IncomingMessage, response: ServerResponse) => Promise<void>, clock: Clock) {
  // Idle connections are left to the client, so that none is closed just as a request sets out on it.
  const server = createServer({ keepAliveTimeout: 0 }, (message, response) =>
    serve(message, response).catch((error) =>
      send(response, new GraphError(500, 'SimulatorError', String(error?.stack)).reply, clock.now()),
    ),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

const originOf = (server: Server): string => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const close = (server: Server) => new Promise((resolve) => server.close(resolve).closeAllConnections());

/** Serves OneNote's and OneDrive's parts of Microsoft Graph, and Microsoft's sign-in, on free loopback ports. */
export async function startSimulator(options: SimulatorOptions = {}): Promise<Simulator> {
  const account = options.account ?? new Account(options.clock);
  const clock = options.clock ?? account.clock;
  const quirks = Object.assign(account.quirks, options.quirks);
  const signIn = new SignIn(clock, quirks, account.user);
  const graph = new GraphService(account, signIn, options.stateFile);
  const throttle = new Throttle(options.limits, clock, quirks);
  const faults = new Faults();
  const drive = new DriveService(account, signIn, throttle.breaches);
  const requests: LoggedRequest[] = [];
  const driveRequests: LoggedRequest[] = [];

  /** OneNote's limits do not apply here, and faults do. */
  async function serveDrive(request: Incoming, response: ServerResponse, answer: (path: string) => Promise<Reply>) {
    const { method, url } = request;
    const [path, query] = [percentDecode(url.pathname), percentDecode(url.search.slice(1))];
    const logged = { method, path, query, status: 0, at: clock.now() };
    driveRequests.push(logged);
    const fault = faults.take(method, path, query);
    const reply = await replyUnder(fault, () => answer(path));
    logged.status = reply?.status ?? 0;
    if (!fault.hang) send(response, reply, clock.now(), fault.cut);
  }

  async function serveDownload(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = await receive(message, drive.downloadOrigin);
    await serveDrive(request, response, () => drive.download(request));
  }

  async function answerGraph(request: Incoming): Promise<{ reply: Reply | undefined; fault: Fault }> {
    const { method, url } = request;
    const [path, query] = [percentDecode(url.pathname), percentDecode(url.search.slice(1).replaceAll('+', ' '))];
    if (method === 'POST' && path.endsWith('/$batch')) {
      return { reply: await answerBatch(request, async (part) => (await answerGraph(part)).reply), fault: {} };
    }
    const logged = { method, path, query, status: 0, at: clock.now() };
    requests.push(logged);
    const refusal = throttle.charge();
    const fault = refusal ? {} : faults.take(method, path, query);
    await (options.latencyMs ? sleep(options.latencyMs) : nextTurn());
    const reply = refusal?.reply ?? (await replyUnder(fault, () => graph.answer(request, path)));
    logged.status = reply?.status ?? 0;
    return { reply, fault };
  }

  async function serve(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = await receive(message, account.origin);
    if (!/^\/(v1\.0|beta)\//.test(request.url.pathname)) return send(response, signIn.answer(request), clock.now());
    if (DRIVE_PATH.test(request.url.pathname))
      return serveDrive(request, response, async (path) => drive.answer(request, path));
    throttle.inFlight++;
    // A request that its client gave up on is no longer one of the five.
    const abandoned = new Promise<undefined>((resolve) => response.once('close', () => resolve(undefined)));
    try {
      const outcome = await Promise.race([answerGraph(request), abandoned]);
      if (outcome?.fault.hang) await abandoned;
      else send(response, outcome?.reply, clock.now(), outcome?.fault.cut);
    } finally {
      throttle.inFlight--;
    }
  }

  const [server, downloads] = await Promise.all([listen(serve, clock), listen(serveDownload, clock)]);
  drive.downloadOrigin = originOf(downloads);
  account.resourceOrigin = options.resourceOrigin;
  account.origin = originOf(server);

  return {
    graphUrl: `${account.origin}/v1.0`,
    authority: `${account.origin}/common`,
    accessToken: signIn.permanentToken,
    account,
    quirks,
    requests,
    driveRequests,
    sectionFiles: drive.files,
    breaches: throttle.breaches,
    signIn,
    inject: (fault) => faults.add(fault),
    clearFaults: () => faults.clear(),
    throttle: (ms) => {
      throttle.until = clock.now() + ms;
    },
    async close() {
      await Promise.all([close(server), close(downloads)]);
    },
  };
}
