import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import sharp from 'sharp';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { worldFor } from '../support/world.ts';

export const square = (background) =>
  sharp({ create: { width: 8, height: 8, channels: 3, background } })
    .png()
    .toBuffer();
export const dataAddress = (bytes, type = 'image/png') => `data:${type};base64,${bytes.toString('base64')}`;
export const unwrapped = (text) => text.replace(/<\/?untrusted-content>/g, '').trim();

/** What OneNote holds for each picture and file of a page. */
export function bytesOn(account, page) {
  const ids = page.body.matchAll(/ (?:src|data)="[^"]*\/resources\/([^/]+)/g);
  return Array.from(ids, ([, id]) => account.state.resources.get(id).bytes);
}

/** The blobs of the history that hold the word or the bytes. */
export function historyWith({ runtime }, needle) {
  const folder = join(runtime.settings.ONENOTE_MCP_DATA_DIR, 'blobs');
  const names = readdirSync(folder, { recursive: true }).filter((name) => /history.[\w-]+$/.test(name));
  return names.filter((name) => {
    const bytes = readFileSync(join(folder, name));
    return (bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes).includes(needle);
  });
}

export function twoSections(account) {
  const notebook = account.addNotebook('Notes');
  const [inbox, archive] = ['Inbox', 'Archive'].map((name) => account.addSection(notebook, name));
  account.addPage(inbox, { title: 'Neighbour', html: '<p>next door</p>' });
  return { notebook, inbox, archive };
}

/** A synced world with one page of interest. `html` may be a function of the account. */
export async function worldWithPage(t, html, { ink, ...options } = {}) {
  function build(account) {
    const built = twoSections(account);
    const body = typeof html === 'function' ? html(account) : html;
    return { ...built, page: account.addPage(built.inbox, { title: 'Plan', html: body, ink }) };
  }
  const world = await worldFor(t, { build, ...options });
  await world.sync();
  const { account, clock, page } = world;
  clock.advance(15 * MINUTE);
  return {
    ...world,
    pageId: page.id,
    now: () => new Date(clock.now()).toISOString(),
    read: async (pageId = page.id, format = 'markdown') =>
      unwrapped((await world.call('get_page_content', { pageId, format, ink: 'text' })).blocks[1]),
    edit: (oldText, newText, more) =>
      world.call('edit_page', { pageId: page.id, edits: [{ oldText, newText }], ...more }),
    undo: ({ changeId }) => world.call('undo_change', { changeId }),
    /** The user changes the page in OneNote, a while after whatever came before. */
    type(from, to) {
      clock.advance(3 * MINUTE);
      const html = page.body.replace(from, to);
      assert.notEqual(html, page.body);
      account.editPage(page, { html });
      clock.advance(3 * MINUTE);
    },
  };
}
