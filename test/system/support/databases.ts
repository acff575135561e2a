import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import pg from 'pg';
import { vi } from 'vitest';

/** Of the user `app`. It has every character that means something in a URL. */
export const PASSWORD = 'Wq4z@Kx8#Tn2/Vb6?Hj:9&m';
export const TRACES = /Wq4z|Kx8|Tn2|Vb6/;

const TABLES = `
  CREATE TABLE users (id integer PRIMARY KEY, name varchar(40) NOT NULL);
  CREATE TABLE orders (id integer PRIMARY KEY, user_id integer, FOREIGN KEY (user_id) REFERENCES users (id));
  INSERT INTO users VALUES (1, 'Ada'), (2, 'Lin')`;

/** Unlike `closedPort`, it works outside a test: a file's tests share one server. */
async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Neither server runs as root. */
function owner() {
  if (process.getuid() !== 0) return {};
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(execFileSync('id', [flag, 'nobody'])));
  return { uid, gid };
}

/** A directory that the server owns, with its certificate files if it is to have TLS. */
function prepare(tls) {
  const directory = mkdtempSync(join(tmpdir(), 'toolgate-db-'));
  const options = { ...owner(), cwd: directory, env: { HOME: directory, PATH: process.env.PATH } };
  const files = tls ? ['ca', 'cert', 'key'] : [];
  for (const name of files) writeFileSync(join(directory, name), tls[name], { mode: 0o600 });
  for (const name of options.uid ? ['.', ...files] : []) {
    chownSync(join(directory, name), options.uid, options.gid);
  }
  return { directory, options };
}

async function launch(program, args, options, stopSignal, connect) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const exited = once(child, 'close');
  async function stop() {
    child.kill(stopSignal);
    await exited;
    rmSync(options.cwd, { recursive: true, force: true });
  }
  const connection: any = await vi
    .waitFor(connect, { timeout: 60_000, interval: 100 })
    .catch(async () => {
      await stop();
      throw new Error(`${program} did not start: ${log}`);
    });
  connection.on('error', () => {});
  return { connection, stop };
}

export async function startPostgres(tls = undefined) {
  const [port, { directory, options }] = [await freePort(), prepare(tls)];
  const bin = `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql').at(-1)}/bin`;
  const data = join(directory, 'data');
  const auth = ['--auth-local=trust', '--auth-host=scram-sha-256'];
  execFileSync(
    `${bin}/initdb`,
    ['-D', data, '-U', 'admin', '-E', 'UTF8', '--no-sync', ...auth],
    options,
  );
  const secure = [
    '--ssl=on',
    '--ssl_ca_file=../ca',
    '--ssl_cert_file=../cert',
    '--ssl_key_file=../key',
  ];
  const args = [
    '-D',
    data,
    '-h',
    '127.0.0.1',
    '-p',
    `${port}`,
    '-k',
    directory,
    '-F',
    '--max_prepared_transactions=1',
    ...(tls ? secure : []),
  ];
  const { connection, stop } = await launch(`${bin}/postgres`, args, options, 'SIGQUIT', () =>
    new pg.Client({ host: directory, port, user: 'admin', database: 'postgres' }).connect(),
  );
  const admin = async (text) => (await connection.query({ text, rowMode: 'array' })).rows;
  await admin(`
    CREATE ROLE app LOGIN PASSWORD '${PASSWORD}'; GRANT ALL ON SCHEMA public TO app;
    SET ROLE app; ${TABLES}; RESET ROLE`);
  return {
    directory,
    port,
    admin,
    stop,
    url: (login = `app:${PASSWORD}`) => `postgres://${login}@127.0.0.1:${port}/postgres`,
    socketUrl: `postgres://app@:${port}/postgres?host=${directory}`,
    /** The ids of the sessions of `app`, or of those that run a statement with this text. */
    sessions: async (text = '') =>
      (
        await admin(
          `SELECT pid FROM pg_stat_activity WHERE usename = 'app' AND query LIKE '%${text}%'`,
        )
      ).flat(),
    kill: (id) => admin(`SELECT pg_terminate_backend(${id})`),
    demandCertificate() {
      writeFileSync(join(data, 'pg_hba.conf'), 'hostssl all app 127.0.0.1/32 cert\n');
      return admin('SELECT pg_reload_conf()');
    },
  };
}

export async function startMariadb(tls = undefined) {
  const [port, { directory, options }] = [await freePort(), prepare(tls)];
  const socketPath = join(directory, 'socket');
  const shared = ['--no-defaults', `--datadir=${directory}/data`, '--innodb-log-file-size=8M'];
  execFileSync(
    'mariadb-install-db',
    [...shared, '--auth-root-authentication-method=normal', '--skip-test-db'],
    { ...options, stdio: 'pipe' },
  );
  const secure = ['ca', 'cert', 'key'].map((name) => `--ssl-${name}=${join(directory, name)}`);
  const listen = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${socketPath}`];
  const args = [
    ...shared,
    ...listen,
    '--max-allowed-packet=64M',
    '--character-set-server=utf8mb4',
    ...(tls ? secure : ['--skip-ssl']),
  ];
  const { connection, stop } = await launch('/usr/sbin/mariadbd', args, options, 'SIGKILL', () =>
    mysql.createConnection({
      socketPath,
      user: 'root',
      multipleStatements: true,
      rowsAsArray: true,
    }),
  );
  const admin = async (sql) => (await connection.query(sql))[0];
  await admin(`
    CREATE DATABASE shop; USE shop; ${TABLES};
    CREATE USER app IDENTIFIED BY '${PASSWORD}'; GRANT ALL ON shop.* TO app`);
  return {
    directory,
    port,
    admin,
    stop,
    url: (login = `app:${PASSWORD}`) => `mysql://${login}@127.0.0.1:${port}/shop`,
    socketUrl: `mysql://app:${PASSWORD}@/shop?socket=${socketPath}`,
    sessions: async (text = '') =>
      (
        await admin(
          `SELECT id FROM information_schema.processlist WHERE user = 'app' AND COALESCE(info, '') LIKE '%${text}%'`,
        )
      ).flat(),
    kill: (id) => admin(`KILL ${id}`),
    demandCertificate: () => admin('ALTER USER app REQUIRE X509'),
  };
}
