const gax = async () => (await import('google-gax')).default;

/** Keeps a client that talks to an emulator from looking for real credentials. */
export const anonymous = async () => new (await gax()).googleAuthLibrary.PassThroughClient();

const CHANNEL_OPTIONS = {
  // Left alone, gRPC waits up to two minutes to reconnect after an outage.
  'grpc.initial_reconnect_backoff_ms': 200,
  'grpc.max_reconnect_backoff_ms': 2000,
  // With the shared pool, a new client would take over the dead connection of the one that it replaces.
  'grpc.use_local_subchannel_pool': 1,
};

export async function grpcOptions(emulatorHost: string | undefined) {
  if (!emulatorHost) return { ...CHANNEL_OPTIONS };
  const { hostname, port } = new URL(`http://${emulatorHost.replace(/^http:\/\//, '')}`);
  const sslCreds = (await gax()).grpc.credentials.createInsecure();
  return { ...CHANNEL_OPTIONS, servicePath: hostname, port: Number(port), sslCreds, authClient: await anonymous() };
}
