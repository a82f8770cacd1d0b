// What both containers come down to. A store holds object spaces: one for the section and one for each page. A space, at
// its current revision, holds objects and names a few of them as roots. An object has a type, and properties or a file.
import { Failure } from '../../platform/errors.ts';
import type { Range } from './bytes.ts';
import type { Id, Ids } from './ids.ts';

/** The id streams at the start of a property set, still as the 32-bit compact ids that the file has. */
export interface CompactIds {
  objects: number[];
  spaces: number[];
}

export interface StoredObject {
  /** The low 16 bits of the JCID. */
  type: number;
  properties?: Range;
  /** Says what the property set's compact ids stand for, position by position. */
  resolve?: (compact: CompactIds) => { objects: Id[]; spaces: Id[] };
  /** Where an embedded file's bytes are, unless they are missing. */
  file?: () => Range | undefined;
  /** An embedded file's extension, where the container keeps it outside the properties. */
  extension?: string;
}

export interface Revision {
  /** By role. */
  roots: Map<number, Id>;
  objects: Map<Id, StoredObject>;
}

export interface Store {
  ids: Ids;
  sectionSpace: Id;
  /** A space's current revision, with all that it builds on. Undefined for a space that is empty. */
  current(space: Id): Revision | undefined;
}

export const Role = { content: 1, metadata: 2, encryptionKey: 3, version: 4 };

export const locked = (): Failure =>
  new Failure('locked', 'The section is password-protected. Remove the password in OneNote to read it here.');

export const oldFormat = (): Failure =>
  new Failure(
    'unsupported',
    'The section is in the OneNote 2007 format. Convert its notebook to the 2010 format in OneNote, under Properties.',
    { code: 'old-format' },
  );
