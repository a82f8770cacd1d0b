// Many pages as one result: an entry and a block of text for each, until the text or the pictures fill it.
import { crc32 } from 'node:zlib';
import type { Choice } from '../notes/query/query.ts';
import type { PageOutcome, Reading, WantedPage } from '../notes/read/read.ts';
import { decodeCursor, encodeCursor } from './cursor.ts';
import { type Answer, LIST_CHANGED, roomBeside, textPart, untrustedBlock } from './result.ts';

/** Pages are listed from this far before a cursor's place, in case earlier ones have left the list since. */
const LOOK_BACK = 100;
/** More than one result can hold. */
const LOOK_AHEAD = 300;
const MAX_UNREACHED = 25;
const MAX_TITLE = 200;
/** To fit this many last pages in, and save a call, a result leaves out its headings. Its entries have the titles. */
const LAST_FEW = 3;
/** Short enough for the room that is kept for the cursor. */
const STOPPED = "Stopped here to save time and OneNote's hourly requests. nextCursor goes on.";

interface Reader {
  outcomes: AsyncIterable<PageOutcome>;
  imageBudget: { count: number; bytes: number };
}

/** Where to go on inside a page. It holds for one `version` of the page. */
interface Rest {
  version: number;
  offset: number;
  tile: number;
}

const bodyOf = ({ typed, handwriting }: Reading): string => [typed, ...handwriting].filter(Boolean).join('\n');

const textOf = (page: Reading): string =>
  [page.identity.title && `# ${page.identity.title.slice(0, MAX_TITLE)}`, bodyOf(page)].filter(Boolean).join('\n');

/** A result being filled. */
class PagesResult {
  readonly #about: Choice['about'];
  readonly #imageBudget: Reader['imageBudget'];
  readonly #entries: object[] = [];
  #blocks: string[] = [];
  /** The same blocks without their headings. */
  readonly #bareBlocks: string[] = [];
  readonly #images: NonNullable<Answer['images']> = [];
  readonly notes = new Set<string>();
  readonly unreached: object[];
  #lastPath: string | undefined;

  constructor({ about, unreached }: Choice, imageBudget: Reader['imageBudget']) {
    this.#about = { ...about };
    this.unreached = [...unreached];
    this.#imageBudget = imageBudget;
  }

