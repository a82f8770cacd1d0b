// Steps of work that are each short enough for the main thread would, in a row, hold it as one long step does.
import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

let sliceEndsAt = 0;
/** Shared, so that all who wait resume in one slice, and those that it has no room for wait again. */
let nextSlice: Promise<void> | undefined;

async function startNextSlice(): Promise<void> {
  await setImmediate();
  nextSlice = undefined;
  sliceEndsAt = performance.now() + SLICE_MS;
}

/** Runs a synchronous step, after letting the event loop answer others if it has not done so lately. */
export async function timeSliced<T>(step: () => T): Promise<T> {
  while (performance.now() >= sliceEndsAt) {
    nextSlice ??= startNextSlice();
    await nextSlice;
  }
  return step();
}
