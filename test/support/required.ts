import { warnLoudly } from './emulators.ts';

/** Says that tests are skipped for want of a program. Under CI it throws, so that no check passes by skipping. */
export function skipWithout(program, howToInstall) {
  if (process.env.CI) throw new Error(`${program} is required when CI is set. ${howToInstall}`);
  warnLoudly(`SKIPPING the tests that need ${program}. ${howToInstall}`);
}
