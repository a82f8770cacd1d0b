import { z } from 'zod';
import { HOUR, SECOND } from '../platform/clock.ts';
import { Failure } from '../platform/errors.ts';
import type { Runtime } from '../platform/runtime.ts';
import { bootstrapCommand } from '../platform/settings.ts';
import type { Fault, Reply } from './http.ts';
import { throttled } from './ledger/ledger.ts';
import { type Problem, type Rule, ruleFor } from './policy.ts';

const errorBody = z.object({ error: z.object({ code: z.coerce.string().regex(/^[\w.-]{1,60}$/) }) });

function codeIn(body: Buffer): string | undefined {
  try {
    return errorBody.parse(JSON.parse(body.toString())).error.code;
  } catch {
    return undefined;
  }
}

/** The time that a `Retry-After` header names, in seconds or as a date. */
export function retryTime(header: string | undefined, now: number): number | undefined {
  const after = header || 'never';
  const retryAt = Number.isNaN(Number(after)) ? Date.parse(after) : now + Number(after) * SECOND;
  return retryAt >= now ? Math.min(retryAt, now + HOUR) : undefined;
}

export function problemWith(reply: Reply | Fault, now: number): Problem {
  if (typeof reply === 'string') return { fault: reply };
  const { status, body, headers } = reply;
  return {
    status,
    code: codeIn(body),
    location: headers.location,
    retryAt: retryTime(headers['retry-after'], now),
  };
}

export const mayHaveLanded = (rule: Rule, isWrite: boolean): boolean => isWrite && rule.uncertain === true;

/** What to tell the caller, when no further try follows. */
export function failureOf(
  problem: Problem,
  request: { isWrite: boolean; maxBytes: number },
  { clock, settings }: Runtime,
): Failure {
  const now = clock.now();
  const rule = ruleFor(problem);
  const { status, fault, retryAt } = problem;
  const code = problem.code ?? fault ?? String(status);
  const detail = fault ?? `Graph answered ${status}${problem.code ? `, code ${code}` : ''}`;
  if (mayHaveLanded(rule, request.isWrite)) {
    const message = `OneNote did not confirm the change (${detail}), so it may have been saved. Look before sending it again.`;
    return new Failure('outcome-unknown', message, { code });
  }
  if (rule.pauseMs) return new Failure(rule.kind, rule.message, { code, retryAt: retryAt ?? now + rule.pauseMs });
  if (rule.kind === 'throttled') return throttled({ reason: 'throttle', retryAt: retryAt ?? now }, now);
  const limit = `the limit is ${Number((request.maxBytes / 2 ** 20).toFixed(1))} MB`;
  const advice = rule.message.replace('{bootstrap}', bootstrapCommand(settings));
  return new Failure(rule.kind, `${advice} (${fault === 'too-large' ? limit : detail})`, { code, retryAt });
}
