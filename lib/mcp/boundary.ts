import type { CallToolResult } from '@modelcontextprotocol/server';
import type { Notes } from '../notes/notes.ts';
import { SECOND } from '../platform/clock.ts';
import { withDeadline } from '../platform/deadline.ts';
import { Failure, isFailure } from '../platform/errors.ts';
import { errorFields } from '../platform/log.ts';
import type { Runtime } from '../platform/runtime.ts';
import { TOOLS, type Tool } from '../tools/catalogue.ts';
import { failureData, toResult } from '../tools/result.ts';

/** A little after a call's last Graph request, and before clients give up. */
const STORE_TIME_MS = 48 * SECOND;

export interface Caller {
  subject: string;
  /** Left out, each call gets its own. */
  traceId?: string;
  /** Aborted once the client has stopped waiting for the answer. */
  left?: AbortSignal;
  /** Throws a `Failure` to refuse the call. */
  admit?(tool: Tool): Promise<void>;
}

const isHidden = ({ settings }: Runtime, tool: Tool) => settings.ONENOTE_READ_ONLY && tool.access === 'write';

export const visibleTools = (runtime: Runtime) => TOOLS.filter((tool) => !isHidden(runtime, tool));

function unknownTool(runtime: Runtime): Failure {
  const names = visibleTools(runtime).map(({ name }) => name);
  return new Failure('invalid', `There is no such tool. The tools are: ${names.join(', ')}.`);
}

function readOnly({ settings }: Runtime): Failure {
  const why = settings.ONENOTE_FOLDER ? 'it serves section files' : 'ONENOTE_READ_ONLY';
  return new Failure(
    'forbidden',
    `This server is read-only (${why}), so nothing was written. Only its owner can change that.`,
  );
}

function errorResult(error: unknown, traceId: string): CallToolResult {
  const message = `An internal error occurred. Do not retry. The owner can find trace id ${traceId} in the server's log.`;
  const data = isFailure(error) ? failureData(error) : { error: 'internal', message, traceId };
  return { ...toResult({ data }), isError: true };
}

/** The one error boundary: a `Failure` reaches the model as it is, and anything else only as a trace id. */
export async function callTool(
  runtime: Runtime,
  notes: Notes,
  caller: Caller,
  name: string,
  args: Record<string, unknown>,
): Promise<CallToolResult> {
  const { subject, traceId = crypto.randomUUID() } = caller;
  const tool = TOOLS.find((each) => each.name === name);
  const started = performance.now();
  function audit(fields: object, severity?: 'WARNING' | 'ERROR') {
    const ms = Math.round(performance.now() - started);
    runtime.log('tool-call', { tool: tool?.name ?? 'unknown', subject, traceId, ms, ...fields }, severity);
  }
  try {
    if (!tool) throw unknownTool(runtime);
    if (isHidden(runtime, tool)) throw readOnly(runtime);
    const run = tool.prepare(args);
    const [answer, graphRequests] = await withDeadline(STORE_TIME_MS, async () => {
      await caller.admit?.(tool);
      return notes.run(async (call) => [await run(call), call.requests] as const, { ...tool, callerLeft: caller.left });
    });
    const result = toResult(answer);
    audit({ outcome: 'ok', graphRequests });
    return result;
  } catch (error) {
    audit({ outcome: 'error', ...errorFields(error) }, isFailure(error) ? 'WARNING' : 'ERROR');
    return errorResult(error, traceId);
  }
}
