// Which space belongs to which account. A sign-in names its account. A pasted token may not, and format 1 did not
// record it, so there an account is recognised by the ids of its notebooks.
import { z } from 'zod';
import { type AccountKey, hasOtherSignIn } from '../../msal/account.ts';
import { FORMAT, parseStored, untilUncontended, updateDocument } from '../../platform/documents.ts';
import { type Failure, ignoring, isFailure } from '../../platform/errors.ts';
import { documentPath } from '../../platform/paths.ts';
import type { Runtime } from '../../platform/runtime.ts';
import type { Catalog } from '../store/records.ts';
import { Store } from '../store/store.ts';
import { ROOT_SPACE, runtimeOfSpace } from './space.ts';

/** A pasted token lasts about an hour, and one that is forgotten is only recognised again. */
const TOKENS_KEPT = 20;

const notebooksSchema = z.object({ location: z.string(), ids: z.array(z.string()) });
const entrySchema = z.object({
  space: z.string(),
  account: z.string().optional(),
  tokens: z.array(z.string()),
  /** From a mirror that has since been reset. */
  notebooks: notebooksSchema.optional(),
});
const registrySchema = z.object({ entries: z.array(entrySchema) });
type Entry = z.infer<typeof entrySchema>;

const pathOf = ({ settings }: Runtime) => documentPath(settings, 'accounts', 'all');

/** With no registry there is only the root, which is empty or holds what format 1 stored. */
const firstEntries = (): Entry[] => [{ space: ROOT_SPACE, tokens: [] }];

async function readRegistry(runtime: Runtime) {
  const stored = await runtime.documents.get(pathOf(runtime));
  const entries = stored ? parseStored(registrySchema, stored.data).entries : firstEntries();
  return { entries, version: stored?.version ?? null };
}

const isUnlabelled = ({ account, tokens }: Entry): boolean => !account && tokens.length === 0;

/** A team's notebooks are listed to all its members, so the user's own are the better evidence. */
function tellingNotebooks(catalog: Catalog): Entry['notebooks'] {
  const byLocation = Map.groupBy(catalog.notebooks.values(), (notebook) => notebook.location);
  const [location] = byLocation.has('me') ? ['me'] : byLocation.keys();
  if (location === undefined) return undefined;
  return { location, ids: (byLocation.get(location) ?? []).map(({ id }) => id) };
}

const catalogOf = async (runtime: Runtime, { space }: Entry): Promise<Catalog> =>
  (await new Store(runtimeOfSpace(runtime, space)).load()).catalog;

/** Lists the ids of the signed-in account's notebooks at a location. */
type NotebookLister = (location: string) => Promise<string[]>;

async function belongsTo(runtime: Runtime, entry: Entry, listNotebooks: NotebookLister): Promise<boolean> {
  const catalog = await catalogOf(runtime, entry);
  const known = tellingNotebooks(catalog) ?? entry.notebooks;
  if (!known) return isUnlabelled(entry) && catalog.sections.size === 0;
  const listed = await listNotebooks(known.location).catch(ignoring('not-found'));
  return known.ids.some((id) => listed?.includes(id));
}

async function recognise(runtime: Runtime, entries: Entry[], key: AccountKey, listNotebooks: NotebookLister) {
  const candidates = entries.filter(({ account }) => !account || key.identifies === 'token');
  for (const entry of candidates.toReversed()) if (await belongsTo(runtime, entry, listNotebooks)) return entry;
  return undefined;
}

function labelled(entry: Entry, { key, identifies }: AccountKey): Entry {
  if (identifies === 'account') return { ...entry, account: key };
  return { ...entry, tokens: [...entry.tokens, key].slice(-TOKENS_KEPT) };
}

export interface SpaceChoice {
  /** Undefined when none may be shown. */
  space: string | undefined;
  /** Why the account could not be recognised. The space is then only a presumption, and must not be changed. */
  failure?: Failure;
}

/** The account's space, which is adopted or made if it has none yet. */
export function chooseSpace(runtime: Runtime, key: AccountKey, listNotebooks: NotebookLister): Promise<SpaceChoice> {
  return untilUncontended<SpaceChoice>(async () => {
    const { entries, version } = await readRegistry(runtime);
    const known = entries.find(({ account, tokens }) => account === key.key || tokens.includes(key.key));
    if (known) return { value: { space: known.space } };

    let entry: Entry;
    try {
      entry = (await recognise(runtime, entries, key, listNotebooks)) ?? { space: key.key, tokens: [] };
    } catch (failure) {
      if (!isFailure(failure) || isFailure(failure, 'store-unavailable', 'unsupported')) throw failure;
      // Straight after an upgrade, the only mirror there is has to open even while OneNote is down.
      const isPresumed = version === null && !(await hasOtherSignIn(runtime, key));
      return { value: { space: isPresumed ? ROOT_SPACE : undefined, failure } };
    }
    const next = [...entries.filter(({ space }) => space !== entry.space), labelled(entry, key)];
    const saved = await runtime.documents.put(
      pathOf(runtime),
      { format: FORMAT, entries: next },
      { ifVersion: version },
    );
    return saved ? { value: { space: entry.space } } : undefined;
  });
}

export async function allSpaces(runtime: Runtime): Promise<string[]> {
  return (await readRegistry(runtime)).entries.map(({ space }) => space);
}

/** Before a reset: keeps what each account is recognised by, since its history and unfinished writes outlive the reset. */
export async function rememberNotebooks(runtime: Runtime): Promise<void> {
  const notebooks = new Map<string, Entry['notebooks']>();
  for (const entry of (await readRegistry(runtime)).entries) {
    // A reset is also the cure for a mirror that cannot be read.
    const catalog = await catalogOf(runtime, entry).catch(() => undefined);
    notebooks.set(entry.space, catalog && tellingNotebooks(catalog));
  }
  const remembering = (entry: Entry) => ({ ...entry, notebooks: notebooks.get(entry.space) ?? entry.notebooks });
  await updateDocument(
    runtime.documents,
    pathOf(runtime),
    registrySchema,
    (registry) => registry && { entries: registry.entries.map(remembering) },
  );
}
