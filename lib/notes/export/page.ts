// One page's files: the Markdown with its front matter and handwriting, and its assets.
import { extname } from 'node:path';
import { compute } from '../../compute/compute.ts';
import { RENDER_VERSION } from '../../ink/render/version.ts';
import { indexedPage, type OpenPage, resourceId } from '../../mirror/session.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { portableLines, portableText } from '../../page/read/portable-text.ts';
import { timestamp } from '../../platform/clock.ts';
import { Failure, isFailure } from '../../platform/errors.ts';
import { digest } from '../../platform/hash.ts';
import type { Call } from '../call.ts';
import { damageNotes, inkOf, type PageTranscript, recognisedText, transcriptOf } from '../read/handwriting.ts';
import { linkIdOf } from '../read/links.ts';
import { drawTiles, picturesOfInk } from '../read/pictures.ts';
import { AssetFolder, type Downloads, fileNameOf } from './assets.ts';
import type { Destination, Outcome, PutFile } from './destination.ts';
import { type Gap, gapFrom, placeOf } from './gaps.ts';
import type { DocumentEntry } from './journal.ts';
import { linkBetween } from './names.ts';
import { type OutlinedPage, titleOf } from './outline.ts';

/** Raise it when the same page would be written differently, so that the next export writes every page again. */
const MARKDOWN_VERSION = 1;
/** Most pages have none of these, and need not be parsed for them. */
const HAS_REFERENCES = /<(a|img|object)\b/i;
const TRANSCRIPT_CAVEATS: Partial<Record<PageTranscript['state'], string>> = {
  outdated: '*The handwriting has changed since this transcript was made.*',
  partial: '*This transcript covers only part of the handwriting.*',
};

/** What the pages of one export share. */
export interface Exporting {
  call: Call;
  destination: Destination;
  downloads: Downloads;
  gaps: Gap[];
  /** The file of the page that a link from this section names. */
  linkTarget(linkId: string, sectionId: string): string | undefined;
  /** For a copy that the store has lost. */
  fetchAgain(page: OutlinedPage): Promise<OpenPage>;
}

/** JSON's strings are YAML's too, once the characters that YAML forbids or takes for line ends are escaped. */
function quoted(text: string): string {
  const escapeCode = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(text.toWellFormed()).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escapeCode);
}

function frontMatter({ page, depth, parent }: OutlinedPage): string {
  const date = (time: number) => (time > 0 ? timestamp(time) : undefined);
  const fields = {
    title: quoted(page.title),
    id: quoted(page.id),
    created: date(Date.parse(page.created ?? '')),
    modified: date(indexedPage(page).changedAt),
    link: page.webUrl && quoted(page.webUrl),
    level: depth,
    parent: parent && quoted(parent.page.title),
  };
  const lines = Object.entries(fields).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []));
  return ['---', ...lines, '---'].join('\n');
}

class PageWriter {
  /** The GUIDs that its links name. */
  readonly linkIds = new Set<string>();
  /** False if another run should write it again, even though nothing has changed. */
  isFinal = true;
  readonly #exporting: Exporting;
  readonly #stored: OutlinedPage;
  readonly #document: DocumentEntry;
  readonly #assets: AssetFolder;

  constructor(exporting: Exporting, stored: OutlinedPage, document: DocumentEntry, put: PutFile) {
    this.#exporting = exporting;
    this.#stored = stored;
    this.#document = document;
    this.#assets = new AssetFolder(exporting.destination, document, put);
  }

