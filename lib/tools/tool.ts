import { z } from 'zod';
import type { NotesFace } from '../notes/notes.ts';
import { Failure } from '../platform/errors.ts';
import type { Answer } from './result.ts';

/** What a tool does to the user's data. Its annotations, its scope and read-only mode all follow from this. */
const EFFECTS = {
  reads: { readOnlyHint: true },
  /** Changes our own store, and not OneNote. */
  stores: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
  adds: { readOnlyHint: false, destructiveHint: false },
  sets: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  changes: { readOnlyHint: false, destructiveHint: true },
};

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  title: string;
  description: string;
  effect: keyof typeof EFFECTS;
  /** Draws pictures or downloads files on every call. */
  costly?: boolean;
  /** Answers from the search index, which is then readied while the mirror loads. */
  usesIndex?: boolean;
  input: Shape;
  run(notes: NotesFace, args: z.infer<z.ZodObject<Shape>>): Promise<Answer>;
}

export interface Tool {
  name: string;
  title: string;
  description: string;
  annotations: Record<string, boolean>;
  access: 'read' | 'write';
  stores: boolean;
  costly: boolean;
  usesIndex: boolean;
  input: z.ZodObject;
  /** Checks the arguments, and returns the call ready to run. */
  prepare(args: Record<string, unknown>): (notes: NotesFace) => Promise<Answer>;
}

function explain(issue: z.core.$ZodIssue, args: Record<string, unknown>, known: string[]): string {
  const path = issue.path.join('.');
  if (issue.code === 'unrecognized_keys' && !path) {
    return `unknown ${issue.keys
      .slice(0, 5)
      .map((key) => key.slice(0, 40))
      .join(', ')} (this tool takes ${known.join(', ') || 'none'})`;
  }
  return issue.path.length === 1 && !(path in args) ? `${path} is required` : `${path}: ${issue.message.slice(0, 200)}`;
}

function requoted(value: unknown): unknown {
  if (typeof value === 'number') return String(value);
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

export function defineTool<Shape extends z.ZodRawShape>({
  effect,
  costly = false,
  usesIndex = false,
  input: shape,
  run,
  ...about
}: Definition<Shape>): Tool {
  // Strict, since a misspelt sectionGroupName must not send a write elsewhere.
  const input = z.strictObject(shape);
  return {
    ...about,
    annotations: { ...EFFECTS[effect], openWorldHint: false },
    access: effect === 'reads' || effect === 'stores' ? 'read' : 'write',
    stores: effect === 'stores',
    costly,
    usesIndex,
    input,
    prepare(given) {
      // Some models send null or an empty string for what they leave out.
      const isLeftOut = (key: string, value: unknown) => {
        const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
        return value === null || (value === '' && schema instanceof z.ZodOptional && !schema.safeParse('').success);
      };
      const args = Object.fromEntries(Object.entries(given).filter(([key, value]) => !isLeftOut(key, value)));
      // And some quote a number or a list, or leave a name such as 2026 unquoted.
      for (const { code, path } of input.safeParse(args).error?.issues ?? []) {
        if (code === 'invalid_type' && path.length === 1 && String(path[0]) in args)
          args[String(path[0])] = requoted(args[String(path[0])]);
      }
      const parsed = input.safeParse(args);
      if (parsed.success) return (notes) => run(notes, parsed.data);
      const problems = parsed.error.issues.slice(0, 10).map((issue) => explain(issue, args, Object.keys(shape)));
      throw new Failure('invalid', `Invalid arguments: ${problems.join('; ')}.`);
    },
  };
}
