// A lease is how work takes turns, within a process and between processes. It is a document with a name, a holder and
// an expiry, so a holder that crashes keeps the others waiting only until then.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { MINUTE } from './clock.ts';
import { FORMAT, parseStored, readDocument } from './documents.ts';
import { ignoring, isFailure } from './errors.ts';
import { clamp } from './numbers.ts';
import { documentPath } from './paths.ts';
import { hasDied, holderSchema, thisProcess } from './processes.ts';
import type { Runtime } from './runtime.ts';

const DEFAULT_DURATION_MS = 5 * MINUTE;
/** A lease is extended once this share of its duration has passed. */
const RENEW_AFTER = 0.2;
const POLL_MS = 100;
const HOLDER_PREFIX = `${randomUUID()}/`;

const recordSchema = holderSchema.extend({ holder: z.string(), expiresAt: z.number() });
type LeaseRecord = z.infer<typeof recordSchema>;

export type Job = 'sync' | 'sweep';
export type LeaseName = Job | 'transcribe' | `write-${string}`;

interface LeaseOptions {
  durationMs?: number;
  /** While the store is down, take turns within this process only, instead of failing. */
  survivesOutage?: boolean;
}

interface WaitOptions extends LeaseOptions {
  /** Clock time. Left out, the wait has no end. */
  giveUpAt?: number;
  /** Called once, if there is a wait. */
  onWait?(): void;
}

/** The leases that this process holds, by holder. */
const heldHere = new Map<string, Lease>();

function isHeld({ clock }: Runtime, record: LeaseRecord | undefined): boolean {
  if (!record || record.expiresAt <= clock.now()) return false;
  // Our own lease outlives its release when the store was down at that moment.
  return record.holder.startsWith(HOLDER_PREFIX) ? heldHere.has(record.holder) : !hasDied(record);
}

const pathOf = ({ settings }: Runtime, name: LeaseName) => documentPath(settings, 'leases', name);

export class Lease {
  readonly #runtime: Runtime;
  readonly #path: string;
  readonly #durationMs: number;
  readonly #holder = HOLDER_PREFIX + randomUUID();
  readonly #ended = Promise.withResolvers<void>();
  #expiresAt: number;
  /** The version of our document. Undefined if the store was down. */
  #version: string | undefined;
  #isLost = false;

  private constructor(runtime: Runtime, name: LeaseName, durationMs: number) {
    this.#runtime = runtime;
    this.#path = pathOf(runtime, name);
    this.#durationMs = durationMs;
    this.#expiresAt = runtime.clock.now() + durationMs;
    heldHere.set(this.#holder, this);
  }

  /** Resolves when this process lets go of the lease. Undefined if it does not hold it. */
  static releaseHere(runtime: Runtime, name: LeaseName): Promise<void> | undefined {
    const path = pathOf(runtime, name);
    for (const lease of heldHere.values()) {
      const isSame = lease.#runtime === runtime && lease.#path === path;
      if (isSame && lease.#expiresAt > runtime.clock.now()) return lease.#ended.promise;
    }
    return undefined;
  }

  static async take(runtime: Runtime, name: LeaseName, options: LeaseOptions): Promise<Lease | undefined> {
    if (Lease.releaseHere(runtime, name)) return undefined;
    const lease = new Lease(runtime, name, options.durationMs ?? DEFAULT_DURATION_MS);
    try {
      if (await lease.#claim()) return lease;
    } catch (error) {
      if (options.survivesOutage && isFailure(error, 'store-unavailable')) return lease;
      lease.#end();
      throw error;
    }
    lease.#end();
    return undefined;
  }

  /** Extends the lease when it is due. False once another holder has taken it. */
  async keep(): Promise<boolean> {
    const usedMs = this.#durationMs - (this.#expiresAt - this.#runtime.clock.now());
    const isDue = usedMs > this.#durationMs * RENEW_AFTER;
    if (isDue && this.#version && !this.#isLost) this.#isLost = !(await this.#write(this.#version));
    return !this.#isLost;
  }

  /** If the store is down, the lease expires by itself. */
  async release(): Promise<void> {
    try {
      if (!this.#version) return;
      const deletion = this.#runtime.documents.delete(this.#path, { ifVersion: this.#version });
      await deletion.catch(ignoring('store-unavailable'));
    } finally {
      this.#end();
    }
  }

  /** A lease is nearly always free, so it is written first and read only if that fails. */
  async #claim(): Promise<boolean> {
    if (await this.#write(null)) return true;
    const stored = await this.#runtime.documents.get(this.#path);
    if (stored && isHeld(this.#runtime, parseStored(recordSchema, stored.data))) return false;
    return this.#write(stored?.version ?? null);
  }

  async #write(ifVersion: string | null): Promise<boolean> {
    const { documents, clock } = this.#runtime;
    const expiresAt = clock.now() + this.#durationMs;
    const record = { format: FORMAT, holder: this.#holder, expiresAt, ...thisProcess() };
    const version = await documents.put(this.#path, record, { ifVersion });
    if (!version) return false;
    this.#version = version;
    this.#expiresAt = expiresAt;
    return true;
  }

  #end(): void {
    heldHere.delete(this.#holder);
    this.#ended.resolve();
  }
}

export const isRunning = async (runtime: Runtime, job: Job): Promise<boolean> =>
  isHeld(runtime, await readDocument(runtime.documents, pathOf(runtime, job), recordSchema));

/** Undefined while another holds it. */
export const takeLease = (runtime: Runtime, name: LeaseName, options: LeaseOptions = {}) =>
  Lease.take(runtime, name, options);

/** In real time, since the holder works in real time whatever the clock. */
function pause(ms: number, endedBy: Promise<void> | undefined): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    void endedBy?.then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}

/** Waits for the lease. Those that wait in one process get it in the order in which they asked. */
export async function waitForLease(runtime: Runtime, name: LeaseName, options: WaitOptions = {}) {
  const { giveUpAt = Infinity, onWait } = options;
  const realGiveUpAt = performance.now() + (giveUpAt - runtime.clock.now());
  for (let round = 0; ; round++) {
    const lease = Lease.releaseHere(runtime, name) ? undefined : await takeLease(runtime, name, options);
    if (lease) return lease;
    if (round === 0) onWait?.();
    const timeLeft = () => Math.min(giveUpAt - runtime.clock.now(), realGiveUpAt - performance.now());
    const release = Lease.releaseHere(runtime, name);
    await pause(clamp(timeLeft(), 0, release ? MINUTE : POLL_MS), release);
    if (timeLeft() <= 0) return undefined;
  }
}
