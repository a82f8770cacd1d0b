// A source is where notes are read from: Microsoft Graph, or a folder of section files. Whatever it reads, it gives each
// page as Graph's HTML and InkML.
import type { FileHandle } from 'node:fs/promises';

export interface SectionNode {
  id: string;
  name: string;
  /** The last modified time as the source wrote it, to be compared as a string. */
  stamp?: string;
}

/** An absent list means that this reply did not say, not that it is empty. */
export interface GroupNode extends SectionNode {
  sections?: SectionNode[];
  groups?: GroupNode[];
}

export interface NotebookInfo extends SectionNode {
  webUrl?: string;
}

export interface NotebookNode extends NotebookInfo {
  sections: SectionNode[];
  groups: GroupNode[];
}

export interface RecentNotebook {
  name: string;
  webUrl?: string;
}

export interface PageInfo {
  id: string;
  title: string;
  stamp: string;
  created?: string;
  level?: number;
  order?: number;
  webUrl?: string;
  /** The lower-case `page-id` GUID that `onenote:` links carry. */
  linkId?: string;
}

/** OneNote's own reading of a page's handwriting: lines of words, each word as its candidates, best first. */
export type RecognisedWords = string[][][];

export interface PageContent {
  html: string;
  ink: string | undefined;
  /** Only section files have these, and only for ink that OneNote has recognised. */
  recognised?: RecognisedWords;
}

export interface Container {
  type: 'notebook' | 'sectionGroup';
  id: string;
}

/** Reads the notebooks of one location. Every error is a `Failure`. */
export interface Reader {
  /** One request for each 100 notebooks. `nameNested` also names second-level groups, or fails with `unsupported`. */
  tree(options?: { nameNested?: boolean }): Promise<NotebookNode[]>;
  /** The notebooks alone, which can work while `tree` does not. */
  notebooks(): Promise<NotebookInfo[]>;
  /** The notebooks that the user opened lately, those of other owners included. Ask it of `me`. */
  recentNotebooks?(): Promise<RecentNotebook[]>;
  /** A container's direct children, which can also work while `tree` does not. */
  children(parent: Container): Promise<{ sections: SectionNode[]; groups: GroupNode[] }>;
  /** A notebook's groups, to any depth. */
  groups(notebookId: string): Promise<GroupNode[]>;
  section(sectionId: string): Promise<SectionNode & { notebookId?: string }>;
  /** The whole list, or a failure. With `newest`: one request for up to 100 pages, newest first. */
  pages(sectionId: string, options?: { newest?: number }): Promise<PageInfo[]>;
  page(pageId: string): Promise<PageInfo & { sectionId?: string }>;
  content(pageId: string): Promise<PageContent>;
  resource(url: string, options: { maxBytes: number }): Promise<{ bytes: Buffer; type: string }>;
}

/** The requests of one piece of work. */
export interface Session<Endpoints extends Reader = Reader> {
  /** Requests sent so far, retries included. */
  readonly requests: number;
  /** A location is one of `ONENOTE_LOCATIONS`. */
  at(location: string): Endpoints;
}

/** `write` is for a tool call that writes, its reads included. It may spend a reserve that the others may not. */
export type Priority = 'write' | 'tool' | 'background';

export interface Allowance {
  priority: Priority;
  /** Clock time. Nothing is sent after it, and a read still under way is abandoned: both are `out-of-budget`. */
  deadline: number;
  /** Hard, retries included. */
  maxRequests?: number;
  /** A hint for how many requests to reserve at a time. */
  expectedRequests?: number;
  /** Whose notes the work is for. Once another account has signed in, its requests fail with `unavailable`. */
  accountKey?: string;
}

export interface Quota {
  perHour: number;
  leftThisHour: number;
  backgroundLeft: number;
  /** Set while background work is throttled or has had its share of the hour. */
  backgroundResumesAt?: number;
  /** When the oldest of this hour's requests stops counting. */
  refillsAt?: number;
  throttledUntil?: number;
}

/** What leads to a section's file. */
export interface SectionPlace {
  location: string;
  notebook: { id: string; webUrl?: string | undefined };
  /** The names of the groups above it, outermost first. */
  groups: string[];
  section: { id: string; name: string };
}

export interface DriveUsage {
  requests: number;
  bytes: number;
  /** Clock time before which OneDrive has asked for no more requests. */
  pausedUntil: number;
}

/** The downloads of one piece of work, which are made one at a time. Every error is a `Failure`, or the disk's. */
export interface SectionFiles {
  readonly usage: Readonly<DriveUsage>;
  download(place: SectionPlace, into: FileHandle, maxBytes: number): Promise<void>;
}

export interface DriveAllowance extends Pick<Allowance, 'deadline' | 'accountKey'> {
  signal?: AbortSignal;
}

export interface Source<Endpoints extends Reader = Reader> {
  /** Section files on disk. Reading them is free and never lags, but they can be older than OneNote. */
  readonly isFolder?: boolean;
  /** Runs work within an allowance, then gives back what was reserved and not spent. */
  session<T>(allowance: Allowance, work: (session: Session<Endpoints>) => Promise<T>): Promise<T>;
  /** The files behind the sections, where those can be downloaded. They cost none of the quota. */
  sectionFiles?(allowance: DriveAllowance): Promise<SectionFiles>;
  quota(): Promise<Quota>;
  /** The source's clock minus ours: 0 until known, and when under two seconds. */
  clockSkewMs(): number;
}
