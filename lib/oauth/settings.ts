import { requiredInCloud, type SettingName, type SettingsCheck } from '../platform/settings.ts';
import { isWeakPassphrase, MIN_PASSPHRASE_LENGTH } from './passphrase.ts';

const MIN_KEY_LENGTH = 32;

const together =
  (...names: SettingName[]): SettingsCheck =>
  (given) => {
    const missing = names.filter((name) => !given[name]);
    if (missing.length === 0 || missing.length === names.length) return [];
    return [`${names.join(', ')} are set together or not at all; missing: ${missing.join(', ')}`];
  };

const required =
  (...names: SettingName[]): SettingsCheck =>
  (given) =>
    names.filter((name) => !given[name]).map((name) => `${name} is required`);

const unlessIdentityProvider =
  (check: SettingsCheck): SettingsCheck =>
  (given, cloud) =>
    given.AUTH_ISSUER ? [] : check(given, cloud);

const strongKey: SettingsCheck = ({ MCP_TOKEN_SIGNING_KEY: key }) =>
  key && key.length < MIN_KEY_LENGTH
    ? [`MCP_TOKEN_SIGNING_KEY must be ${MIN_KEY_LENGTH} or more random characters, as from: openssl rand -hex 32`]
    : [];

const strongPassphrase: SettingsCheck = ({ MCP_OWNER_PASSPHRASE: passphrase }) =>
  passphrase && isWeakPassphrase(passphrase)
    ? [
        `MCP_OWNER_PASSPHRASE is too weak: use ${MIN_PASSPHRASE_LENGTH} or more characters without repeats or ` +
          'keyboard runs, such as five unrelated words',
      ]
    : [];

const identityProvider = together('AUTH_ISSUER', 'AUTH_JWKS_URL', 'AUTH_AUDIENCE', 'AUTH_ALLOWED_SUBJECTS');
const preRegisteredClient = together('MCP_OAUTH_CLIENT_ID', 'MCP_OAUTH_CLIENT_SECRET');

/** For `serve`, which generates the secrets that are not given. */
export const localChecks = [strongKey, strongPassphrase, identityProvider, preRegisteredClient];

export const oauthChecks = [
  requiredInCloud('MCP_PUBLIC_URL', 'MCP_OAUTH_URL'),
  required('MCP_TOKEN_SIGNING_KEY', 'MCP_OWNER_PASSPHRASE'),
  strongKey,
  strongPassphrase,
  preRegisteredClient,
];

export const mcpChecks = [
  requiredInCloud('MCP_PUBLIC_URL'),
  unlessIdentityProvider(requiredInCloud('MCP_OAUTH_URL')),
  unlessIdentityProvider(required('MCP_TOKEN_SIGNING_KEY')),
  strongKey,
  identityProvider,
];
