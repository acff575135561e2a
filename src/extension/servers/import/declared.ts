import { MAX_TIMEOUT } from '../../../config/servers.ts';
import { isRecord } from '../../../schema/json-schema.ts';
import type { Entry } from './sources.ts';

/** A server in terms that all clients share. Its text still holds their variables, and any keys. */
export interface Declared {
  target:
    | { kind: 'local'; command: string; args: string[]; cwd?: string; env: Texts }
    | { kind: 'remote'; url: string; sse: boolean; headers: Texts; oauth: OAuth };
  disabled: boolean;
  timeout?: number;
  /** Tools that the client had switched off, by the server's names for them. */
  off: string[];
  /** What the client had that is not carried over. */
  notes: string[];
}

export type Texts = Record<string, string>;
type OAuth = Partial<Record<'clientId' | 'clientSecret' | 'scope', string>>;
type Members = Record<string, unknown>;

const OFF_LISTS = ['disabledTools', 'disabled_tools', 'excludeTools'];
const ON_LISTS = ['tools', 'enabled_tools', 'includeTools'];
export const URLS = ['httpUrl', 'url', 'serverUrl'];

/** Members that are carried over, and those that only name, describe or auto-approve a server. */
const UNDERSTOOD = new Set([
  ...OFF_LISTS,
  ...ON_LISTS,
  ...URLS,
  ...`type transport transportType command path args cwd env env_vars headers http_headers
    env_http_headers bearer_token bearer_token_env_var apiKey requestOptions oauth auth disabled
    enabled timeout tool_timeout_sec startup_timeout_sec startup_timeout_ms connectionTimeout name
    description source gallery version autoApprove alwaysAllow trust`.split(/\s+/),
]);

/** What a client's `timeout` counts in, as parts of a second. */
const TIMEOUT_UNITS: Record<string, number> = { cline: 1, 'copilot-cli': 1000, 'gemini-cli': 1000 };

/** Throws why the entry cannot be hosted. No message quotes a value, which may be a key. */
export function declaredBy({ value, source }: Entry): Declared {
  if (!isRecord(value)) throw new Error('it is not an object');
  const client = source?.client.id ?? '';
  const entry = unnested(value);

  const { headers: _headers, ...options } = isRecord(entry.requestOptions)
    ? entry.requestOptions
    : {};
  const others = [...Object.keys(entry), ...Object.keys(options)].filter(
    (name) => !UNDERSTOOD.has(name) && !isEmpty(entry[name] ?? options[name]),
  );
  const narrowed = ON_LISTS.filter((name) => entry[name] && ![entry[name]].flat().includes('*'));
  const unit = TIMEOUT_UNITS[client];
  const seconds = Number(entry.tool_timeout_sec ?? (unit && Number(entry.timeout) / unit));

  return {
    target: targetOf(entry, client),
    disabled: String(entry.disabled) === 'true' || String(entry.enabled) === 'false',
    timeout: seconds > 0 ? Math.min(seconds, MAX_TIMEOUT) : undefined,
    off: OFF_LISTS.flatMap((name) => listAt(entry, name)),
    notes: [
      ...others.map((name) => `"${name}" is not carried over.`),
      ...narrowed.map((name) => `"${name}" is not carried over, so all its tools will be on.`),
    ],
  };
}

/** Older Zed nests the launch under `command`, and newer Cline under `transport`. */
export function unnested(entry: Members): Members {
  const nested = [entry.command, entry.transport].find(isRecord);
  return { ...entry, ...nested, ...(nested?.path ? { command: nested.path } : {}) };
}

function targetOf(entry: Members, client: string): Declared['target'] {
  const command = textAt(entry, 'command');
  if (command) {
    const passed = listAt(entry, 'env_vars').map((name) => [name, variable(name)] as const);
    const env = { ...Object.fromEntries(passed), ...textsAt(entry, 'env') };
    return { kind: 'local', command, args: listAt(entry, 'args'), cwd: textAt(entry, 'cwd'), env };
  }
  const url = URLS.map((name) => textAt(entry, name)).find(Boolean);
  if (!url) throw new Error('it has no command or URL of its own');

  const type = [entry.type, entry.transportType, entry.transport].find(
    (each) => typeof each === 'string',
  );
  const sse = type ? type === 'sse' : !entry.httpUrl && /\/sse\/?(\?|$)/.test(url);
  // Codex ignores `headers`, so they were never sent.
  const plain = client === 'codex' ? {} : textsAt(entry, 'headers');
  return {
    kind: 'remote',
    url,
    sse,
    headers: { ...plain, ...moreHeaders(entry) },
    oauth: oauthOf(entry),
  };
}

/** Codex's and Continue's. */
function moreHeaders(entry: Members): Texts {
  const tokenVariable = textAt(entry, 'bearer_token_env_var');
  const token = tokenVariable
    ? variable(tokenVariable)
    : (textAt(entry, 'bearer_token') ?? textAt(entry, 'apiKey'));
  const fromVariables = Object.entries(textsAt(entry, 'env_http_headers'));
  return {
    ...(token && { Authorization: `Bearer ${token}` }),
    ...(isRecord(entry.requestOptions) && textsAt(entry.requestOptions, 'headers')),
    ...textsAt(entry, 'http_headers'),
    ...Object.fromEntries(fromVariables.map(([header, name]) => [header, variable(name)])),
  };
}

function oauthOf(entry: Members): OAuth {
  const given = [entry.oauth, entry.auth].find(isRecord) ?? {};
  const first = (...names: string[]) => names.map((name) => textAt(given, name)).find(Boolean);
  const scopes = given.scopes ?? given.scope;
  return {
    clientId: first('clientId', 'client_id', 'CLIENT_ID'),
    clientSecret: first('clientSecret', 'client_secret', 'CLIENT_SECRET'),
    scope: [scopes].flat().filter(isScalar).join(' ') || undefined,
  };
}

const variable = (name: string) => `\${env:${name}}`;

const isScalar = (value: unknown) => ['string', 'number', 'boolean'].includes(typeof value);

const isEmpty = (value: unknown) =>
  !value || (typeof value === 'object' && Object.keys(value).length === 0);

function textAt(entry: Members, name: string): string | undefined {
  const value = entry[name] ?? undefined;
  if (value === undefined || typeof value === 'string') return value || undefined;
  throw new Error(`its "${name}" is not text`);
}

function listAt(entry: Members, name: string): string[] {
  const value = entry[name] ?? [];
  if (Array.isArray(value) && value.every(isScalar)) return value.map(String);
  throw new Error(`its "${name}" is not a list of texts`);
}

function textsAt(entry: Members, name: string): Texts {
  const value = entry[name] ?? {};
  const pairs = isRecord(value) && Object.entries(value).filter(([, text]) => text !== null);
  if (pairs && pairs.every(([, text]) => isScalar(text)))
    return Object.fromEntries(pairs.map(([key, text]) => [key, String(text)]));
  throw new Error(`its "${name}" does not map names to texts`);
}
