import type { Runtime } from '../../platform/runtime.ts';
import type { SearchIndex } from '../../search/index.ts';
import type { Transcripts } from '../../transcripts/transcripts.ts';

/** The search index, whose code and word lists are loaded by the first call that needs it. */
export interface LazyIndex {
  load(): Promise<SearchIndex>;
  close(): void;
}

export function lazyIndex(runtime: Runtime, transcripts: Transcripts): LazyIndex {
  let index: SearchIndex | undefined;
  let isClosed = false;
  return {
    async load() {
      if (index) return index;
      const { openSearchIndex } = await import('../../search/index.ts');
      index ??= openSearchIndex(runtime, transcripts);
      if (isClosed) index.close();
      return index;
    },
    close() {
      index?.close();
      isClosed = true;
    },
  };
}
