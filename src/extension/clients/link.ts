import { isRecord } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { KnownClient } from './catalog.ts';

/** What an entry for HTTP holds. */
export interface Link {
  url: string;
  token: string;
}

const TOKEN = /\btoolgate_[\da-f]{64}\b/g;
const STDIO_KEYS = ['command', 'args', 'cwd', 'env', 'env_vars', 'envFile'];
const URL_KEYS = ['httpUrl', 'serverUrl', 'url'];
const HEADER_KEYS = ['headers', 'http_headers', 'env_http_headers', 'bearer_token_env_var'];

/** Stands for a token in a preview, since none is made before the user agrees. */
export const NEW_TOKEN = '<a-new-token>';

export const withTokensHidden = (text: string) => text.replaceAll(TOKEN, '<hidden>');

/** The members of an entry that say how to reach the server. The others are the user's. */
export const TRANSPORT_KEYS = ['type', 'transport', ...STDIO_KEYS, ...URL_KEYS, ...HEADER_KEYS];

type Form = Pick<KnownClient, 'fields' | 'http'>;

function keysOf({ http }: Form) {
  return { url: 'url', headers: 'headers', type: undefined, ...http };
}

/** An entry in this client's form. */
export function linkEntry(client: Form, { url, token }: Link): Record<string, unknown> {
  const keys = keysOf(client);
  const { type: _stdio, ...fields } = client.fields ?? {};
  return {
    ...(keys.type && { type: keys.type }),
    ...fields,
    [keys.url]: url,
    [keys.headers]: { Authorization: `Bearer ${token}` },
  };
}

/** Undefined unless the entry is for a URL. `token` is empty if it sends none. */
export function linkIn(client: Form, entry: unknown): Link | undefined {
  if (!isRecord(entry)) return undefined;
  const url = URL_KEYS.map((key) => entry[key]).find((value) => typeof value === 'string');
  if (url === undefined) return undefined;
  const headers = entry[keysOf(client).headers];
  const [, sent] =
    Object.entries(recordIn(headers)).find(([name]) => /^authorization$/i.test(name)) ?? [];
  return { url, token: /^bearer +(\S+)$/i.exec(String(sent))?.[1] ?? '' };
}

export const isOurKind = ({ token }: Link) => token.search(TOKEN) === 0;
