import type { Queue } from '../ports.ts';
import type { Settings } from '../settings.ts';
import { Service } from './calls.ts';
import { grpcOptions } from './connection.ts';

async function connect({ PUBSUB_EMULATOR_HOST, GOOGLE_CLOUD_PROJECT }: Settings) {
  const { v1 } = (await import('@google-cloud/pubsub')).default;
  const api = new v1.PublisherClient(await grpcOptions(PUBSUB_EMULATOR_HOST));
  await api.initialize();
  return { api, project: GOOGLE_CLOUD_PROJECT ?? (await api.getProjectId()) };
}

/** Each message is sent at once: a function's CPU stops with its response, so nothing may wait in a batch. */
export function pubsubQueue(settings: Settings): Queue & { close(): Promise<void> } {
  const pubsub = new Service(
    'Pub/Sub',
    () => connect(settings),
    ({ api }) => api.close(),
  );
  return {
    async publish(topic, message) {
      const messages = [{ data: Buffer.from(JSON.stringify(message)) }];
      await pubsub.call(({ api, project }, { options }) =>
        api.publish({ topic: `projects/${project}/topics/${settings.PUBSUB_TOPIC_PREFIX}${topic}`, messages }, options),
      );
    },
    close: () => pubsub.close(),
  };
}
