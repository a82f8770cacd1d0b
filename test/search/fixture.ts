import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../lib/platform/hash.ts';
import { openSearchIndex } from '../../lib/search/index.ts';
import { ManualClock } from '../../lib/simulator/clock.ts';
import { openTranscripts } from '../../lib/transcripts/transcripts.ts';
import { testRuntime } from '../support/runtime.ts';

export const NO_DEADLINE = { deadline: Infinity };
export const ALL = { offset: 0, limit: 1000 };

/** Pages by section, as an IndexSource that counts its reads. */
export class Notebook {
  pages = new Map();
  texts = new Map();
  reads = { listings: 0, texts: 0 };
  #sequence = 0;

  #keep(text) {
    this.texts.set(digest(text), text);
    return digest(text);
  }

  /** `text` is one paragraph and `html` is the body; with neither the page is not fetched yet. */
  put(
    id,
    {
      section = 's1',
      title = 'Untitled',
      text,
      html = text && `<p>${text}</p>`,
      attachments = [],
      recognised,
      ...rest
    } = {},
  ) {
    const page = {
      id,
      title,
      changedAt: 1000,
      lastModifiedDateTime: '2027-01-01T00:00:00Z',
      html: html && this.#keep(`<html><body><div>${html}</div></body></html>`),
      recognised: recognised && this.#keep(JSON.stringify(recognised)),
      attachmentTexts: attachments.map((attachment) => this.#keep(attachment)),
      ...rest,
    };
    this.pages.set(id, { section, page });
    return this;
  }

  source() {
    const grouped = Map.groupBy(this.pages.values(), ({ section }) => section);
    const sections = new Map([...grouped].map(([id, entries]) => [id, digest(JSON.stringify(entries))]));
    const revision = digest(JSON.stringify([...sections]));
    if (revision !== this.revision) this.#sequence++;
    this.revision = revision;
    return {
      revision,
      sequence: this.#sequence,
      sections,
      pagesOf: async (id) => {
        this.reads.listings++;
        return grouped.get(id).map(({ page }) => page);
      },
      readText: async (name) => {
        this.reads.texts++;
        return this.texts.get(name);
      },
    };
  }
}

/** A store and a notebook. Each `instance()` is another process: locally on the same file, `deployed` on its own. */
export async function setUp(t, { deployed = false } = {}) {
  const clock = new ManualClock();
  const store = await testRuntime({ clock });
  const notebook = new Notebook();
  const cleanUps = [() => store.close()];
  const close = async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  };
  t?.after(close);

  function instance({ ownFile = deployed } = {}) {
    const cacheDir = ownFile ? mkdtempSync(join(tmpdir(), 'onenote-mcp-index-')) : store.cacheDir;
    const runtime = { ...store, cacheDir, settings: { ...store.settings, cloud: deployed } };
    const transcripts = openTranscripts(runtime);
    const index = openSearchIndex(runtime, transcripts);
    cleanUps.push(
      () => rmSync(cacheDir, { recursive: true, force: true }),
      () => index.close(),
    );
    const ask = async (query) => (await index.ask(notebook.source(), NO_DEADLINE, query)).value;
    const search = (query, options) => ask(() => index.search({ query, ...ALL, ...options }));
    const ids = async (query, options) => (await search(query, options)).hits.map((hit) => hit.id);
    return { runtime, transcripts, index, ask, search, ids };
  }
  return { clock, store, notebook, instance, close, ...instance() };
}
