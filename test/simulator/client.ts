import { ManualClock } from '../../lib/simulator/clock.ts';
import { BRISK_QUIRKS } from '../../lib/simulator/quirks.ts';
import { startSimulator } from '../../lib/simulator/server.ts';

export const START = '2026-03-10T12:00:00Z';

/** Sends one request under a location's `onenote/`, or to a whole URL. A string body is HTML; any other is JSON. */
export const caller =
  (simulator, { location = 'me', token = simulator.accessToken } = {}) =>
  async (method, path, body?, signal?) => {
    const isHtml = typeof body === 'string';
    const response = await fetch(path.startsWith('http') ? path : `${simulator.graphUrl}/${location}/onenote/${path}`, {
      method,
      signal,
      headers: { authorization: `Bearer ${token}`, 'content-type': isHtml ? 'text/html' : 'application/json' },
      body: isHtml ? body : JSON.stringify(body),
    });
    const { status, headers } = response;
    const text = await response.text();
    const json = headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
    return { status, headers, text, json, outcome: json?.error ? `${status}/${json.error.code}` : String(status) };
  };

/** A simulator without limits on a manual clock, holding one empty section, and closed with the test. */
export async function setUp(t, { slow = false, ...options } = {}) {
  const clock = new ManualClock(START);
  const quirks = { ...(!slow && BRISK_QUIRKS), ...options.quirks };
  const simulator = await startSimulator({ clock, limits: false, ...options, quirks });
  t.after(() => simulator.close());
  const { account } = simulator;
  const notebook = account.addNotebook('Notebook');
  const section = account.addSection(notebook, 'Section');
  const call = caller(simulator);
  const get = (path) => call('GET', path);
  const content = async (page) => (await get(`pages/${page.id}/content?includeIDs=true`)).text;
  const patch = async (page, ...commands) => (await call('PATCH', `pages/${page.id}/content`, commands)).outcome;
  return { simulator, clock, account, notebook, section, call, get, content, patch };
}

export const idOf = (html, name) => new RegExp(`<${name} id="([^"]+)"`).exec(html)[1];
export const textOf = (html) => html.replace(/^.*<body[^>]*>/s, '').replace(/<[^>]*>|[\n\t]/g, '');
