import { once } from 'node:events';
import { createServer } from 'node:http';
import { openGraph } from '../../lib/graph/graph.ts';
import { HOUR } from '../../lib/platform/clock.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';
import { testRuntime } from '../support/runtime.ts';

/** A simulated account with one page, and a client for it. `another()` is a second process on the same store. */
export async function rig(t, { env = {}, clock = new ManualClock(Date.now()), ...options } = {}) {
  const simulator = await startSimulator({ clock, ...options, quirks: { ...BRISK_QUIRKS, ...options.quirks } });
  const { account } = simulator;
  const notebook = account.addNotebook('Notebook');
  const section = account.addSection(notebook, 'Section');
  const page = account.addPage(section, { title: 'Page', html: '<p>Hello</p>' });
  const base = {
    GRAPH_BASE_URL: simulator.graphUrl,
    ONENOTE_AUTHORITY: simulator.authority,
    ONENOTE_ACCESS_TOKEN: simulator.accessToken,
    ...env,
  };
  /** The client's own clock, which a test can set wrong. */
  const machineClock = { errorMs: 0, now: () => clock.now() + machineClock.errorMs, sleep: (ms) => clock.sleep(ms) };
  const runtimes = [];
  t.after(async () => {
    for (const runtime of runtimes.reverse()) await runtime.close();
    await simulator.close();
  });

  async function open(more) {
    const runtime = await testRuntime({ env: { ...base, ...more }, clock: machineClock });
    runtimes.push(runtime);
    const graph = openGraph(runtime);
    const as =
      (priority) =>
      (work, allowance = {}) =>
        graph.session({ priority, deadline: machineClock.now() + HOUR, ...allowance }, (api) =>
          work(api.at('me'), api),
        );
    return { runtime, graph, write: as('write'), tool: as('tool'), background: as('background') };
  }
  const first = await open({});
  const { ONENOTE_MCP_DATA_DIR } = first.runtime.settings;
  return {
    ...first,
    simulator,
    account,
    clock,
    machineClock,
    notebook,
    section,
    page,
    env: { ...base, ONENOTE_MCP_DATA_DIR },
    another: (more = {}) => open({ ONENOTE_MCP_DATA_DIR, ...more }),
    read: (me) => me.page(page.id),
  };
}

/** A loopback server for replies that the simulator does not give. */
export async function serve(t, answer) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request);
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, seen };
}

export const documentOf = (title) => `<html><head><title>${title}</title></head><body><p>Text</p></body></html>`;
