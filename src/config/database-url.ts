export const ENGINES = {
  sqlite: 'SQLite',
  postgres: 'PostgreSQL',
  mysql: 'MySQL/MariaDB',
} as const;

export type Engine = keyof typeof ENGINES;

/** In libpq's words. */
export type TlsMode = 'disable' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

export interface Server {
  engine: 'postgres' | 'mysql';
  host: string;
  port: number;
  /** Used in place of `host`: PostgreSQL's socket directory, or MySQL's socket. */
  socket?: string;
  user?: string;
  password?: string;
  database?: string;
  /** PostgreSQL's start-up options, like `-c search_path=app`. */
  options?: string;
  schema?: string;
  /** MySQL may be asked for its RSA key over a connection with no TLS. */
  fetchKey: boolean;
  /** The others are paths of PEM files. */
  tls: { mode: TlsMode; ca?: string; cert?: string; key?: string };
}

export type Location = { engine: 'sqlite'; path: string } | Server;

const SCHEMES: [RegExp, Engine][] = [
  [/^(sqlite3?|file):(\/\/)?/i, 'sqlite'],
  [/^postgres(ql)?(\+\w+)?:\/\//i, 'postgres'],
  [/^(mysql2?|mariadb)(\+\w+)?:\/\//i, 'mysql'],
];
const PORTS = { postgres: 5432, mysql: 3306 };

/** What each option is called in the URLs of common clients, folded. */
const OPTIONS = {
  host: ['host'],
  port: ['port'],
  socket: ['socket', 'socketpath', 'unixsocket'],
  user: ['user'],
  password: ['password'],
  database: ['dbname'],
  options: ['options'],
  schema: ['schema', 'currentschema', 'searchpath'],
  mode: ['sslmode', 'sslaccept', 'ssl', 'tls', 'usessl'],
  ca: ['sslrootcert', 'sslca'],
  cert: ['sslcert'],
  key: ['sslkey'],
  fetchKey: ['allowpublickeyretrieval'],
  // These tune the application that the URL was copied from.
  ignored: (
    'applicationname channelbinding charset collation connectionlimit connecttimeout loc ' +
    'parsetime pgbouncer pooltimeout servertimezone sockettimeout timezone uselibpqcompat'
  ).split(' '),
};
type Option = keyof typeof OPTIONS;

const TLS_MODES: Record<TlsMode, string[]> = {
  disable: ['disable', 'disabled', 'false', '0'],
  prefer: ['prefer', 'preferred', 'allow'],
  require: [
    'require',
    'required',
    'noverify',
    'skipverify',
    'acceptinvalidcerts',
    '{"rejectunauthorized":false}',
  ],
  'verify-ca': ['verifyca'],
  'verify-full': [
    'verifyfull',
    'verifyidentity',
    'strict',
    'true',
    '1',
    '{"rejectunauthorized":true}',
  ],
};

const ADDRESS = /^(\[[\da-f:.]+\]|[\w.%-]*)(?::(\d{1,5}))?(?:\/([^/?@#]*))?(?:\?(.*))?$/is;

export function engineOf(url: string): Engine | undefined {
  return SCHEMES.find(([scheme]) => scheme.test(url.trim()))?.[1];
}

/** What it throws completes a sentence, and quotes nothing: any part may belong to a password. */
export function parseDatabaseUrl(typed: string): Location {
  const url = typed.trim();
  const found = SCHEMES.find(([scheme]) => scheme.test(url));
  if (!found) throw new Error('must start with sqlite:, postgres://, mysql:// or mariadb://');
  const [scheme, engine] = found;
  const rest = url.replace(scheme, '');
  return engine === 'sqlite' ? { engine, path: filePath(rest) } : parseServer(engine, rest);
}

function filePath(text: string): string {
  if (!/^(~?[/\\]|[a-z]:[/\\])/i.test(text)) {
    throw new Error('must give an absolute path, like sqlite:/data/app.db or sqlite:~/app.db');
  }
  return text.replace(/^\/(?=[a-z]:)/i, '');
}

/**
 * A password may hold a raw `@`, `/`, `?` or `#`, and an option's value an `@`, so `URL` cannot
 * tell where the password ends. It ends at the first `@` after which the rest makes sense.
 */
function parseServer(engine: Server['engine'], text: string): Server {
  let fault = 'must have the form scheme://user@host:port/database';
  for (const at of [-1, ...[...text.matchAll(/@/g)].map(({ index }) => index)]) {
    const address = ADDRESS.exec(text.slice(at + 1));
    if (!address) continue;
    const [, host = '', port, database, query = ''] = address;
    const options = parseOptions(query);
    if (!options) {
      fault =
        'has an option that is not known. The known ones include sslmode, sslrootcert, sslcert, ' +
        'sslkey, host, socket, schema and options';
      continue;
    }
    const [, user, password] = /^([^:]*)(?::(.*))?$/s.exec(text.slice(0, Math.max(at, 0))) ?? [];
    const parts = Object.entries({ host, port, database, user, password });
    const given = Object.fromEntries(parts.map(([part, value]) => [part, value && decode(value)]));
    return toServer(engine, { ...given, ...options });
  }
  throw new Error(fault);
}

function parseOptions(query: string): Partial<Record<Option, string>> | undefined {
  const options: Partial<Record<Option, string>> = {};
  for (const pair of query.split('&').filter(Boolean)) {
    const [, name = '', value = ''] = /^([^=]*)=(.*)$/s.exec(pair) ?? [];
    const option = meaningOf(name, OPTIONS);
    if (!option) return undefined;
    options[option] = decode(value);
  }
  return options;
}

function toServer(engine: Server['engine'], given: Partial<Record<Option, string>>): Server {
  const { host = '', ca, cert, key, options, schema } = given;
  const port = Number(given.port ?? PORTS[engine]);
  if (!Number.isInteger(port) || port < 1 || port > 65535) {
    throw new Error('must have a port from 1 to 65535');
  }
  const isSocket = host.startsWith('/');
  const socket = isSocket ? host : given.socket;
  const mode = meaningOf(given.mode ?? (ca ? 'verify-full' : 'prefer'), TLS_MODES);
  if (!mode)
    throw new Error(`must have one of these for sslmode: ${Object.keys(TLS_MODES).join(', ')}`);
  return {
    engine,
    host: (!isSocket && host.replaceAll(/[[\]]/g, '')) || 'localhost',
    port,
    socket,
    user: given.user || undefined,
    password: given.password || undefined,
    database: given.database || undefined,
    options,
    schema,
    fetchKey: given.fetchKey?.toLowerCase() === 'true',
    tls: { mode: socket ? 'disable' : withAuthority(mode, ca), ca, cert, key },
  };
}

/** As in libpq, naming an authority turns checking on. A public one vouches for any host's owner. */
function withAuthority(mode: TlsMode, ca: string | undefined): TlsMode {
  if (!ca || mode === 'disable') return mode;
  if (ca === 'system') return 'verify-full';
  return mode === 'require' ? 'verify-ca' : mode;
}

function meaningOf<Meaning extends string>(word: string, spellings: Record<Meaning, string[]>) {
  const folded = word.toLowerCase().replaceAll(/[-_ ]/g, '');
  return (Object.keys(spellings) as Meaning[]).find((key) => spellings[key].includes(folded));
}

/** Text that is not valid percent-encoding was meant as it stands. */
function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
