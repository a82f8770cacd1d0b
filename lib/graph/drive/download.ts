import type { FileHandle } from 'node:fs/promises';
import { Failure, isFailure } from '../../platform/errors.ts';
import { CUT_OFF, cutOff, type DriveReply, type DriveRequests } from './requests.ts';

const MAX_REDIRECTS = 4;
/** Tries in a row that bring the file no further. */
const MAX_FRUITLESS_TRIES = 3;

const tooLarge = () => new Failure('too-large', 'The section file is larger than the limit.');

/** One file on its way to disk. A dropped connection is taken up where it ended, while the file is still the same. */
export class Download {
  readonly #requests: DriveRequests;
  readonly #file: FileHandle;
  readonly #maxBytes: number;
  #written = 0;
  /** What tells that a later reply is of the same file. */
  #version: { etag: string | null; length: number } | undefined;

  constructor(requests: DriveRequests, file: FileHandle, maxBytes: number) {
    this.#requests = requests;
    this.#file = file;
    this.#maxBytes = maxBytes;
  }

  async from(contentUrl: string): Promise<void> {
    let furthest = 0;
    for (let fruitless = 1; ; fruitless++) {
      try {
        return await this.#save(await this.#open(contentUrl));
      } catch (error) {
        if (this.#written > furthest) fruitless = 0;
        furthest = Math.max(furthest, this.#written);
        if (!isFailure(error) || error.code !== CUT_OFF || fruitless >= MAX_FRUITLESS_TRIES) throw error;
      }
    }
  }

  async #open(contentUrl: string): Promise<DriveReply> {
    let url = new URL(contentUrl);
    let reply = await this.#requests.toGraph(contentUrl);
    for (let redirects = 0; reply.status >= 300; redirects++) {
      reply.discard();
      const location = reply.headers.get('location');
      const target = location && URL.parse(location, url.href);
      if (!target || redirects >= MAX_REDIRECTS)
        throw new Failure('unavailable', 'OneDrive gave no usable download address.');
      url = target;
      reply = await this.#requests.toDownloadAddress(url, this.#rangeHeaders());
    }
    return reply;
  }

  #rangeHeaders(): Record<string, string> {
    if (this.#written === 0 || !this.#version?.length) return {};
    const range = `bytes=${this.#written}-`;
    return this.#version.etag ? { range, 'if-range': this.#version.etag } : { range };
  }

  #continues({ headers }: DriveReply): boolean {
    const { etag, length = 0 } = this.#version ?? {};
    return (
      headers.get('etag') === etag && headers.get('content-range') === `bytes ${this.#written}-${length - 1}/${length}`
    );
  }

  /** An item's `size` can be far from the bytes sent, so only the reply itself is measured. */
  async #save(reply: DriveReply): Promise<void> {
    try {
      if (reply.status !== 206) {
        this.#written = 0;
        this.#version = { etag: reply.headers.get('etag'), length: Number(reply.headers.get('content-length')) };
        if (this.#version.length > this.#maxBytes) throw tooLarge();
        await this.#file.truncate();
      } else if (!this.#continues(reply)) {
        this.#version = undefined;
        throw cutOff();
      }
      for await (const chunk of reply.body) {
        this.#requests.usage.bytes += chunk.length;
        if (this.#written + chunk.length > this.#maxBytes) throw tooLarge();
        await this.#file.write(chunk, 0, chunk.length, this.#written);
        this.#written += chunk.length;
      }
      if (this.#written === 0 || this.#written < (this.#version?.length ?? 0)) throw cutOff();
    } finally {
      reply.discard();
    }
  }
}
