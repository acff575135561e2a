import { messageOf } from '../contract/failure.ts';
import type { Infer } from '../schema/infer.ts';
import { isRecord, type Place, type Problem } from '../schema/json-schema.ts';
import { parseDatabaseUrl } from './database-url.ts';
import { SECRET_NAME, SECRET_NAME_RULE } from './secrets.ts';

/** The `databases` setting. */
export const DATABASES = {
  type: 'object',
  additionalProperties: {
    type: 'object',
    additionalProperties: false,
    required: ['url'],
    properties: {
      url: {
        type: 'string',
        examples: ['postgres://reader@localhost:5432/app', 'sqlite:/data/app.db'],
        description: '`sqlite:/path`, `postgres://user@host/name` or `mysql://user@host/name`.',
      },
      secret: { type: 'string', description: 'The entry in `secrets` that is its password.' },
      description: { type: 'string', maxLength: 200, description: 'Tells agents what it holds.' },
      allowWrites: { type: 'boolean', description: 'Let a call that passes `write` change it.' },
      allowPrivileged: {
        type: 'boolean',
        description: "Accept a role that can reach the server's files or run programs there.",
      },
      maxRows: {
        type: 'integer',
        minimum: 1,
        maximum: 1_000_000,
        default: 1000,
        description: 'Rows that one call fetches.',
      },
    },
  },
  default: {},
  description:
    'SQLite, PostgreSQL and MySQL/MariaDB databases for `sql_query`, by name: `{"app": {"url": ' +
    '"postgres://reader@localhost/app", "secret": "app-db"}}`. Each is read-only unless it has ' +
    '`allowWrites`.',
} as const;

export type Databases = Infer<typeof DATABASES>;

/** Found ahead of the validator, which would quote a URL that was given as the name. */
export function misnamedDatabases(input: unknown): Problem[] {
  if (!isRecord(input) || !isRecord(input.databases)) return [];
  if (Object.keys(input.databases).every((name) => SECRET_NAME.test(name))) return [];
  return [
    { place: ['databases'], message: `has a key that is not a name: use ${SECRET_NAME_RULE}.` },
  ];
}

/** What the schema cannot find. No message quotes a value, which may be a password. */
export function problemsInDatabases({
  databases,
  secrets,
}: {
  databases: Databases;
  secrets: object;
}): Problem[] {
  const problems: Problem[] = [];
  for (const [name, { url, secret }] of Object.entries(databases)) {
    const report = (place: Place, message: string) =>
      problems.push({ place: ['databases', name, ...place], message });

    if (secret !== undefined && !Object.hasOwn(secrets, secret)) {
      report(['secret'], 'must be the name of an entry in secrets, like {"app-db": {}}.');
    }
    try {
      const location = parseDatabaseUrl(url);
      if (secret === undefined) continue;
      if (location.engine === 'sqlite') report(['secret'], 'has no use: SQLite takes no password.');
      else if (location.password) report([], 'has a secret and a password in its url. Keep one.');
    } catch (error) {
      report(['url'], `${messageOf(error)}.`);
    }
  }
  return problems;
}
