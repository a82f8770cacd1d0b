import { join } from 'node:path';

/** Moves a real-time simulator's clock on, and returns the variables that give a new process the same time. */
export function later({ clock }, ms) {
  clock.behindMs -= ms;
  const preload = JSON.stringify(join(import.meta.dirname, 'clock-ahead.cjs'));
  return { NODE_OPTIONS: `--require ${preload}`, CLOCK_AHEAD_MS: String(-clock.behindMs) };
}
