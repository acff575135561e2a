import { isRecord, type Problem } from '../schema/json-schema.ts';

export const SECRET_NAME = /^[a-z\d][\w-]{0,63}$/i;
export const SECRET_NAME_RULE =
  'up to 64 letters, digits, - and _, starting with a letter or digit';

/** The `secrets` setting. Which of its members go together is checked in policy/secrets.ts. */
export const SECRETS = {
  type: 'object',
  additionalProperties: {
    type: 'object',
    additionalProperties: false,
    properties: {
      origins: {
        type: 'array',
        items: { type: 'string' },
        default: [],
        description: 'Where it may be sent: a host or `*.domain` (HTTPS), or a URL prefix.',
      },
      user: { type: 'string', description: 'Send it as the Basic password of this user.' },
      header: { type: 'string', description: 'Send it in this header, such as `X-API-Key`.' },
      prefix: { type: 'string', description: 'Text before it in `header`, such as `Token `.' },
      query: { type: 'string', description: 'Send it in this query parameter.' },
      env: { type: 'string', description: 'Read it from this environment variable.' },
      command: {
        type: 'array',
        items: { type: 'string' },
        description: 'Read it from the output of this program and arguments. No shell is used.',
      },
    },
  },
  default: {},
  description:
    'Credentials that agents use by name and never see: `{"github": {"origins": ' +
    '["api.github.com"]}}`. One is sent as a bearer token, unless it has `user`, `header` or ' +
    '`query`. Its value never goes here: it is kept in the OS keychain by the command Set Secret ' +
    'or `toolgate secret set`, unless it has `env` or `command`.',
} as const;

export function howToSet(name: string): string {
  return `"MCP Toolgate: Set Secret" in the editor, or: toolgate secret set ${name}`;
}

/** Values written into the settings. Found ahead of the validator, which quotes what it refuses. */
export function valuesInSettings(input: unknown): Problem[] {
  if (!isRecord(input) || !isRecord(input.secrets)) return [];
  return Object.entries(input.secrets).flatMap(([name, entry]) => {
    const message =
      "must not hold a secret's value: settings are plain text, and may be synced. " +
      `Remove it, and store it with ${howToSet(name)}`;
    if (isRecord(entry))
      return 'value' in entry ? { place: ['secrets', name, 'value'], message } : [];
    return /^(string|number)$/.test(typeof entry) ? { place: ['secrets', name], message } : [];
  });
}
