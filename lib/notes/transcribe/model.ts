// The only code that calls Anthropic's API.
import Anthropic from '@anthropic-ai/sdk';
import { SECOND } from '../../platform/clock.ts';
import { Failure, type FailureKind } from '../../platform/errors.ts';
import type { Picture } from '../read/pictures.ts';
import { INSTRUCTIONS } from './instructions.ts';

/** Far more than any tiles hold, and under the size at which the SDK insists on streaming. */
const MAX_ANSWER_TOKENS = 16_000;
/** The SDK waits as long as `retry-after` says, and otherwise ever longer. */
const RETRIES = 5;
/** An answer under way is already paid for, so a stop waits this long for it. */
const GRACE_MS = 20 * SECOND;
const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/webp', 'image/gif'] as const;

export interface ModelOptions {
  model: string;
  apiKey: string;
  baseUrl: string;
  /** Called when the API turns a request away that will be sent again. */
  onBusy?(status: number): void;
}

export interface LabelledTile extends Picture {
  label: string;
}

/** An answer that ended any other way than by itself has a `flaw` in place of text. */
export type Answer = { text: string } | { flaw: string };

function answerOf({ stop_reason: reason, content }: Anthropic.Message): Answer {
  if (reason === 'refusal') return { flaw: 'The model refused it.' };
  if (reason !== 'end_turn') return { flaw: `The answer was cut off (${reason}).` };
  const text = content.map((block) => (block.type === 'text' ? block.text : '')).join('');
  return text.trim() ? { text: text.trim() } : { flaw: 'The answer was empty.' };
}

function contentOf(tiles: LabelledTile[]): Anthropic.ContentBlockParam[] {
  return tiles.flatMap(({ label, bytes, mimeType }): Anthropic.ContentBlockParam[] => {
    const type = IMAGE_TYPES.find((each) => each === mimeType) ?? 'image/png';
    const source = { type: 'base64', media_type: type, data: bytes.toString('base64') } as const;
    return [
      { type: 'text', text: label },
      { type: 'image', source },
    ];
  });
}

/** Only `invalid` may concern a single page. The SDK has already tried again where that could help. */
function failureOf(error: unknown, { model, baseUrl }: ModelOptions): Failure {
  if (!(error instanceof Anthropic.APIError))
    return new Failure('unavailable', `${baseUrl} sent a reply that cannot be read.`);
  const { status, message } = error;
  const because = (kind: FailureKind, cause: string) => new Failure(kind, `${cause} It said: ${message}.`);
  if (status === undefined)
    return new Failure('unavailable', `${baseUrl} cannot be reached, or keeps dropping the connection.`);
  if (status === 401)
    return new Failure('signed-out', 'The API does not accept ANTHROPIC_API_KEY (401). Check the key.');
  if (status === 404)
    return because('not-found', `${baseUrl} does not know the model ${model}. Choose one with --model.`);
  if (status === 429) return because('throttled', "The API's rate limit has not lifted.");
  if (status >= 500) return because('unavailable', 'The API is overloaded or down.');
  return because(status === 400 || status === 413 ? 'invalid' : 'forbidden', 'The API refused the request.');
}

export class Model {
  readonly name: string;
  /** As the API has reported them. */
  readonly tokens = { input: 0, output: 0 };
  isStopped = false;
  readonly #options: ModelOptions;
  readonly #client: Anthropic;
  readonly #abort = new AbortController();
  #isAnswering = false;

  constructor(options: ModelOptions) {
    this.name = options.model;
    this.#options = options;
    this.#client = new Anthropic({
      // With a key given, the SDK looks for no other credentials.
      apiKey: options.apiKey,
      baseURL: options.baseUrl,
      maxRetries: RETRIES,
      // ANTHROPIC_LOG would print the pictures and the answers.
      logLevel: 'error',
      fetch: (url, init) => this.#fetch(url, init),
    });
  }

  /** Undefined if it was stopped first. The model gets no tools, so ink that reads as an order can only affect its text. */
  async read(tiles: LabelledTile[]): Promise<Answer | undefined> {
    if (this.isStopped) return undefined;
    try {
      const messages = [{ role: 'user' as const, content: contentOf(tiles) }];
      const request = { model: this.name, max_tokens: MAX_ANSWER_TOKENS, system: INSTRUCTIONS, messages };
      const message = await this.#client.messages.create(request, { signal: this.#abort.signal });
      this.tokens.input += message.usage.input_tokens;
      this.tokens.output += message.usage.output_tokens;
      return answerOf(message);
    } catch (error) {
      if (this.isStopped) return undefined;
      throw failureOf(error, this.#options);
    } finally {
      this.#isAnswering = false;
    }
  }

  /** Nothing more is sent. Says whether an answer is still being waited for. */
  stop(): boolean {
    this.isStopped = true;
    if (this.#isAnswering) setTimeout(() => this.#abort.abort(), GRACE_MS).unref();
    else this.#abort.abort();
    return this.#isAnswering;
  }

  async #fetch(url: string | URL | Request, init: RequestInit | undefined): Promise<Response> {
    let response: Response | undefined;
    this.#isAnswering = true;
    try {
      // A redirect would take the key and the pictures to an address that the user was not shown.
      response = await fetch(url, { ...init, redirect: 'manual' });
      if (response.status === 429 || response.status >= 500) this.#options.onBusy?.(response.status);
      return response;
    } finally {
      this.#isAnswering = response?.ok === true;
      if (this.isStopped && !this.#isAnswering) this.#abort.abort();
    }
  }
}
