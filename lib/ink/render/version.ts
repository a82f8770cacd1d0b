/** Raise it whenever the same ink would be cut or drawn differently: stored tiles, and transcripts of tiles, carry it. */
export const RENDER_VERSION = 2;
