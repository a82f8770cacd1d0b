// Each kind of write that the tools send, planned by the same code as theirs, on a page that holds nothing of the user's.
// A trial resolves to what it measured, and throws when OneNote did not do as we expect.

import { planAppend } from '../../../lib/page/edit/append.ts';
import { planEdits, planTodo } from '../../../lib/page/edit/edit.ts';
import type { PatchCommand } from '../../../lib/page/model/patch.ts';
import { contentFingerprint } from '../../../lib/page/read/compare.ts';
import { type Page, readPage } from '../../../lib/page/read/read.ts';
import { composeFragment, pageDocument } from '../../../lib/page/write/compose.ts';
import { commandsWithParts, documentWithParts } from '../../../lib/page/write/parts.ts';
import { isFailure } from '../../../lib/platform/errors.ts';
import { type Probe, Unexpected } from './probe.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const PICTURE_SOURCE = `data:image/png;base64,${PIXEL}`;
const PICTURE = `![A dot](${PICTURE_SOURCE})`;
const UPLOADS = new Map([[PICTURE_SOURCE, { bytes: Buffer.from(PIXEL, 'base64'), type: 'image/png' }]]);
const APPENDED = 'Appended afterwards: café, 日本語.';
const CONTENT = `
Written by onenote-mcp doctor.

Old wording

Unwanted line

- [ ] Tick me

| Item | State |
|---|---|
| Kettle | cold |

- Outer item
  - Inner item

${PICTURE}
`;

const occurrences = ({ markdown }: Page, text: string): number => markdown.split(text).length - 1;

export class ScratchPage {
  readonly #probe: Probe;
  #title: string;
  #id = '';
  #copyId: string | undefined;

  constructor(probe: Probe, title: string) {
    this.#probe = probe;
    this.#title = title;
  }

