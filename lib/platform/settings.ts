import { homedir } from 'node:os';
import envPaths from 'env-paths';
import { z } from 'zod';
import { Failure } from './errors.ts';

export const isLoopback = (url: URL): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);

const text = z.string().optional();
const flag = (fallback: boolean) => z.stringbool('must be true or false').default(fallback);
const number = z.coerce.number('must be a number');
const positive = (fallback: number) => number.positive('must be above 0').default(fallback);
const zeroOrMore = (fallback: number) => number.nonnegative('must be 0 or more').default(fallback);
const list = z.string().transform((value) =>
  value
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean),
);
const secureUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http(s) URL', abort: true })
  .refine(
    (value) => new URL(value).protocol === 'https:' || isLoopback(new URL(value)),
    'must be HTTPS, unless loopback',
  );
const baseUrl = secureUrl.transform((value) => value.replace(/\/+$/, ''));
const origin = secureUrl.transform((value) => new URL(value).origin);
const host = z
  .string()
  .transform((value) => URL.parse(value.includes('://') ? value : `https://${value}`)?.host ?? '')
  .pipe(z.string().regex(/^[\w.-]+(:\d+)?$/, 'takes host names, such as app.example.com'));
const documentPath = (fallback: string) =>
  z
    .string()
    .regex(/^[^/]+\/[^/]+(\/[^/]+\/[^/]+)*$/, 'must be a document path, such as collection/name')
    .default(fallback);
// No shell expands the ~ in a client's JSON configuration.
const folder = z.string().transform((value) => value.replace(/^~(?=$|[\\/])/, () => homedir()));
const location = z
  .string()
  .regex(/^(me|users\/[\w.'!#^~@+-]+|(sites|groups)\/[\w.,-]+)$/i, 'takes me, users/ID, sites/ID and groups/ID')
  .transform((value) => value.replace(/^\w+/, (kind) => kind.toLowerCase()));
// A SharePoint site's id has commas of its own, so only a comma before the next location separates.
const locations = z
  .string()
  .transform((value) => value.replace(/[\s,]+$/, '').split(/\s*,\s*(?=me\s*(?:,|$)|\w+\/)/i))
  .pipe(z.array(location));

const timeZone = z.string().transform((name, context) => {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name.replaceAll(' ', '_') }).resolvedOptions().timeZone;
  } catch {
    context.addIssue('must be a time zone, such as Europe/Berlin');
    return z.NEVER;
  }
});

const schema = z.object({
  ONENOTE_CLIENT_ID: text,
  ONENOTE_AUTHORITY: baseUrl.default('https://login.microsoftonline.com/common'),
  ONENOTE_ACCESS_TOKEN: text,
  ONENOTE_FOLDER: folder.optional(),
  ONENOTE_LOCATIONS: locations.default(['me']),
  ONENOTE_READ_ONLY: flag(false),
  ONENOTE_TIME_ZONE: timeZone.optional(),
  ONENOTE_MCP_DATA_DIR: folder.default(() => envPaths('onenote-mcp', { suffix: '' }).data),
  GRAPH_BASE_URL: baseUrl.default('https://graph.microsoft.com/v1.0'),
  GRAPH_REQUESTS_PER_HOUR: positive(400),
  GRAPH_REQUESTS_PER_MINUTE: positive(120),
  GRAPH_TIMEOUT_SECONDS: positive(20),
  MIRROR_NOTEBOOKS: list.optional(),
  MIRROR_FROZEN_NOTEBOOKS: list.default([]),
  MIRROR_READ_ENABLED: flag(true),
  MIRROR_MAX_AGE_SECONDS: zeroOrMore(30),
  MIRROR_HISTORY_DAYS: zeroOrMore(30),
  MIRROR_SYNC_INTERVAL_MINUTES: zeroOrMore(15),
  MIRROR_SYNC_REQUEST_BUDGET: positive(120),
  MIRROR_SECTION_FILES: z.stringbool('must be true or false').optional(),
  MIRROR_SECTION_FILE_MAX_MB: positive(500),
  MIRROR_SECTION_FILES_MB_PER_DAY: positive(10_000),
  MIRROR_BUCKET: text,
  MIRROR_ROOT_DOC: documentPath('onenoteMirror/default'),
  FIRESTORE_CACHE_DOC: documentPath('tokencache/msal'),
  FIRESTORE_DATABASE: text,
  PUBSUB_TOPIC_PREFIX: z.string().default('onenote-'),
  GOOGLE_CLOUD_PROJECT: text,
  FIRESTORE_EMULATOR_HOST: text,
  PUBSUB_EMULATOR_HOST: text,
  STORAGE_EMULATOR_HOST: text,
  MCP_PUBLIC_URL: origin.optional(),
  MCP_OAUTH_URL: origin.optional(),
  MCP_TOKEN_SIGNING_KEY: text,
  MCP_OWNER_PASSPHRASE: text,
  MCP_OAUTH_CLIENT_ID: text,
  MCP_OAUTH_CLIENT_SECRET: text,
  MCP_OAUTH_CLIENT_REDIRECT_URIS: list.pipe(z.array(secureUrl)).default([]),
  MCP_OAUTH_REDIRECT_HOSTS: list.pipe(z.array(host)).default([]),
  MCP_ALLOWED_ORIGINS: list.pipe(z.array(origin)).default([]),
  MCP_CODE_TTL_SECONDS: positive(60),
  MCP_ACCESS_TOKEN_TTL_SECONDS: positive(8 * 3600),
  MCP_REFRESH_TOKEN_TTL_SECONDS: positive(30 * 24 * 3600),
  MCP_REFRESH_GRACE_SECONDS: zeroOrMore(120),
  MCP_PREVIOUS_REFRESH_TOKEN_TTL_SECONDS: zeroOrMore(24 * 3600),
  MCP_RATE_LIMIT_BURST: number.min(1, 'must be 1 or more').default(60),
  MCP_RATE_LIMIT_PER_SECOND: positive(1),
  MCP_COSTLY_CALLS_PER_HOUR: number.min(1, 'must be 1 or more').default(1500),
  MCP_WRITE_CALLS_PER_HOUR: number.min(1, 'must be 1 or more').default(400),
  MCP_IMAGE_BUDGET_TILES: positive(4),
  MCP_IMAGE_BUDGET_KB: positive(700),
  ANTHROPIC_API_KEY: text,
  ANTHROPIC_BASE_URL: text,
  AUTH_ISSUER: text,
  AUTH_JWKS_URL: secureUrl.optional(),
  AUTH_AUDIENCE: text,
  AUTH_ALLOWED_SUBJECTS: list.optional(),
  PORT: number
    .int('must be a whole number')
    .min(0, 'must be 0 to 65535')
    .max(65535, 'must be 0 to 65535')
    .default(8080),
});

