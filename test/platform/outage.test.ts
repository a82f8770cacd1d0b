import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../../lib/platform/deadline.ts';
import { cloudEnvironment } from '../support/emulators.ts';
import { testRuntime } from '../support/runtime.ts';

const cloud = await cloudEnvironment();
after(() => cloud?.close());

/** A runtime whose connection to one service passes through a relay that can break. */
async function throughRelay(t, variable) {
  const { port } = new URL(`http://${cloud.env[variable].replace('http://', '')}`);
  const sockets = new Set();
  const relay = {
    /** Decides what becomes of each piece of a reply. */
    onReply: undefined,
    refusing: false,
    /** Forgets the open connections without telling either end, as a proxy or NAT does. New ones work. */
    drop: () => sockets.forEach((socket) => void socket.unpipe().removeAllListeners('data').resume()),
    cut: () => sockets.forEach((socket) => void socket.destroy()),
  };
  const server = createServer((client) => {
    if (relay.refusing) return client.destroy();
    const service = client.pipe(connect(port, '127.0.0.1'));
    service.on('data', (bytes) => (relay.onReply ? relay.onReply(bytes, client) : client.write(bytes)));
    for (const socket of [client, service]) sockets.add(socket.setNoDelay().on('error', () => {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const address = cloud.env[variable].replace(port, server.address().port);
  const runtime = await testRuntime({ env: { ...cloud.env, [variable]: address } });
  t.after(() => {
    server.close();
    relay.cut();
    return runtime.close();
  });
  return { relay, ...runtime };
}

async function eventually(work) {
  for (let tries = 0; tries < 100; tries++) {
    if (await work().then(Boolean, () => false)) return;
    await sleep(100);
  }
  assert.fail('never recovered');
}

const USES = {
  FIRESTORE_EMULATOR_HOST: [
    ({ documents }) => documents.put('up/a', {}),
    ({ documents }) => documents.get('up/a'),
    ({ documents }) => Array.fromAsync(documents.list('up')),
  ],
  STORAGE_EMULATOR_HOST: [
    ({ blobs }) => blobs.put('up', Buffer.from('a')),
    ({ blobs }) => blobs.get('up'),
    ({ blobs }) => blobs.delete('up'),
    ({ blobs }) => Array.fromAsync(blobs.list('')),
  ],
  PUBSUB_EMULATOR_HOST: [({ queue }) => queue.publish('sync', {})],
};

describe('Google Cloud in trouble', { skip: !cloud && 'no emulators', concurrency: true }, () => {
  for (const [variable, uses] of Object.entries(USES)) {
    const faults = { refusing: { refusing: true }, silent: { onReply() {} } };
    for (const [fault, change] of Object.entries(faults)) {
      test(`a ${fault} ${variable} is an outage, which ends when it is back`, { timeout: 60_000 }, async (t) => {
        const runtime = await throughRelay(t, variable);
        Object.assign(runtime.relay, change);
        await Promise.all(uses.map((use) => assert.rejects(use(runtime), { kind: 'store-unavailable' })));
        Object.assign(runtime.relay, { refusing: false, onReply: undefined }).cut();
        await eventually(() => uses[0](runtime).then(() => true));
      });
    }
  }

  for (const variable of ['FIRESTORE_EMULATOR_HOST', 'PUBSUB_EMULATOR_HOST']) {
    test(`a connection to ${variable} that dies silently is replaced within the call`, async (t) => {
      const runtime = await throughRelay(t, variable);
      const useAll = () => Promise.all(USES[variable].map((use) => use(runtime)));
      await eventually(useAll);
      runtime.relay.drop();
      await assert.doesNotReject(useAll());
    });

    test(`so is one to ${variable} that never worked, by a later call`, async (t) => {
      const runtime = await throughRelay(t, variable);
      const [use] = USES[variable];
      runtime.relay.onReply = () => {};
      await assert.rejects(use(runtime), { kind: 'store-unavailable' });
      Object.assign(runtime.relay, { onReply: undefined }).drop();
      await eventually(() => use(runtime).then(() => true));
    });
  }

  test('a slow store is down for a call that is out of time, and for no other', async (t) => {
    const { relay, blobs } = await throughRelay(t, 'STORAGE_EMULATOR_HOST');
    await blobs.put('slow', Buffer.from('a'));
    relay.onReply = (bytes, client) => setTimeout(() => client.write(bytes), 200);
    const readOnAndOn = async () => {
      for (let count = 0; count < 10; count++) await blobs.get('slow');
    };
    await Promise.all([assert.rejects(withDeadline(500, readOnAndOn), { kind: 'store-unavailable' }), readOnAndOn()]);
  });

  /** Loses the reply to the next write once it has landed, and runs `meanwhile` before the retry. */
  async function losingReply(t, path, meanwhile) {
    const [runtime, other] = [await throughRelay(t, 'FIRESTORE_EMULATOR_HOST'), await testRuntime({ env: cloud.env })];
    t.after(other.close);
    await runtime.documents.get(path);
    runtime.relay.onReply = () => {};
    const lose = async () => {
      await eventually(() => other.documents.get(path));
      await meanwhile?.(other.documents);
      Object.assign(runtime.relay, { onReply: undefined }).cut();
    };
    const [version] = await Promise.all([runtime.documents.put(path, { by: 'us' }, { ifVersion: null }), lose()]);
    return { version, stored: await other.documents.get(path) };
  }

  test('a write that landed but lost its reply has not lost the race', async (t) => {
    const { version, stored } = await losingReply(t, 'doubt/a');
    assert.deepEqual(stored, { data: { by: 'us' }, version });
  });

  test('nor is it called lost when another write has since replaced it', async (t) => {
    const overwrite = (documents) => documents.put('doubt/b', { by: 'them' });
    await assert.rejects(losingReply(t, 'doubt/b', overwrite), { kind: 'store-unavailable' });
  });

  test('a download that is cut off is never returned in part', async (t) => {
    const { relay, blobs } = await throughRelay(t, 'STORAGE_EMULATOR_HOST');
    await blobs.put('long', Buffer.alloc(500_000));
    relay.onReply = (bytes, client) => client.writable && client.end(bytes.subarray(0, 5000));
    await assert.rejects(blobs.get('long'), { kind: 'store-unavailable' });
  });

  test('a download that was altered on the way is refused', async (t) => {
    const { blobs, close } = await testRuntime({ env: cloud.env });
    t.after(close);
    await blobs.put('altered', Buffer.from('abc'));
    cloud.objects.get('altered').bytes = Buffer.from('abd');
    await assert.rejects(blobs.get('altered'), { kind: 'store-unavailable' });
  });

  test('a missing bucket or topic says what to run', async (t) => {
    const runtime = await testRuntime({ env: { ...cloud.env, MIRROR_BUCKET: 'other', PUBSUB_TOPIC_PREFIX: 'other-' } });
    t.after(runtime.close);
    await assert.rejects(runtime.blobs.put('a', Buffer.from('a')), /Cloud Storage .* terraform apply/);
    await assert.rejects(runtime.queue.publish('sync', {}), /Pub\/Sub .* terraform apply/);
  });
});
