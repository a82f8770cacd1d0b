import open from 'open';
import { openGraph } from '../../lib/graph/graph.ts';
import { forceRefresh } from '../../lib/msal/refresh.ts';
import { signInInteractively } from '../../lib/msal/sign-in.ts';
import { readSignIn, restorePrevious } from '../../lib/msal/store.ts';
import { MINUTE } from '../../lib/platform/clock.ts';
import { Failure, isFailure } from '../../lib/platform/errors.ts';
import { openRuntime } from '../../lib/platform/open.ts';
import type { Runtime } from '../../lib/platform/runtime.ts';
import { counted } from '../../lib/platform/text.ts';
import { commandSettings } from '../host/settings.ts';
import { storeName } from '../host/store-name.ts';

interface Options {
  project?: string;
  deviceCode?: boolean;
  allNotebooks?: boolean;
  files?: boolean;
  browser: boolean;
  restorePrevious?: boolean;
}

const FILES_NOTICE =
  'Files.Read lets this sign-in read every file in your whole OneDrive: Microsoft has no narrower permission. onenote-mcp uses it only to find and download OneNote section files.';

async function signIn(runtime: Runtime, { deviceCode = false, allNotebooks, files, browser }: Options) {
  // An unreachable store should show before the person has gone through Microsoft's pages.
  await readSignIn(runtime);
  if (files) console.log(FILES_NOTICE);
  await signInInteractively(runtime, {
    deviceCode,
    allNotebooks,
    files,
    show(url, code) {
      if (code) return console.log(`To sign in, open ${url} and enter the code ${code}`);
      console.log(`Sign in with a browser on this computer, at:\n${url}`);
      // Where no browser opens, the address above serves.
      if (browser) open(url).catch(() => {});
    },
  });
}

async function countNotebooks(runtime: Runtime): Promise<void> {
  await openGraph(runtime).session({ priority: 'tool', deadline: runtime.clock.now() + MINUTE }, async (api) => {
    for (const location of runtime.settings.ONENOTE_LOCATIONS) {
      const { length } = await api.at(location).notebooks();
      console.log(`Found ${counted(length, 'notebook')}${location === 'me' ? '' : ` in ${location}`}.`);
    }
  });
}

const failedAt = (step: string) => (error: unknown) => {
  if (!isFailure(error)) throw error;
  throw new Failure(error.kind, `The sign-in is stored, but ${step} failed. ${error.message}`);
};

export async function bootstrap(options: Options): Promise<void> {
  const settings = commandSettings(options);
  // It is the stored sign-in that has to be proved.
  const runtime = await openRuntime({ ...settings, ONENOTE_ACCESS_TOKEN: undefined }, { log() {} });
  try {
    await (options.restorePrevious ? restorePrevious(runtime) : signIn(runtime, options));
    const done = options.restorePrevious ? 'Restored the previous sign-in' : 'Signed in. Saved the sign-in';
    console.log(`${done} in ${storeName(settings)}.`);
    // A sign-in that Microsoft will not renew would otherwise seem to work for an hour.
    await forceRefresh(runtime).catch(failedAt('renewing it'));
    await countNotebooks(runtime).catch(failedAt('listing notebooks'));
    if (settings.ONENOTE_ACCESS_TOKEN)
      console.log('Unset ONENOTE_ACCESS_TOKEN, or it is used in place of this sign-in.');
  } finally {
    await runtime.close();
  }
}
