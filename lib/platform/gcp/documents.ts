// Firestore's low-level client, because only it takes a deadline for each request.
import { randomUUID } from 'node:crypto';
import { Failure } from '../errors.ts';
import type { Documents, StoredDocument } from '../ports.ts';
import { checkCollection, documentJson, splitPath } from '../rules.ts';
import type { Settings } from '../settings.ts';
import { hasCode, Service, Status } from './calls.ts';
import { grpcOptions } from './connection.ts';

type Timestamp = { seconds?: unknown; nanos?: number | null } | null | undefined;
interface Document {
  fields?: Record<string, { stringValue?: string | null }> | null;
  updateTime?: Timestamp;
}

const LIST_PAGE = 200;

const versionOf = (time: Timestamp) => `${time?.seconds}.${time?.nanos ?? 0}`;
const stored = ({ fields, updateTime }: Document): StoredDocument => ({
  data: JSON.parse(fields?.json?.stringValue ?? '{}'),
  version: versionOf(updateTime),
});

function precondition(ifVersion: string | null | undefined) {
  if (ifVersion === undefined) return {};
  if (ifVersion === null) return { currentDocument: { exists: false } };
  const [seconds, nanos] = ifVersion.split('.').map(Number);
  return { currentDocument: { updateTime: { seconds, nanos } } };
}

const unknownOutcome = () =>
  new Failure('store-unavailable', 'Firestore did not confirm a write. Try again in a moment.');

async function connect({ FIRESTORE_EMULATOR_HOST: emulator, FIRESTORE_DATABASE, GOOGLE_CLOUD_PROJECT }: Settings) {
  const { v1 } = (await import('@google-cloud/firestore')).default;
  const api = new v1.FirestoreClient(await grpcOptions(emulator));
  // Left to the first request, a failure here would be an unhandled rejection.
  await api.initialize();
  const project = GOOGLE_CLOUD_PROJECT ?? (await api.getProjectId());
  const database = `projects/${project}/databases/${FIRESTORE_DATABASE ?? '(default)'}`;
  const headers = { 'google-cloud-resource-prefix': database, ...(emulator && { authorization: 'Bearer owner' }) };
  return {
    api,
    database,
    nameOf: (path: string) => `${database}/documents/${path}`,
    // A copy for each call, since the client writes that call's routing into it.
    routed: <Options>(options: Options) => ({ ...options, otherArgs: { headers: { ...headers } } }),
  };
}

export function firestoreDocuments(settings: Settings): Documents & { close(): Promise<void> } {
  const firestore = new Service(
    'Firestore',
    () => connect(settings),
    ({ api }) => api.close(),
  );

  const read = (path: string): Promise<Document | undefined> =>
    firestore.call(async ({ api, nameOf, routed }, { options }) => {
      try {
        return (await api.getDocument({ name: nameOf(path) }, routed(options)))[0];
      } catch (error) {
        if (!hasCode(error, Status.notFound)) throw error;
        return undefined;
      }
    });

  /** Without `fields`, deletes. `doubtful` is a refusal that our own earlier attempt may have caused. */
  function commit(path: string, ifVersion: string | null | undefined, fields?: Record<string, object>) {
    splitPath(path);
    return firestore.call(async ({ api, database, nameOf, routed }, { options, inDoubt }) => {
      const name = nameOf(path);
      const write = { ...(fields ? { update: { name, fields } } : { delete: name }), ...precondition(ifVersion) };
      try {
        const [{ writeResults }] = await api.commit({ database, writes: [write] }, routed(options));
        return { version: versionOf(writeResults?.[0]?.updateTime), doubtful: false };
      } catch (error) {
        const lostRace = [Status.failedPrecondition, ifVersion === null ? Status.alreadyExists : Status.notFound];
        if (ifVersion === undefined || !hasCode(error, ...lostRace)) throw error;
        return { version: undefined, doubtful: inDoubt };
      }
    });
  }

  return {
    async get(path) {
      splitPath(path);
      const document = await read(path);
      return document && stored(document);
    },

    async put(path, data, { ifVersion, expiresAt } = {}) {
      // Also moves the update time, which Firestore leaves alone when a write changes nothing.
      const writeId = randomUUID();
      const { version, doubtful } = await commit(path, ifVersion, {
        json: { stringValue: documentJson(data) },
        writeId: { stringValue: writeId },
        ...(expiresAt !== undefined && { expiresAt: { timestampValue: { seconds: Math.ceil(expiresAt / 1000) } } }),
      });
      if (!doubtful) return version;
      // "Lost the race" would have the caller apply its change a second time.
      const current = await read(path);
      if (current?.fields?.writeId?.stringValue !== writeId) throw unknownOutcome();
      return versionOf(current.updateTime);
    },

    async delete(path, { ifVersion } = {}) {
      const { version, doubtful } = await commit(path, ifVersion);
      if (doubtful) throw unknownOutcome();
      return version !== undefined;
    },

    async *list(collection) {
      const segments = checkCollection(collection).split('/');
      const collectionId = segments.pop();
      let pageToken: string | null | undefined;
      do {
        const [documents, next] = await firestore.call(({ api, database, routed }, { options }) => {
          const parent = [database, 'documents', ...segments].join('/');
          const request = { parent, collectionId, pageSize: LIST_PAGE, pageToken };
          return api.listDocuments(request, routed({ ...options, autoPaginate: false }));
        });
        for (const document of documents) yield { id: String(document.name?.split('/').pop()), ...stored(document) };
        pageToken = next?.pageToken;
      } while (pageToken);
    },

    close: () => firestore.close(),
  };
}
