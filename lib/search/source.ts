/** The mirror at one moment. The index is a function of this and the transcripts. */
export interface IndexSource {
  /** Equal revisions mean that nothing changed at all. */
  revision: string;
  /** Higher for a later state, also across a reset, so that a slow caller cannot take the index backwards. */
  sequence: number;
  /** Every listed section and its revision. One that is absent leaves the index. */
  sections: ReadonlyMap<string, string>;
  /** The transcripts' latest change, if the caller has already asked for it. */
  transcriptCursor?: Promise<string | undefined> | undefined;
  /** `undefined` when the listing is unreadable just now. */
  pagesOf(sectionId: string): Promise<IndexedPage[] | undefined>;
  readText(name: string): Promise<string | undefined>;
}

export interface IndexedPage {
  id: string;
  title: string;
  createdDateTime?: string | undefined;
  lastModifiedDateTime: string;
  /** Includes edits that left the page's stamp alone. */
  changedAt: number;
  linkId?: string;
  /** A name for `readText` that changes with the content. Absent until the page is fetched. */
  html?: string | undefined;
  /** The content is from a section file, and Graph has not sent the page. Such ink has no id yet. */
  fromSectionFile?: true;
  hasInk?: boolean;
  inkId?: string | undefined;
  /** A name for `readText`, whose text is the page's `RecognisedWords` as JSON. */
  recognised?: string | undefined;
  /** Names for `readText`. */
  attachmentTexts: string[];
}
