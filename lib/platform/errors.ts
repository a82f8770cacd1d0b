export type FailureKind =
  /** The caller's input is wrong, ambiguous or past a limit. */
  | 'invalid'
  | 'not-found'
  | 'conflict'
  /** A password-protected section. */
  | 'locked'
  /** Missing permission or scope, a suspended account, a library too large to query. Waiting does not help. */
  | 'forbidden'
  | 'too-large'
  | 'unsupported'
  /** Microsoft's throttle or our own ledger; `retryAt` says until when. */
  | 'throttled'
  /** This operation's own request budget or deadline is spent. */
  | 'out-of-budget'
  /** Graph or sign-in is down, slow or cut off. Trying later may work. */
  | 'unavailable'
  /** The document store, the bucket or the queue failed. */
  | 'store-unavailable'
  | 'signed-out'
  /** A write was sent and may have been applied. */
  | 'outcome-unknown';

interface FailureDetails extends ErrorOptions {
  retryAt?: number;
  /** The other service's own error code. */
  code?: string;
  /** Note text that the message leads up to. It is shown after it, labelled as the note's own words. */
  quoted?: string;
}

/**
 * A failure that someone can act on. Its message names the cause and the next step and is shown as it is. It may
 * quote names from the notes, so only `kind` and `code` are logged. Any other error is a bug, and is never shown.
 */
export class Failure extends Error {
  readonly kind: FailureKind;
  readonly retryAt: number | undefined;
  readonly code: string | undefined;
  readonly quoted: string | undefined;

  constructor(kind: FailureKind, message: string, details: FailureDetails = {}) {
    super(message, details);
    this.name = 'Failure';
    this.kind = kind;
    this.retryAt = details.retryAt;
    this.code = details.code;
    this.quoted = details.quoted;
  }
}

export const isFailure = (error: unknown, ...kinds: FailureKind[]): error is Failure =>
  error instanceof Failure && (kinds.length === 0 || kinds.includes(error.kind));

/** For `.catch()`: turns the named kinds of failure into `undefined` and lets everything else through. */
export const ignoring =
  (...kinds: FailureKind[]) =>
  (error: unknown): undefined => {
    if (!isFailure(error, ...kinds)) throw error;
  };
