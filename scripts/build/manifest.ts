import { readFileSync } from 'node:fs';

interface Locked {
  version: string;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  [other: string]: unknown;
}

type Tree = Record<string, Locked>;

/** Where Node would find `name` from the package installed at `from`. */
function locate(tree: Tree, from: string, name: string): string | undefined {
  const path = `${from && `${from}/`}node_modules/${name}`;
  if (tree[path]) return path;
  return from ? locate(tree, from.replace(/\/?node_modules\/(@[^/]+\/)?[^/]+$/, ''), name) : undefined;
}

/** The part of a lock file's tree that `names` need. */
function subtree(tree: Tree, names: string[]): Tree {
  const kept: Tree = {};
  function keep(from: string, name: string, optional: boolean): void {
    const path = locate(tree, from, name) ?? '';
    const found = path && tree[path];
    if (!found && !optional) throw new Error(`package-lock.json lacks ${name}. Run npm install.`);
    if (!found || (kept[path] && (optional || !kept[path].optional))) return;
    // The flags describe a package's place in the whole tree, and `resolved` would tie the bundle to one registry.
    const { resolved: _, dev: _dev, devOptional: _devOptional, peer: _peer, optional: _optional, ...entry } = found;
    kept[path] = { ...entry, ...(optional && { optional }) };
    const peers = Object.keys(entry.peerDependencies ?? {}).filter(
      (peer) => !entry.peerDependenciesMeta?.[peer]?.optional,
    );
    for (const child of [...Object.keys(entry.dependencies ?? {}), ...peers]) keep(path, child, optional);
    for (const child of Object.keys(entry.optionalDependencies ?? {})) keep(path, child, true);
  }
  for (const name of names) keep('', name, false);
  return kept;
}

/** A script-free manifest and its lock file, at exactly the versions that the tests ran on. Needs no network. */
export function manifestFiles(name: string, packages: string[]): Record<string, Uint8Array> {
  const tree: Tree = JSON.parse(readFileSync('package-lock.json', 'utf8')).packages;
  const kept = subtree(tree, packages);
  const dependencies = Object.fromEntries(packages.map((each) => [each, kept[`node_modules/${each}`]?.version]));
  const root = { name, version: tree['']?.version, dependencies };
  const json = (value: object) => Buffer.from(`${JSON.stringify(value, null, 2)}\n`);
  return {
    'package.json': json({ ...root, private: true, type: 'module', main: 'index.js' }),
    'package-lock.json': json({ name, version: root.version, lockfileVersion: 3, packages: { '': root, ...kept } }),
  };
}
