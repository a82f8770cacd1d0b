// What tools call. There are three rooms: `read` for single pages and lists, `query` for questions over many pages, and
// `write`. A room's code is loaded when it is first used, so that listing the tools loads none of it.
import type { Mirror, StoredMoves } from '../mirror/mirror.ts';
import type { Runtime } from '../platform/runtime.ts';
import type { Call } from './call.ts';

/** A room's functions, with the call already filled in. */
type Bound<Room> = {
  [Name in keyof Room]: Room[Name] extends (call: Call, ...args: infer Args) => Promise<infer Result>
    ? (...args: Args) => Promise<Result>
    : never;
};

function lazily<Room extends Record<keyof Room, (call: Call, ...args: never[]) => unknown>>(
  call: Call,
  load: () => Promise<Room>,
): Bound<Room> {
  function bind(_: object, name: string) {
    return async (...args: never[]) => (await load())[name as keyof Room](call, ...args);
  }
  return new Proxy({}, { get: bind }) as Bound<Room>;
}

const faceOf = (call: Call) => ({
  read: lazily(call, () => import('./read/read.ts')),
  query: lazily(call, () => import('./query/query.ts')),
  write: lazily(call, () => import('./write/write.ts')),
  moveQueue: lazily(call, () => import('./write/move/forecast.ts')),
  /** Graph requests made for this call so far. */
  get requests() {
    return call.budget.spent;
  },
});

/** The notes as one tool call sees them. */
export type NotesFace = ReturnType<typeof faceOf>;

interface Needs {
  access: 'read' | 'write';
  usesIndex: boolean;
  callerLeft?: AbortSignal;
}

export interface Notes {
  mirror(): Promise<Mirror>;
  run<T>(work: (notes: NotesFace) => Promise<T>, needs: Needs): Promise<T>;
}

/** Moves that a call left unfinished. Sync cannot import them, so its mirror is handed them. */
const storedMoves: StoredMoves = {
  advance: async (...args) => (await import('./write/move/background.ts')).advanceStoredMoves(...args),
  arePressing: async (...args) => (await import('./write/move/background.ts')).hasPressingMoves(...args),
};

/** One per process. Nothing is read, and no code is loaded, until the first call. */
export function openNotes(runtime: Runtime): Notes {
  let opening: Promise<Mirror> | undefined;

  function mirror(): Promise<Mirror> {
    opening ??= import('../mirror/mirror.ts').then(({ openMirror }) => openMirror(runtime, storedMoves));
    return opening;
  }

  async function run<T>(work: (notes: NotesFace) => Promise<T>, { access, usesIndex, callerLeft }: Needs): Promise<T> {
    const [opened, { openCall }] = await Promise.all([mirror(), import('./call.ts')]);
    const noted = opened.graph.noteConversation();
    try {
      const call = await openCall(opened, access === 'write' ? 'write' : 'tool', { usesIndex });
      return await work(faceOf({ ...call, callerLeft }));
    } finally {
      // A deployed function's CPU stops with its reply.
      await noted;
    }
  }
  return { mirror, run };
}
