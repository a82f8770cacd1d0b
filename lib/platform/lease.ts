import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { MINUTE } from './clock.ts';
import { readDocument, updateDocument } from './documents.ts';
import { documentPath } from './paths.ts';
import { hasDied, holderSchema, thisProcess } from './processes.ts';
import type { Runtime } from './runtime.ts';

const LEASE_MS = 5 * MINUTE;

const leaseSchema = holderSchema.extend({ holder: z.string(), expiresAt: z.number() });
type LeaseRecord = z.infer<typeof leaseSchema>;

export type Job = 'sync' | 'sweep';

export interface Lease {
  /** Extends the lease when it is due. False once another run has taken it. */
  keep(): Promise<boolean>;
  release(): Promise<void>;
}

const pathOf = ({ settings }: Runtime, job: Job) => documentPath(settings, 'leases', job);

const isHeld = ({ clock }: Runtime, lease: LeaseRecord | undefined): boolean =>
  lease !== undefined && lease.expiresAt > clock.now() && !hasDied(lease);

export const isRunning = async (runtime: Runtime, job: Job): Promise<boolean> =>
  isHeld(runtime, await readDocument(runtime.documents, pathOf(runtime, job), leaseSchema));

/** Undefined while another run holds it. */
export async function takeLease(runtime: Runtime, job: Job): Promise<Lease | undefined> {
  const { documents, clock } = runtime;
  const path = pathOf(runtime, job);
  const holder = randomUUID();
  let expiresAt = 0;
  const claim = async (mayTake: (lease: LeaseRecord | undefined) => boolean) => {
    const mine = { holder, expiresAt: clock.now() + LEASE_MS, ...thisProcess() };
    const lease = await updateDocument(documents, path, leaseSchema, (current) =>
      mayTake(current) ? mine : undefined,
    );
    expiresAt = mine.expiresAt;
    return lease?.holder === holder;
  };
  if (!(await claim((lease) => !isHeld(runtime, lease)))) return undefined;
  let held = true;
  return {
    async keep() {
      if (held && expiresAt - clock.now() < LEASE_MS - MINUTE) held = await claim((lease) => lease?.holder === holder);
      return held;
    },
    async release() {
      await updateDocument(documents, path, leaseSchema, (lease) =>
        lease?.holder === holder ? { ...lease, expiresAt: 0 } : undefined,
      );
    },
  };
}
