import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { DAY, SECOND } from '../platform/clock.ts';
import { FORMAT, parseStored, readDocument, updateDocument } from '../platform/documents.ts';
import { collectionPath } from '../platform/paths.ts';
import type { Runtime } from '../platform/runtime.ts';
import { scopeSchema } from './scopes.ts';

/** What the owner agreed to. `client` is a digest of the client's id. */
export const consentSchema = z.object({
  client: z.string(),
  name: z.string(),
  host: z.string(),
  scopes: z.array(scopeSchema),
});

const grantSchema = consentSchema.extend({
  createdAt: z.number(),
  refreshedAt: z.number(),
  expiresAt: z.number().optional(),
  /** Which refresh token is current. The tokens themselves are signed, and never stored. */
  generation: z.number(),
  /** When the latest generations were replaced, oldest first. */
  rotations: z.array(z.number()),
  revoked: z.boolean(),
});
export type Grant = z.infer<typeof grantSchema>;

const MAX_ROTATIONS_KEPT = 100;

export const newGrantId = (): string => randomBytes(8).toString('hex');

/** One document for each connection that the owner approved. */
export function openGrants({ documents, settings, clock, log }: Runtime) {
  const collection = collectionPath(settings, 'grants');
  const path = (id: string) => `${collection}/${id}`;
  const isLive = (grant: Grant | undefined): grant is Grant =>
    grant !== undefined && !grant.revoked && clock.now() < (grant.expiresAt ?? Infinity);
  const slidingExpiry = () => clock.now() + settings.MCP_REFRESH_TOKEN_TTL_SECONDS * SECOND;
  const inGrace = (rotatedAt: number) => clock.now() - rotatedAt < settings.MCP_REFRESH_GRACE_SECONDS * SECOND;

  /** Whether a replaced refresh token still yields the current one. */
  function isForgiven(grant: Grant, generation: number): boolean {
    const generationsBehind = grant.generation - generation;
    const replacedAt = grant.rotations[grant.rotations.length - generationsBehind];
    if (replacedAt === undefined) return false;
    if (inGrace(replacedAt)) return true;
    // An idle second window, or a client whose reply was lost, holds the token just before the current one.
    return (
      generationsBehind === 1 && clock.now() - replacedAt < settings.MCP_PREVIOUS_REFRESH_TOKEN_TTL_SECONDS * SECOND
    );
  }

  /** The document outlives the grant's code, which could otherwise create it again. */
  const keptPast = (time: number) => ({ expiresAt: time + settings.MCP_CODE_TTL_SECONDS * SECOND + DAY });

  async function revoke(id: string, cause: 'owner' | 'client' | 'code-replayed' | 'refresh-token-reused') {
    const withdraw = (grant: Grant | undefined) => (isLive(grant) ? { ...grant, revoked: true } : undefined);
    await updateDocument(documents, path(id), grantSchema, withdraw, keptPast(clock.now()));
    log('grant-revoked', { subject: id, cause }, cause === 'owner' || cause === 'client' ? 'INFO' : 'WARNING');
  }

  return {
    revoke,

    /** `undefined` when the id has been used before, on any instance. */
    async create(id: string, consent: z.infer<typeof consentSchema>, { permanent = false } = {}) {
      const now = clock.now();
      const expiry = permanent ? undefined : { expiresAt: slidingExpiry() };
      const grant: Grant = {
        ...consent,
        ...expiry,
        createdAt: now,
        refreshedAt: now,
        generation: 0,
        rotations: [],
        revoked: false,
      };
      const options = { ifVersion: null, ...(expiry && keptPast(expiry.expiresAt)) };
      const version = await documents.put(path(id), { ...grant, format: FORMAT }, options);
      return version ? grant : undefined;
    },

    isLive: async (id: string) => isLive(await readDocument(documents, path(id), grantSchema)),

    /**
     * Spends one generation's refresh token. Reuse that is forgiven joins the current generation rather than
     * forking, so a thief and the client always end up colliding. Any other reuse revokes the grant.
     */
    async rotate(id: string, generation: number): Promise<Grant | undefined> {
      const expiresAt = slidingExpiry();
      let wasCurrent = false;
      const advance = (grant: Grant | undefined) => {
        wasCurrent = grant?.generation === generation;
        if (!wasCurrent || !isLive(grant)) return undefined;
        const rotations = [...grant.rotations.filter(inGrace), clock.now()].slice(-MAX_ROTATIONS_KEPT);
        return { ...grant, generation: generation + 1, rotations, refreshedAt: clock.now(), expiresAt };
      };
      const grant = await updateDocument(documents, path(id), grantSchema, advance, keptPast(expiresAt));
      if (!isLive(grant)) return undefined;
      if (wasCurrent || isForgiven(grant, generation)) return grant;
      await revoke(id, 'refresh-token-reused');
      return undefined;
    },

    async list(): Promise<(Grant & { id: string })[]> {
      const stored = await Array.fromAsync(documents.list(collection));
      const grants = stored.map(({ id, data }) => ({ id, ...parseStored(grantSchema, data) }));
      return grants.filter(isLive).sort((a, b) => a.createdAt - b.createdAt);
    },
  };
}
