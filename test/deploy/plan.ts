import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { OFFLINE } from '../support/emulators.ts';
import { skipWithout } from '../support/required.ts';

export const root = join(import.meta.dirname, '../..');
const tools = join(root, '.tools/terraform');

const resourcesOf = (module) => [
  ...(module.resources ?? []).map((resource) => ({ ...resource, module: module.address })),
  ...(module.child_modules ?? []).flatMap(resourcesOf),
];

/** From the output of `terraform graph`: everything that an apply finishes before it starts on a resource. */
function prerequisitesIn(graph) {
  const edges = [...graph.matchAll(/"([^"]+)" -> "([^"]+)"/g)];
  return (address) => {
    const found = new Set([address]);
    for (const each of found) for (const [, from, to] of edges) if (from === each) found.add(to);
    found.delete(address);
    return found;
  };
}

function describe({ root_module, outputs }, graph) {
  const resources = resourcesOf(root_module);
  /** The attributes of each resource of a type, in one module or in all. */
  const all = (type, module) =>
    resources.filter((each) => each.type === type && (!module || each.module === module)).map(({ values }) => values);
  const functions = resources
    .filter(({ type }) => type === 'google_cloudfunctions2_function')
    .map(({ module, values: { name, build_config, service_config, event_trigger } }) => ({
      name: name.replace('onenote-', ''),
      target: build_config[0].entry_point,
      env: service_config[0].environment_variables,
      secrets: service_config[0].secret_environment_variables,
      topic: event_trigger[0]?.pubsub_topic.split('/').pop(),
      zip: join(root, 'terraform', all('google_storage_bucket_object', module)[0].source),
    }));
  return { resources, all, functions, prerequisitesOf: prerequisitesIn(graph), output: (name) => outputs[name].value };
}

/** What each run in terraform/tests would create in `project`, by the run's name. Undefined without Terraform. */
export async function terraformPlans(project) {
  if (!existsSync(join(tools, 'terraformrc'))) return skipWithout('Terraform', 'Run: .ci/terraform install');
  const work = mkdtempSync(join(tmpdir(), 'onenote-mcp-terraform-'));
  const env = { ...OFFLINE, TF_CLI_CONFIG_FILE: join(tools, 'terraformrc') };
  const terraform = (...args) =>
    promisify(execFile)(join(tools, 'bin/terraform'), args, { cwd: join(work, 'terraform'), env, maxBuffer: 2 ** 30 });
  try {
    const filter = (path) => !/(\.terraform[^/]*|\.tfvars|\.tfstate[^/]*|backend\.tf)$/.test(path);
    cpSync(join(root, 'terraform'), join(work, 'terraform'), { recursive: true, filter });
    cpSync(join(root, 'dist/functions'), join(work, 'dist/functions'), { recursive: true });
    await terraform('init', '-backend=false');
    const [{ stdout }, graph] = await Promise.all([terraform('test', '-verbose', '-json'), terraform('graph')]);
    const lines = stdout.split('\n').filter((line) => line.includes('"test_state"'));
    const states = lines.map((line) => JSON.parse(line.replaceAll('demo-notes', project)));
    return Object.fromEntries(states.map((state) => [state['@testrun'], describe(state.test_state, graph.stdout)]));
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

const OPERATORS = {
  '=': (actual, literal) => actual === JSON.parse(literal),
  '=~': (actual, literal) => new RegExp(JSON.parse(literal)).test(actual),
  '<': (actual, literal) => actual < Number(literal),
  ':*': (actual) => actual !== undefined,
};

/** Evaluates the part of Cloud Logging's query language that our filters use, on a line that `service` logged. */
export function matchesFilter(filter, service, line) {
  const resource = { type: 'cloud_run_revision', labels: { service_name: service } };
  const entry = { resource, jsonPayload: line, httpRequest: line.httpRequest };
  return filter.split(' AND ').every((clause) => {
    const [, not, path, operator, literal] = clause.match(/^(NOT )?([\w.]+)(=~|=|<|:\*)(.*)$/);
    const actual = path.split('.').reduce((value, key) => value?.[key], entry);
    return OPERATORS[operator](actual, literal) !== Boolean(not);
  });
}
