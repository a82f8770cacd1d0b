import { resetMirror as reset } from '../../lib/mirror/reset.ts';
import { openCommandRuntime } from '../host/demo.ts';
import { storeName } from '../host/store-name.ts';

export async function resetMirror(options: { demo?: boolean; project?: string }): Promise<void> {
  const runtime = await openCommandRuntime(options);
  try {
    const dropped = await reset(runtime);
    console.log(
      `Dropped the mirror (${dropped} files) from ${storeName(runtime.settings)}. The sign-in, connected clients, transcripts and history are kept.`,
    );
  } finally {
    await runtime.close();
  }
}
