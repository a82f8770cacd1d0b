import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/cli.ts';
import { laptop, occurrences } from './support.ts';

/** Runs `leave` while OneNote has the PATCH, and resolves once that has been answered. */
const leavingAtPatch = (simulator, leave) =>
  new Promise((resolve) => simulator.inject({ method: 'PATCH', before: leave, after: () => resolve() }));

test('a write whose client went away before the answer is not made again by its repeat', async (t) => {
  const { account, typed, simulator, shell } = await laptop(t);
  const appending = (markdown) => ({ name: 'append_to_page', arguments: { pageId: typed.id, markdown } });
  async function assertRepeatIsKnown(server, word) {
    assert.equal((await server.call('append_to_page', appending(word).arguments)).alreadySaved, true, word);
    assert.equal(occurrences(account.htmlOf(typed), word), 1, word);
  }
  const [stdio, http] = await Promise.all([shell.stdio(), shell.serve()]);

  for (const [word, server] of Object.entries({ stdioword: stdio, httpword: http })) {
    const cancel = new AbortController();
    // The ping's answer shows that the server has had the cancellation.
    const left = leavingAtPatch(simulator, async () => {
      cancel.abort();
      await server.client.ping();
    });
    await assert.rejects(server.client.callTool(appending(word), undefined, { signal: cancel.signal }));
    await left;
    await assertRepeatIsKnown(server, word);
  }

  const hangUp = new AbortController();
  const left = leavingAtPatch(simulator, async () => {
    hangUp.abort();
    await http.client.ping();
  });
  const headers = { authorization: http.authorization, 'content-type': 'application/json' };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 'x', method: 'tools/call', params: appending('hungup') });
  await assert.rejects(fetch(http.url, { method: 'POST', headers, body, signal: hangUp.signal }));
  await left;
  await assertRepeatIsKnown(http, 'hungup');

  const { stdin } = stdio.client.transport._process;
  const closed = leavingAtPatch(simulator, () => new Promise((resolve) => stdin.end(resolve)));
  stdio.client.callTool(appending('closed')).catch(() => {});
  await closed;
  await eventually(() => !stdio.client.transport);
  await assertRepeatIsKnown(http, 'closed');
  await http.call('append_to_page', appending('closed').arguments);
  assert.equal(occurrences(account.htmlOf(typed), 'closed'), 2, 'once it has been heard, the same call is a new one');
});
