import { zipSync } from 'fflate';
import { compile, FONTS } from './compile.ts';
import { manifestFiles } from './manifest.ts';

const PUBSUB = '@google-cloud/pubsub';
const STORAGE = '@google-cloud/storage';

/** The list of computations names every computation's packages, whichever computations a function runs. */
const PAGE_DRAWING = ['fontkit', ...FONTS];
const ATTACHMENTS = ['@embedpdf/pdfium', '@firecrawl/anydoc-wasm'];

/** Each function, with the packages that its bundle names but never loads, and so does not install. */
export const FUNCTIONS: Record<string, string[]> = {
  mcp: [],
  oauth: [PUBSUB, STORAGE],
  keepalive: [PUBSUB, STORAGE],
  sync: PAGE_DRAWING,
  sweep: PAGE_DRAWING,
  'render-ink': [PUBSUB, ...PAGE_DRAWING, ...ATTACHMENTS],
};

/** The same sources and lock file give the same bytes, so Terraform redeploys only the functions that changed. */
export async function bundleFunction(name: string) {
  // The framework has already loaded express, and a bundled copy would load it again.
  const compiled = await compile(`functions/${name}.ts`, 'index', ['express']);
  if (compiled.inputs.some((path) => path.startsWith('lib/simulator/'))) {
    throw new Error(`functions/${name}.ts imports the simulator, which is never deployed.`);
  }
  const packages = compiled.packages.filter((each) => !FUNCTIONS[name]?.includes(each));
  const files = { ...compiled.files, ...manifestFiles(`onenote-${name}`, packages) };
  // A zip holds local time, so a local date is the one that is the same everywhere.
  return { files, zip: zipSync(files, { mtime: new Date(2020, 0, 1), os: 3, attrs: 0o100644 * 2 ** 16 }) };
}
