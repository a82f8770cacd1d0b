import { relative, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import listings from '../../lib/tools/listings.ts';
import manifest from '../../package.json' with { type: 'json' };

/** Installed rather than bundled: native code, packages that read their own files, and the framework that hosts us. */
const INSTALLED = [
  '@google-cloud/firestore',
  '@google-cloud/functions-framework',
  '@google-cloud/pubsub',
  '@google-cloud/storage',
  '@resvg/resvg-js',
  'fontkit',
  'google-gax',
  'open',
  'sharp',
  'tinypool',
];

export const FONTS = Object.keys(manifest.dependencies).filter((name) => name.startsWith('@fontsource'));

/** Found with import.meta.resolve or createRequire, so that the only sign of them in a bundle is their name. */
const RESOLVED = [...FONTS, '@embedpdf/pdfium', '@firecrawl/anydoc-wasm', 'mathml-to-latex'];

const slimming: Plugin = {
  name: 'slimming',
  setup({ onLoad }) {
    // zod's namespace keeps some fifty languages alive, which are most of its size.
    onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
    // The MCP SDK imports Ajv, 150 KB, as its default validator. lib/mcp/server.ts passes another.
    onLoad({ filter: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/ }, () => ({
      contents: 'export const { process } = globalThis; export class DefaultJsonSchemaValidator {}',
    }));
    onLoad({ filter: /lib[\\/]tools[\\/]listings\.ts$/ }, () => ({
      contents: JSON.stringify(listings),
      loader: 'json',
    }));
    // Bundled whole, our manifest would redeploy the functions for every change of a development tool.
    const contents = JSON.stringify(manifest, ['name', 'version', 'description']);
    onLoad({ filter: /package\.json$/ }, ({ path }) =>
      path === resolve('package.json') ? { contents, loader: 'json' } : undefined,
    );
  },
};

/** One of Node's modules, as code of which the bundler keeps only the exports that are used. */
function exportsOf(name: string): string {
  const builtin = `process.getBuiltinModule('${name}')`;
  const keys = Object.keys(process.getBuiltinModule(name) ?? {});
  const named = keys.map((key) => `export const ${key} = /* @__PURE__ */ (() => ${builtin}.${key})();`);
  return [`export default /* @__PURE__ */ (() => ${builtin})();`, ...named].join('\n');
}

/** Keeps a short command from loading parts of Node that it never uses. */
const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup({ onResolve, onLoad }) {
    // An import reads every export, and these modules load others to answer: streams, worker threads, the terminal.
    // Each importer gets its own copy, since a shared one would become a chunk.
    onResolve({ filter: /^node:(fs|util|process)$/ }, ({ path, kind, importer }) =>
      kind === 'import-statement' ? { path, namespace: 'builtin', suffix: `?${importer}` } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'builtin' }, ({ path }) => ({ contents: exportsOf(path) }));
    // Commander needs this only for subcommands that are other programs, and we have none.
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      /[\\/]commander[\\/]/.test(importer) ? { path, namespace: 'unused' } : undefined,
    );
    onLoad({ filter: /^/, namespace: 'unused' }, () => ({ contents: 'export default {};' }));
  },
};

const packageOf = (specifier: string) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');

export interface Compiled {
  files: Record<string, Uint8Array>;
  /** What the files need installed beside them. */
  packages: string[];
  /** The source files that went in. */
  inputs: string[];
}

/** One entry file, and a chunk for each dynamic import, so that start-up parses only what it runs. */
export async function compile(entry: string, name: string, alsoInstalled: string[] = []): Promise<Compiled> {
  const external = [...INSTALLED, ...alsoInstalled];
  const { outputFiles, metafile } = await build({
    entryPoints: { [name]: entry },
    outdir: 'dist',
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node24',
    external,
    plugins: [slimming, lazyBuiltins],
    banner: { js: "const require=process.getBuiltinModule('module').createRequire(import.meta.url);" },
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => packageOf(path)));
  const resolved = RESOLVED.filter((each) => outputFiles.some(({ text }) => text.includes(each)));
  return {
    files: Object.fromEntries(outputFiles.map(({ path, contents }) => [relative('dist', path), contents])),
    packages: [...external.filter((each) => imported.includes(each)), ...resolved].sort(),
    inputs: Object.keys(metafile.inputs),
  };
}