  /** Adds the page from `from` on. Returns `full` if it has to wait for the next result, or what is left of it. */
  async add(page: Reading, from: Rest | undefined, pagesLeft: number): Promise<'added' | 'full' | Rest> {
    if (page.hasPictures && this.#images.length >= this.#imageBudget.count) return 'full';
    const text = textOf(page);
    const version = crc32(page.version + text);
    const { offset, tile } = from?.version === version ? from : { offset: 0, tile: 0 };
    const drawn = await page.draw(tile);
    if (!this.#hasRoomFor(drawn.images)) return 'full';

    const { id, title, createdDateTime, path } = page.identity;
    const isCurrent = page.freshness.source === 'onenote';
    const entry = {
      id,
      title,
      createdDateTime,
      path: path === this.#lastPath ? undefined : path,
      ...this.#ownFreshness(page),
      ink: page.isTranscribed && !page.hasPictures ? undefined : (drawn.ink ?? undefined),
      notes: drawn.notes.length > 0 ? drawn.notes : undefined,
      continued: offset > 0 || tile > 0 || undefined,
    };
    const room = roomBeside([this.#data(), entry, page.advice]);
    let block = untrustedBlock(text.slice(offset));
    let bareBlock = offset === 0 ? untrustedBlock(bodyOf(page)) : block;
    let end = text.length;
    if (this.#blocks.join('').length + block.length > room) {
      if (this.#entries.length === 0) {
        ({ block, end } = textPart(text, offset, room));
        bareBlock = block;
      } else {
        const roomForRest = room - this.#bareBlocks.join('').length;
        if (pagesLeft > LAST_FEW || pagesLeft * bareBlock.length > roomForRest) return 'full';
        this.#blocks = [...this.#bareBlocks];
        block = bareBlock;
      }
    }

    this.#entries.push(entry);
    this.#blocks.push(block);
    this.#bareBlocks.push(bareBlock);
    this.#images.push(...drawn.images);
    this.#lastPath = path;
    if (page.advice) this.notes.add(page.advice);
    if (!isCurrent && this.#about.source === 'onenote') Object.assign(this.#about, page.freshness);
    const nextTile = tile + drawn.images.length;
    return end < text.length || nextTile < drawn.tileCount ? { version, offset: end, tile: nextTile } : 'added';
  }

  /** Only what the result as a whole does not already say. */
  #ownFreshness({ freshness }: Reading) {
    if (freshness.source === 'onenote') return undefined;
    if (freshness.source !== 'files') return freshness;
    return freshness.filesSavedAt === this.#about.filesSavedAt ? undefined : { filesSavedAt: freshness.filesSavedAt };
  }

  /** Returns whether there was room to name the page. */
  addUnreached({ id, title }: WantedPage, reason: string): boolean {
    const entry = { id, title: title?.slice(0, MAX_TITLE), reason };
    const hasRoom = roomBeside([this.#data(), entry]) >= this.#blocks.join('').length;
    if (hasRoom) this.unreached.push(entry);
    return hasRoom;
  }

  answer(total: number, nextCursor: string | undefined): Answer {
    return { data: { ...this.#data(), total, nextCursor }, texts: this.#blocks, images: this.#images };
  }

  #hasRoomFor(images: { bytes: Buffer }[]): boolean {
    if (this.#images.length === 0 || images.length === 0) return true;
    const all = [...this.#images, ...images];
    const bytes = all.reduce((sum, image) => sum + image.bytes.length, 0);
    return all.length <= this.#imageBudget.count && bytes <= this.#imageBudget.bytes;
  }

  #data(): object {
    return {
      ...this.#about,
      pages: this.#entries,
      unreached: this.unreached.length > 0 ? this.unreached : undefined,
      notes: this.notes.size > 0 ? [...this.notes] : undefined,
    };
  }
}

/** One call's part of a list of pages: which of them to list, and the answer made from reading those. */
export function pagesPaging({ cursor, ...subject }: { cursor?: string | undefined }) {
  const [place = 0, idHash, version = 0, textOffset = 0, tile = 0, totalBefore = 0] = decodeCursor(subject, cursor);
  const offset = Math.max(0, place - LOOK_BACK);

  async function answer(choice: Choice, read: (pages: WantedPage[]) => Promise<Reader>): Promise<Answer> {
    const { pages, total } = choice;
    const found = pages.findIndex(({ id }) => crc32(id) === idHash);
    // With the next page gone too, the rest may have moved up by as many places as the list has lost.
    const lost = Math.max(0, totalBefore - total - 1);
    const start = found >= 0 ? found : Math.max(0, place - offset - lost);
    const { outcomes, imageBudget } = await read(pages.slice(start));
    const result = new PagesResult(choice, imageBudget);
    if (found < 0 && idHash) result.notes.add(LIST_CHANGED);
    let next = start;

    function finish(rest?: Rest): Answer {
      const position = [
        offset + next,
        crc32(pages[next]?.id ?? ''),
        rest?.version ?? 0,
        rest?.offset ?? 0,
        rest?.tile ?? 0,
        total,
      ];
      return result.answer(total, offset + next < total ? encodeCursor(subject, position) : undefined);
    }

    for await (const outcome of outcomes) {
      if ('failure' in outcome) {
        if (!result.addUnreached(outcome.wanted, outcome.failure.message)) return finish();
      } else {
        const from = next === start ? { version, offset: textOffset, tile } : undefined;
        const added = await result.add(outcome.reading, from, total - offset - next);
        if (added !== 'added') return finish(added === 'full' ? undefined : added);
      }
      next++;
      if (result.unreached.length - choice.unreached.length >= MAX_UNREACHED) return finish();
    }
    if (next < pages.length) result.notes.add(STOPPED);
    return finish();
  }

  return { offset, limit: LOOK_BACK + LOOK_AHEAD, answer };
}