  create(): Promise<string> {
    const probe = this.#probe;
    const composed = pageDocument(this.#title, composeFragment({ markdown: CONTENT }));
    const { document, parts } = documentWithParts(composed, UPLOADS);
    return probe.withStamps(undefined, async () => {
      const created = await probe.send(() => probe.endpoints.createPage(probe.sectionId, document, parts));
      if (!created) throw new Unexpected('OneNote did not confirm the page, which may have been made');
      this.#id = created.id;
      return probe.lag('readable', async () => occurrences(await this.#read(), 'Tick me') === 1);
    });
  }

  listed(): Promise<string> {
    return this.#probe.lag('listed with its title', async () => (await this.#listedTitle()) === this.#title);
  }

  /** The newest picture's bytes. */
  async download(): Promise<string> {
    const { endpoints } = this.#probe;
    const picture = (await this.#read()).attachments.at(-1);
    if (!picture) throw new Unexpected('The picture is not on the page');
    let unchanged = false;
    const lag = await this.#probe.lag('downloadable', async () => {
      const { bytes } = await endpoints.resource(picture.fullUrl ?? picture.url, { maxBytes: 2 ** 20 });
      unchanged = bytes.toString('base64') === PIXEL;
      return true;
    });
    return `${lag}; bytes ${unchanged ? 'unchanged' : 're-encoded'}`;
  }

  append(): Promise<string> {
    return this.#append(APPENDED, (page) => page.markdown.trimEnd().endsWith(APPENDED));
  }

  async appendPicture(): Promise<string> {
    const { length } = (await this.#read()).attachments;
    return this.#append(PICTURE, (page) => page.attachments.length === length + 1);
  }

  rename(): Promise<string> {
    const probe = this.#probe;
    const title = `${this.#title} (renamed & safe to delete)`;
    const command: PatchCommand = { target: 'title', action: 'replace', content: title };
    return probe.withStamps(this.#id, async () => {
      await probe.send(() => probe.endpoints.patchPage(this.#id, [command]));
      // The content carries the title too, and the next write is planned from it.
      const shows = async () => (await this.#read()).title === title && (await this.#listedTitle()) === title;
      const lag = await probe.lag('shown', shows);
      this.#title = title;
      return lag;
    });
  }

  /** `kept` is text nearby, which must be neither lost nor doubled. */
  async replace(oldText: string, newText: string, kept: string): Promise<string> {
    const finding = await this.#patch(
      (html) => planEdits(html, [{ oldText, newText }]).commands,
      (page) => occurrences(page, oldText) === 0 && page.markdown.includes(newText),
    );
    const count = occurrences(await this.#read(), kept);
    if (count !== 1) throw new Unexpected(`${finding}; but the text beside it is now there ${count} times`);
    return finding;
  }

  tick(): Promise<string> {
    return this.#patch(
      (html) => planTodo(html, { text: 'Tick me', done: true }).commands,
      (page) => page.tags.some(({ done }) => done),
    );
  }

  /** Into the same section, so that no other is touched. */
  copy(location: string): Promise<string> {
    const probe = this.#probe;
    const { endpoints, sectionId } = probe;
    return probe.withStamps(undefined, async () => {
      const url = await probe.send(() => endpoints.startCopy(this.#id, sectionId, location));
      if (!url) throw new Unexpected('OneNote did not confirm the copy, which may have been made');
      let copyId: string | undefined;
      const finished = await probe.lag('finished', async () => {
        const operation = await endpoints.operation(url);
        if (operation.status === 'failed') throw new Unexpected(`The copy failed with code ${operation.code}`);
        if (operation.status === 'completed') copyId = operation.pageId;
        return operation.status === 'completed';
      });
      if (!copyId) throw new Unexpected('The finished copy names no page');
      const original = contentFingerprint(await this.#html());
      const isAlike = async () => contentFingerprint(await this.#html(copyId)) === original;
      const alike = await probe.lag('alike', isAlike);
      this.#copyId = copyId;
      return `through ${url.includes('/beta/') ? 'beta' : 'v1.0'}; ${finished}, then ${alike}`;
    });
  }

  /** The second half of a move. */
  async deleteOriginal(): Promise<string> {
    const probe = this.#probe;
    if (!this.#copyId) throw new Unexpected('Not tried, as there is no good copy');
    return probe.withStamps(undefined, async () => {
      const wasRefused = await this.#deleteIsRefused();
      if (wasRefused) await this.#deleteIsRefused();
      const unlisted = await probe.lag('unlisted', async () => (await this.#listedTitle()) === undefined);
      return wasRefused ? `${unlisted}; the first DELETE answered 404, so it was repeated` : unlisted;
    });
  }

  async #deleteIsRefused(): Promise<boolean> {
    try {
      await this.#probe.send(() => this.#probe.endpoints.deletePage(this.#id));
      return false;
    } catch (error) {
      if (isFailure(error, 'not-found')) return true;
      throw error;
    }
  }

  #append(markdown: string, shows: (page: Page) => boolean): Promise<string> {
    return this.#patch((html) => planAppend(html, composeFragment({ markdown }), { position: 'end' }), shows);
  }

  #patch(plan: (html: string) => PatchCommand[], shows: (page: Page) => boolean): Promise<string> {
    const probe = this.#probe;
    return probe.withStamps(this.#id, async () => {
      await probe.send(async () => {
        const html = await this.#html();
        const { commands, parts } = commandsWithParts(plan(html), UPLOADS, html);
        return probe.endpoints.patchPage(this.#id, commands, parts);
      });
      return probe.lag('shown', async () => shows(await this.#read()));
    });
  }

  async #html(id = this.#id): Promise<string> {
    const { html } = await this.#probe.endpoints.content(id);
    return html;
  }

  async #read(): Promise<Page> {
    return readPage(await this.#html());
  }

  async #listedTitle(): Promise<string | undefined> {
    const { endpoints, sectionId } = this.#probe;
    const pages = await endpoints.pages(sectionId, { newest: 100 });
    return pages.find(({ id }) => id === this.#id)?.title;
  }
}
