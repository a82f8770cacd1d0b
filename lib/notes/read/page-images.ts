import type { OpenPage } from '../../mirror/session.ts';
import type { Attachment } from '../../page/model/attachments.ts';
import { type Failure, isFailure } from '../../platform/errors.ts';
import type { Call } from '../call.ts';

/** Each costs a Graph request. Only a result's first tile may need more. */
const DOWNLOADS_PER_CALL = 6;
const MOST_NAMED = 20;

const mayWorkLater = (failure: Failure | undefined): boolean =>
  isFailure(failure, 'throttled', 'out-of-budget', 'unavailable');

/** The images that one call draws, by their references: from the store, or else downloaded. */
export class PageImages {
  readonly bytes = new Map<string, Buffer>();
  readonly #failures = new Map<string, Failure>();
  readonly #call: Call;
  readonly #page: OpenPage;
  readonly #attachments: Attachment[];
  #downloads = 0;

  constructor(call: Call, page: OpenPage, attachments: Attachment[]) {
    this.#call = call;
    this.#page = page;
    this.#attachments = attachments;
  }

  /** Gets every image that it can. */
  async load(refs: string[]): Promise<void> {
    await this.#download(await this.#notStored(refs));
  }

  /** Gets a further tile's images. False if they are better left to the next call. */
  async loadIfAffordable(refs: string[]): Promise<boolean> {
    const needed = await this.#notStored(refs);
    if (needed.length > 0 && this.#downloads + needed.length > DOWNLOADS_PER_CALL) return false;
    // With OneNote out of reach, the next call would do no better, and the ink is still worth seeing.
    const { outage } = this;
    if (outage) {
      for (const { ref } of needed) this.#failures.set(ref, outage);
      return true;
    }
    await this.#download(needed);
    return !needed.some(({ ref }) => mayWorkLater(this.#failures.get(ref)));
  }

  /** Why some image is lacking for now. */
  get outage(): Failure | undefined {
    return [...this.#failures.values()].find(mayWorkLater);
  }

  /** Which of these images could not be had, and why. */
  notesOn(refs: string[]): string[] {
    const failed = [...new Set(refs)].filter((ref) => this.#failures.has(ref));
    const [first] = failed;
    if (!first) return [];
    return [`Drawn as empty boxes: ${failed.slice(0, MOST_NAMED).join(', ')}. ${this.#failures.get(first)?.message}`];
  }

  async #notStored(refs: string[]): Promise<Attachment[]> {
    const untried = new Set(refs.filter((ref) => !this.bytes.has(ref) && !this.#failures.has(ref)));
    const wanted = this.#attachments.filter(({ ref }) => untried.has(ref));
    await Promise.all(
      wanted.map(async (attachment) => {
        const file = await this.#call.mirror.storedFile(this.#page, attachment);
        if (file) this.bytes.set(attachment.ref, file.bytes);
      }),
    );
    return wanted.filter(({ ref }) => !this.bytes.has(ref));
  }

  async #download(attachments: Attachment[]): Promise<void> {
    this.#downloads += attachments.length;
    await Promise.all(
      attachments.map(async (attachment) => {
        try {
          const file = await this.#call.mirror.downloadFile(this.#page, attachment);
          this.bytes.set(attachment.ref, file.bytes);
        } catch (error) {
          if (!isFailure(error)) throw error;
          this.#failures.set(attachment.ref, error);
        }
      }),
    );
  }
}
