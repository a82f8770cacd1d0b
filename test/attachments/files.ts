import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { burn } from '@kenjiuno/msgreader/lib/Burner.js';
import { unzipSync, zipSync } from 'fflate';
import { openAttachment } from '../../lib/attachments/open.ts';

export const fixture = (name) => readFileSync(new URL(`../fixtures/attachments/${name}`, import.meta.url));
/** As bytes may reach a worker: at an odd place in a larger buffer. */
const unaligned = (bytes) => Buffer.concat([Buffer.of(0), bytes]).subarray(1);
export const open = (bytes, declared = {}) => openAttachment(unaligned(bytes), declared, { maxImageBytes: 500_000 });
export const textOf = async (name) => (await open(fixture(name))).text;

export function assertHolds(text, ...parts) {
  for (const part of parts)
    assert.ok(text.includes(part), `${JSON.stringify(part)} is not in:\n${text.slice(0, 2000)}`);
}

/** A fixture with one of its XML parts changed. */
export function changed(name, path, change) {
  const parts = unzipSync(fixture(name));
  return zipSync({ ...parts, [path]: Buffer.from(change(Buffer.from(parts[path]).toString())) }, { level: 0 });
}

/** Office's older container, holding these streams. */
export function compoundFile(streams) {
  const entries = Object.entries(streams).map(([name, bytes]) => ({
    name,
    type: 2,
    length: bytes.length,
    binaryProvider: () => new Uint8Array(bytes),
  }));
  return burn([{ name: 'Root Entry', type: 5, length: 0, children: entries.map((_, at) => at + 1) }, ...entries]);
}