  async body(transcript: PageTranscript | undefined): Promise<string[]> {
    const page = await this.#open();
    const references = HAS_REFERENCES.test(page.html) ? await compute.referencesOf(page.html) : undefined;
    const attachments = await this.#saveAttachments(page, references?.attachments ?? []);
    const links = this.#relativeLinks(references?.links ?? []);
    const { markdown, hasInkMarker } = await compute.portableMarkdown(page.html, { attachments, links });
    if (!page.ink && !hasInkMarker) return [markdown];

    // Ink is drawn over the pictures that it marks, which the page's record names only now that they are downloaded.
    const located = attachments.size > 0 ? await this.#exporting.call.mirror.locatePage(page.page.id) : page;
    const withDownloads = { ...page, page: { ...page.page, downloads: located.page.downloads } };
    return [
      markdown,
      '## Handwriting',
      ...(await this.#words(page, transcript)),
      ...(await this.#tiles(withDownloads)),
    ];
  }

  #addGap(gap: Gap): void {
    this.#exporting.gaps.push(gap);
    this.isFinal = false;
  }

  get #place(): string {
    return placeOf(this.#exporting.call, this.#stored);
  }

  async #open(): Promise<OpenPage> {
    const { call, downloads } = this.#exporting;
    const fetchAgain = () => this.#exporting.fetchAgain(this.#stored);
    const page = (await call.mirror.storedCopy(this.#stored)) ?? (await downloads.attempt(fetchAgain));
    if (isFailure(page)) throw page;
    return page;
  }

  async #saveAttachments(page: OpenPage, attachments: Attachment[]): Promise<Map<string, string>> {
    const { downloads, destination } = this.#exporting;
    const addresses = new Map<string, string>();
    for (const attachment of attachments) {
      const { ref, name } = attachment;
      const file = await downloads.file(page, attachment);
      if (!isFailure(file)) {
        const fileName = name ?? (await fileNameOf(ref, file.bytes, attachment.type ?? file.type));
        addresses.set(ref, this.#assets.add(fileName, file.bytes, attachment));
        continue;
      }
      const earlier = destination.earlierFile(page.page.id, resourceId(attachment));
      if (earlier) addresses.set(ref, this.#assets.add(name ?? ref + extname(earlier.path), earlier.bytes, attachment));
      // Tiles can only show pictures that the mirror has.
      if (!earlier || page.ink) this.#addGap(gapFrom('file', `${this.#place}, ${name ?? ref}`, file));
    }
    return addresses;
  }

  #relativeLinks(addresses: string[]): Map<string, string> {
    const relative = new Map<string, string>();
    for (const address of addresses) {
      const linkId = linkIdOf(address);
      if (!linkId) continue;
      this.linkIds.add(linkId);
      const target = this.#exporting.linkTarget(linkId, this.#stored.section.id);
      if (target) relative.set(address, linkBetween(this.#document.path, target));
    }
    return relative;
  }

  async #words(page: OpenPage, transcript: PageTranscript | undefined): Promise<string[]> {
    const transcribed = transcript?.text
      ? [portableLines(transcript.text), TRANSCRIPT_CAVEATS[transcript.state] ?? '']
      : [];
    if (transcript?.state === 'current') return transcribed;
    const recognised = await recognisedText(this.#exporting.call, page);
    // Words from a section file are held back until they are known to be of this ink.
    if (!recognised && page.page.extract?.recognised) this.isFinal = false;
    return [...transcribed, portableLines(recognised ?? '')];
  }

  async #tiles(page: OpenPage): Promise<string[]> {
    const { call } = this.#exporting;
    const lines: string[] = [];
    try {
      const ink = await inkOf(page);
      const pictures = ink.strokeCount > 0 ? await picturesOfInk(call, page) : undefined;
      while (pictures && lines.length < pictures.tiles.length) {
        for (const { bytes, mimeType } of (await drawTiles(call, pictures, lines.length)).images) {
          const number = lines.length + 1;
          const address = this.#assets.add(await fileNameOf(`ink-${number}`, bytes, mimeType), bytes);
          lines.push(`![Handwriting, part ${number}](${address})`);
        }
      }
      const [damage] = damageNotes(ink);
      if (damage) throw new Failure('invalid', damage);
    } catch (error) {
      if (!isFailure(error) || error.kind === 'store-unavailable') throw error;
      this.#addGap(gapFrom('ink', this.#place, error));
      lines.push(`*${portableText(error.message)}*`);
    }
    return lines;
  }
}

/** Writes the page, unless nothing that it is made from has changed. */
export async function exportPage(exporting: Exporting, stored: OutlinedPage, placed: DocumentEntry): Promise<Outcome> {
  const { call, destination } = exporting;
  const { id, copy, linkId } = stored.page;
  const transcript = copy?.inkId ? await transcriptOf(call, id, copy.inkId) : undefined;
  if (transcript?.state === 'unavailable') throw new Failure('unavailable', 'Its transcript could not be read.');
  const head = [frontMatter(stored), `# ${portableText(titleOf(stored))}`];

  function versionWith(linkIds: string[] = []): string {
    const targets = linkIds.map((each) => exporting.linkTarget(each, stored.section.id));
    const ink = copy?.ink && [RENDER_VERSION, transcript?.state, transcript?.text];
    return digest(JSON.stringify([MARKDOWN_VERSION, head, stored.version, ink, targets]));
  }

  const earlierLinks = destination.journal.documents.get(id)?.links;
  const document = { ...placed, linkId, version: versionWith(earlierLinks) };
  if (destination.isUpToDate(document)) return 'unchanged';
  return destination.write(document, async (put) => {
    const writer = new PageWriter(exporting, stored, document, put);
    const parts = [...head, ...(await writer.body(transcript))];
    put(document.path, `${parts.filter(Boolean).join('\n\n')}\n`);
    const links = writer.linkIds.size > 0 ? [...writer.linkIds] : undefined;
    return { links, version: writer.isFinal ? versionWith(links) : undefined };
  });
}
