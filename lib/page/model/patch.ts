/** One entry of the array that Graph's PATCH applies in order, all or nothing. */
export interface PatchCommand {
  target: string;
  action: 'replace' | 'append' | 'prepend' | 'insert';
  position?: 'before' | 'after';
  content: string;
}
