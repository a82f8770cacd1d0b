export const MAX_ATTACHMENT_BYTES = 50 * 2 ** 20;
export const MAX_CHARACTERS = 10_000_000;

/** Raise it whenever the same file would give other text: stored text carries it, and is then extracted again. */
export const EXTRACTION_VERSION = 2;
