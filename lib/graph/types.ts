import type { SignInHealth } from '../msal/tokens.ts';
import type { PatchCommand } from '../page/model/patch.ts';

export interface SectionNode {
  id: string;
  name: string;
  /** Graph's `lastModifiedDateTime`, to be compared as a string. */
  stamp?: string;
}

/** An absent list means that this reply did not say, not that it is empty. */
export interface GroupNode extends SectionNode {
  sections?: SectionNode[];
  groups?: GroupNode[];
}

interface NotebookInfo extends SectionNode {
  webUrl?: string;
}

export interface NotebookNode extends NotebookInfo {
  sections: SectionNode[];
  groups: GroupNode[];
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

export interface PageContent {
  html: string;
  ink: string | undefined;
}

export interface Container {
  type: 'notebook' | 'sectionGroup';
  id: string;
}

export type Operation =
  { status: 'running' } | { status: 'failed'; code?: string } | { status: 'completed'; pageId: string };

/** Every error is a `Failure`. A write that may have been applied fails with `outcome-unknown` and is not re-sent. */
export interface Endpoints {
  /** One request for each 100 notebooks. `nameNested` also names second-level groups, or fails with `unsupported`. */
  tree(options?: { nameNested?: boolean }): Promise<NotebookNode[]>;
  /** Needs no `$expand`, so it works while `tree` does not. */
  notebooks(): Promise<NotebookInfo[]>;
  /** A container's direct children in two requests, also without `$expand`. */
  children(parent: Container): Promise<{ sections: SectionNode[]; groups: GroupNode[] }>;
  /** As deep as one request allows. */
  notebookGroups(notebookId: string): Promise<GroupNode[]>;
  /** As deep as one request allows. */
  group(groupId: string): Promise<GroupNode>;
  section(sectionId: string): Promise<SectionNode & { notebookId?: string }>;
  /** The whole list, or a failure. With `newest`: one request for up to 100 pages, newest first. */
  pages(sectionId: string, options?: { newest?: number }): Promise<PageInfo[]>;
  page(pageId: string): Promise<PageInfo & { sectionId?: string }>;
  content(pageId: string): Promise<PageContent>;
  resource(url: string, options: { maxBytes: number }): Promise<{ bytes: Buffer; type: string }>;
  createPage(sectionId: string, xhtmlDocument: string): Promise<PageInfo>;
  patchPage(pageId: string, commands: PatchCommand[]): Promise<void>;
  /** Resolves to the URL for `operation`. */
  startCopy(pageId: string, sectionId: string, destinationLocation: string): Promise<string>;
  operation(url: string): Promise<Operation>;
  deletePage(pageId: string): Promise<void>;
  createNotebook(name: string): Promise<NotebookNode>;
  createChild(parent: Container, kind: 'section' | 'sectionGroup', name: string): Promise<SectionNode>;
}

export interface OneNote {
  /** Requests sent so far in this session, retries included. */
  readonly requests: number;
  /** `me`, `sites/ID` or `groups/ID`. */
  at(location: string): Endpoints;
}

export type Priority = 'tool' | 'background';

export interface Allowance {
  priority: Priority;
  /** Clock time. Nothing is sent after it, and a read still under way is abandoned: both are `out-of-budget`. */
  deadline: number;
  /** Hard, retries included. */
  maxRequests?: number;
  /** A hint for how many requests to reserve at a time. */
  expectedRequests?: number;
}

export interface Quota {
  perHour: number;
  leftThisHour: number;
  backgroundLeft: number;
  throttledUntil?: number;
}

export interface Graph {
  /** Runs work against the ledger, then gives back what was reserved and not spent. */
  session<T>(allowance: Allowance, work: (api: OneNote) => Promise<T>): Promise<T>;
  quota(): Promise<Quota>;
  /** Records that a tool call happened. Writes about once a minute at most, and never throws. */
  noteConversation(): Promise<void>;
  /** From the store alone. */
  signInHealth(): Promise<SignInHealth>;
  /** Graph's clock minus ours: 0 until known, and when under two seconds. */
  clockSkewMs(): number;
}
