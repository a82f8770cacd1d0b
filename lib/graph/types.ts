import type { AccountKey } from '../msal/account.ts';
import type { SignInHealth } from '../msal/tokens.ts';
import type { Part, PatchCommand } from '../page/model/patch.ts';
import type { Container, NotebookNode, PageInfo, Reader, SectionNode, Source } from '../page/model/source.ts';

/** The code of the `unavailable` failure for a download that has no bytes. */
export const EMPTY_FILE = 'empty-file';

export type Operation =
  { status: 'running' } | { status: 'failed'; code?: string } | { status: 'completed'; pageId: string | undefined };

/**
 * Every error is a `Failure`. A write that may have been applied fails with `outcome-unknown` and is not re-sent.
 * A PATCH or DELETE that would have to wait fails with `throttled`, so that its caller can look at the page again.
 */
export interface Endpoints extends Reader {
  createPage(sectionId: string, xhtmlDocument: string, parts?: Part[]): Promise<PageInfo>;
  patchPage(pageId: string, commands: PatchCommand[], parts?: Part[]): Promise<void>;
  /** Resolves to the URL for `operation`. */
  startCopy(pageId: string, sectionId: string, destinationLocation: string): Promise<string>;
  operation(url: string): Promise<Operation>;
  deletePage(pageId: string): Promise<void>;
  createNotebook(name: string): Promise<NotebookNode>;
  createChild(parent: Container, kind: 'section' | 'sectionGroup', name: string): Promise<SectionNode>;
}

/** The one source that can also be written to. */
export interface Graph extends Source<Endpoints> {
  /** Grows whenever a request of this process has to wait, which makes what was read before it old. */
  waits(): number;
  /** Records that a tool call happened. Writes about once a minute at most, and never throws. */
  noteConversation(): Promise<void>;
  /** Who is signed in, or `undefined` for nobody. Asks Graph nothing, and the store at most every 30 s. */
  accountKey(): Promise<AccountKey | undefined>;
  /** From the store alone. */
  signInHealth(): Promise<SignInHealth>;
}
