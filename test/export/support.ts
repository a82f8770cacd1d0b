import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { exportNotes } from '../../lib/notes/export/export.ts';
import { MINUTE } from '../../lib/simulator/clock.ts';
import { smallAccount } from '../support/accounts.ts';
import { tempFolder } from '../support/cli.ts';
import { worldFor } from '../support/world.ts';

/** Every file but the export's own state, by its path inside `dir`. */
export function filesIn(dir) {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map(({ parentPath, name }) => relative(dir, join(parentPath, name)).replaceAll(sep, '/'));
  return paths.filter((path) => !path.startsWith('.onenote-export/')).sort();
}

export const picture = (account, bytes, type = 'image/png') =>
  `<img alt="a view" src="${account.addResource(Buffer.from(bytes), type)}" data-src-type="${type}" />`;

export async function exportWorld(t, options = {}) {
  const world = await worldFor(t, { build: smallAccount, ...options });
  const dir = join(tempFolder(), 'notes');
  // A file that is written again is a new file.
  const identities = () => new Map(filesIn(dir).map((path) => [path, lstatSync(join(dir, path)).ino]));
  const run = (given) => exportNotes(world.mirror, dir, given);
  return {
    ...world,
    dir,
    run,
    at: (path) => join(dir, path),
    read: (path) => readFileSync(join(dir, path), 'utf8'),
    files: () => filesIn(dir),
    /** A run after OneNote has settled, with the files that it wrote and removed. */
    async again(given) {
      world.clock.advance(5 * MINUTE);
      const before = identities();
      const report = await run(given);
      const after = identities();
      const written = [...after.keys()].filter((path) => before.get(path) !== after.get(path));
      return { ...report, written, removed: [...before.keys()].filter((path) => !after.has(path)) };
    },
  };
}

export const gapsOf = ({ gaps }) => gaps.map(({ kind, place }) => `${kind} ${place}`).sort();
