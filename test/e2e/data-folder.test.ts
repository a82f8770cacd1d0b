import assert from 'node:assert/strict';
import { cpSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { canRefresh } from '../../lib/msal/cache.ts';
import { readSignIn } from '../../lib/msal/store.ts';
import { FORMAT } from '../../lib/platform/documents.ts';
import { isPng, overHttp, ownOneNote, terminal } from '../support/cli.ts';
import { testRuntime } from '../support/runtime.ts';

const fixtures = join(import.meta.dirname, '../fixtures/data-folder');

for (const name of new Set([`format-${FORMAT}`, ...globSync('format-*', { cwd: fixtures })])) {
  test(`a data folder of ${name} opens whole, with OneNote down`, async (t) => {
    const { authorization, pageId, inkId, changeId } = JSON.parse(
      readFileSync(join(fixtures, name, 'client.json'), 'utf8'),
    );
    const { env, simulator } = await ownOneNote(t);
    simulator.throttle(3_600_000);
    const user = terminal(t, {
      ...env,
      // From format 2 on, a mirror opens only to a token that says it is of the same account.
      ONENOTE_ACCESS_TOKEN: simulator.signIn.pastedToken(name === 'format-1' ? 'opaque' : 'jwt'),
      MIRROR_SYNC_INTERVAL_MINUTES: '0',
      MIRROR_MAX_AGE_SECONDS: '0',
      MIRROR_HISTORY_DAYS: '36500',
    });
    cpSync(join(fixtures, name), user.env.ONENOTE_MCP_DATA_DIR, { recursive: true });

    const { call } = await overHttp(t, (await user.serve()).url, authorization);
    const page = await call('get_page_content', { pageId });
    assert.deepEqual([page.source, page.path, page.ink.id], ['mirror', 'Boat/Log', inkId]);
    assert.match(page.text, /Left at dawn.*Wind from the west/s);
    assert.deepEqual(page.images.map(isPng), [true]);
    for (const [query, title] of Object.entries({ tiller: 'Repairs', wind: 'Passage' })) {
      assert.equal((await call('search_pages', { query })).matches[0]?.title, title);
    }

    const { historySince, complete, changed, changes } = await call('get_page_changes', { pageId, since: '2001' });
    assert.deepEqual([Date.parse(historySince) > 0, complete, changed], [true, false, changeId && true]);
    assert.deepEqual(
      changes.map((change) => change.changeId),
      changeId ? [changeId] : [],
    );

    // Only read: the simulator that issued it is gone.
    const runtime = await testRuntime({ env: user.env });
    t.after(runtime.close);
    const { clientId, cache, dead } = await readSignIn(runtime);
    assert.deepEqual([clientId, canRefresh(cache), dead], ['app', true, undefined]);
  });
}