export const SETTING_NAMES = schema.keyof().options;
export type SettingName = (typeof SETTING_NAMES)[number];
export type Settings = z.infer<typeof schema> & {
  /** State lives in Firestore, Cloud Storage and Pub/Sub rather than in the data folder. */
  cloud: boolean;
};

/** The non-blank, trimmed variables. */
export type Environment = Record<string, string | undefined>;

/** What one function or command needs beyond the defaults. Returns a sentence for each problem. */
export type SettingsCheck = (given: Environment, cloud: boolean) => string[];

export const requiredInCloud =
  (...names: SettingName[]): SettingsCheck =>
  (given, cloud) =>
    names.filter((name) => cloud && !given[name]).map((name) => `${name} is required on Google Cloud`);

// GOOGLE_CLOUD_PROJECT alone is not enough: many shells export it for other work, and a sign-in must not land there.
const namesCloud = (given: Environment) =>
  Boolean(
    given.K_SERVICE ||
      given.MIRROR_BUCKET ||
      (given.GOOGLE_CLOUD_PROJECT && (given.FIRESTORE_CACHE_DOC || given.FIRESTORE_EMULATOR_HOST)),
  );

/** Parses the environment once. One error lists everything that is wrong, and quotes no value. */
export function loadSettings(env: Environment, ...checks: SettingsCheck[]): Settings {
  const given: Environment = {};
  for (const [name, value] of Object.entries(env)) if (value?.trim()) given[name] = value.trim();
  const cloud = namesCloud(given);
  const parsed = schema.safeParse(given);
  const problems = [
    ...(parsed.error?.issues.map((issue) => `${String(issue.path[0])} ${issue.message}`) ?? []),
    ...checks.flatMap((check) => check(given, cloud)),
  ];
  if (given.K_SERVICE && given.ONENOTE_ACCESS_TOKEN) problems.push('ONENOTE_ACCESS_TOKEN is for local use only');
  if (cloud && given.ONENOTE_FOLDER) problems.push('ONENOTE_FOLDER is for local use only');
  if (cloud && !given.K_SERVICE && !given.GOOGLE_CLOUD_PROJECT) {
    problems.push('GOOGLE_CLOUD_PROJECT must name the project that holds MIRROR_BUCKET');
  }
  if (!parsed.success || problems.length > 0) {
    throw new Failure(
      'invalid',
      `These settings need fixing:\n${[...new Set(problems)].map((line) => `- ${line}`).join('\n')}`,
    );
  }
  return { ...parsed.data, cloud };
}

/** Checked only when they are used, since a shell may hold them for other programs. */
export function anthropicSettings({ ANTHROPIC_API_KEY: apiKey, ANTHROPIC_BASE_URL: given }: Settings) {
  const parsed = baseUrl.safeParse(given ?? 'https://api.anthropic.com');
  if (!parsed.success) throw new Failure('invalid', `ANTHROPIC_BASE_URL ${parsed.error.issues[0]?.message}.`);
  return { apiKey, baseUrl: parsed.data };
}

/** For messages: the command that signs in where these settings keep their state. */
export const bootstrapCommand = ({ cloud, GOOGLE_CLOUD_PROJECT = 'ID' }: Settings): string =>
  `\`onenote-mcp bootstrap${cloud ? ` --project ${GOOGLE_CLOUD_PROJECT}` : ''}\``;
