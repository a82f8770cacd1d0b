import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { readDocument, updateDocument } from '../platform/documents.ts';
import { documentPath } from '../platform/paths.ts';
import type { Runtime } from '../platform/runtime.ts';
import { accessSigner, LOCAL_AUDIENCE } from './access.ts';
import { newGrantId, openGrants } from './grants.ts';
import { generatePassphrase } from './passphrase.ts';
import { SCOPES } from './scopes.ts';

const secretsSchema = z.object({ signingKey: z.string(), passphrase: z.string(), grant: z.string() });

/** What `serve` generates once and keeps. Its bearer token is a grant like any other, replaced if it was revoked. */
export async function localSecrets(runtime: Runtime) {
  const { documents, settings } = runtime;
  const grants = openGrants(runtime);
  const path = documentPath(settings, 'secrets', 'serve');
  const generated = {
    signingKey: randomBytes(32).toString('hex'),
    passphrase: generatePassphrase(),
    grant: newGrantId(),
  };

  let stored = await readDocument(documents, path, secretsSchema);
  if (!stored || !(await grants.isLive(stored.grant))) {
    const deadGrant = stored?.grant;
    const consent = { client: '', name: 'The bearer token that serve prints', host: '127.0.0.1', scopes: SCOPES };
    await grants.create(generated.grant, consent, { permanent: true });
    stored = await updateDocument(documents, path, secretsSchema, (current) =>
      current?.grant === deadGrant ? { ...generated, ...current, grant: generated.grant } : undefined,
    );
    // Another process got there first.
    if (stored?.grant !== generated.grant) await grants.revoke(generated.grant, 'owner');
  }

  const { signingKey, passphrase, grant } = stored ?? generated;
  const secrets = {
    MCP_TOKEN_SIGNING_KEY: settings.MCP_TOKEN_SIGNING_KEY ?? signingKey,
    MCP_OWNER_PASSPHRASE: settings.MCP_OWNER_PASSPHRASE ?? passphrase,
  };
  const tokens = accessSigner({ ...runtime, settings: { ...settings, ...secrets } });
  return { secrets, bearerToken: await tokens.sign({ aud: LOCAL_AUDIENCE, sub: grant, scope: SCOPES.join(' ') }) };
}
