/** One entry of the array that Graph's PATCH applies in order, all or nothing. */
export interface PatchCommand {
  target: string;
  action: 'replace' | 'append' | 'prepend' | 'insert';
  position?: 'before' | 'after';
  content: string;
}

/** Graph takes "4 MB" in one request. This is the smaller of the two things which that can mean. */
export const MAX_REQUEST_BYTES = 4_000_000;

/** The bytes of a picture or file, sent beside HTML that refers to them as `name:NAME`. */
export interface Part {
  name: string;
  type: string;
  bytes: Buffer;
}
