import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { createMcpServer } from '../../lib/mcp/server.ts';
import { sweep } from '../../lib/mirror/sync/sweep.ts';
import { sync } from '../../lib/mirror/sync/sync.ts';
import { openNotes } from '../../lib/notes/notes.ts';
import { Account } from '../../lib/simulator/account.ts';
import { ManualClock, MINUTE } from '../../lib/simulator/clock.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { testRuntime } from './runtime.ts';

export const UNLIMITED = { GRAPH_REQUESTS_PER_HOUR: '10000000', GRAPH_REQUESTS_PER_MINUTE: '1000000' };

/** Tool calls through an MCP client, with each result taken apart. */
export function toolsOf(client) {
  async function attempt(name, args = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    const texts = content.filter((block) => block.type === 'text').map((block) => block.text);
    return {
      ...JSON.parse(texts[0]),
      isError,
      text: texts.slice(1).join('\n'),
      blocks: texts,
      characters: texts.join('').length,
      images: content.filter((block) => block.type === 'image').map((block) => Buffer.from(block.data, 'base64')),
    };
  }
  return {
    attempt,
    /** Fails the test if the tool does. */
    async call(name, args) {
      const result = await attempt(name, args);
      assert.equal(result.isError, false, `${name}: ${result.message}`);
      return result;
    },
    /** The message of a call that has to fail. */
    async refusal(name, args) {
      const result = await attempt(name, args);
      assert.equal(result.isError, true, `${name} succeeded: ${result.blocks[0]}`);
      return result.message;
    },
  };
}

/** One process's worth of the product, on the real adapters. */
export async function openInstance(env, clock, queue) {
  const runtime = await testRuntime({ env, clock, queue });
  const notes = openNotes(runtime);
  const mirror = await notes.mirror();
  const client = new Client({ name: 'test', version: '1' });
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([createMcpServer(runtime, notes, { subject: 'test' }).connect(far), client.connect(near)]);
  return {
    runtime,
    notes,
    mirror,
    client,
    ...toolsOf(client),
    sync: (options = { untilDone: true }) => sync(mirror, options),
    sweep: (options = { untilDone: true }) => sweep(mirror, options),
    async close() {
      await client.close();
      mirror.close();
      await runtime.close();
    },
  };
}

/**
 * A simulated OneNote on a manual clock, and the product pointed at it. `build(account)` fills the account, or
 * `account(clock)` makes one. Microsoft's limits only apply with `limits: true`. OneNote has an
 * ordinary day, unless `slow: true` gives it its longest lags and every other default quirk.
 */
export async function openWorld({
  build,
  account: makeAccount,
  env = {},
  quirks: chosenQuirks,
  slow = false,
  limits = false,
  queue,
  clock = new ManualClock(),
  latencyMs,
} = {}) {
  const quirks = { ...(!slow && BRISK_QUIRKS), ...chosenQuirks };
  const account = makeAccount ? makeAccount(clock) : new Account(clock, quirks);
  const built = build?.(account);
  clock.advance?.(5 * MINUTE);
  const simulator = await startSimulator({ account, clock, quirks, latencyMs, limits: limits ? undefined : false });
  const settings = {
    ...(!limits && UNLIMITED),
    GRAPH_BASE_URL: simulator.graphUrl,
    ONENOTE_ACCESS_TOKEN: simulator.accessToken,
    ...env,
  };
  const first = await openInstance(settings, clock, queue);
  const others = [];
  return {
    ...first,
    ...built,
    clock,
    account,
    simulator,
    /** Another instance on the same store. */
    async another(more = {}, ownClock = clock) {
      const folder = first.runtime.settings.cloud
        ? {}
        : { ONENOTE_MCP_DATA_DIR: first.runtime.settings.ONENOTE_MCP_DATA_DIR };
      others.push(await openInstance({ ...settings, ...folder, ...more }, ownClock, queue));
      return others.at(-1);
    },
    /** How many Graph requests `work` makes. */
    async spent(work) {
      const before = simulator.requests.length;
      await work();
      return simulator.requests.length - before;
    },
    /** A call's result, with the Graph requests that it `cost`. */
    async costed(name, args) {
      const before = simulator.requests.length;
      return { ...(await first.call(name, args)), cost: simulator.requests.length - before };
    },
    async close() {
      for (const instance of [...others, first]) await instance.close();
      await simulator.close();
    },
  };
}

/** A world that is closed when the test ends. */
export async function worldFor(test, options) {
  const world = await openWorld(options);
  test.after(world.close);
  return world;
}
