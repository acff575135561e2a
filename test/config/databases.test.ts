import { expect, test } from 'vitest';
import { parseDatabaseUrl } from '../../src/config/database-url.ts';
import { checkConfig } from '../../src/config/parse.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { fc } from '../support/property.ts';

test.each([
  ['sqlite:/data/a b#1?.db', { path: '/data/a b#1?.db' }],
  ['sqlite:///data/app.db', { path: '/data/app.db' }],
  ['sqlite:///C:/data/app.db', { path: 'C:/data/app.db' }],
  ['sqlite:C:\\data\\app.db', { path: 'C:\\data\\app.db' }],
  [
    'postgresql://db.test',
    { host: 'db.test', port: 5432, user: undefined, tls: { mode: 'prefer' } },
  ],
  [
    'postgres://a%40b:p%2Fw@[::1]:6543/my%20db',
    { user: 'a@b', password: 'p/w', host: '::1', port: 6543, database: 'my db' },
  ],
  ['postgres://ann:123/x?y=@db.test/app', { password: '123/x?y=', host: 'db.test' }],
  ['postgres://ann:100%@db.test/app', { password: '100%' }],
  [
    'postgres://db.test/app?user=ann@corp&password=a@b',
    { user: 'ann@corp', password: 'a@b', host: 'db.test' },
  ],
  ['postgres:///app?host=/run/postgresql', { socket: '/run/postgresql', tls: { mode: 'disable' } }],
  [
    'postgres://a:b@h/d?sslmode=require&sslrootcert=/home/a@b/ca.pem',
    { host: 'h', tls: { mode: 'verify-ca', ca: '/home/a@b/ca.pem' } },
  ],
  ['postgres://h/d?sslmode=require&sslrootcert=system', { tls: { mode: 'verify-full' } }],
  ['postgres://h/d?sslmode=require&channel_binding=require', { tls: { mode: 'require' } }],
  [
    'mariadb://h/d?ssl-mode=VERIFY_IDENTITY',
    { engine: 'mysql', port: 3306, tls: { mode: 'verify-full' } },
  ],
  ['mysql://h/d?ssl={"rejectUnauthorized":true}', { tls: { mode: 'verify-full' } }],
  ['mysql://h/d?allowPublicKeyRetrieval=true', { fetchKey: true }],
  ['mysql+pymysql://h/d?charset=utf8mb4&useSSL=false', { tls: { mode: 'disable' } }],
])('reads %s', (url, expected) => {
  expect(parseDatabaseUrl(url)).toMatchObject(expected);
});

test('a password arrives whole, written raw or encoded, and the host stays the host', () => {
  const unit = fc.constantFrom(...'a1@#/?:=&[]. é'.split(''));
  const tails = fc.constantFrom('', ':5433', '/app', ':5433/app?sslmode=require');
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), tails, (password, tail) => {
      for (const written of [password, encodeURIComponent(password)]) {
        const parsed = parseDatabaseUrl(`postgres://ann:${written}@db.test${tail}`);
        expect(parsed).toMatchObject({ user: 'ann', password, host: 'db.test' });
      }
    }),
  );
});

test.each([
  [{ app: { url: 'oracle://ann:hunter2@h/d' } }, 'databases.app.url must start with'],
  [{ app: { url: 'sqlite:app.db' } }, 'absolute path'],
  [{ app: { url: 'postgres://ann:hunter2' } }, 'must have the form'],
  [{ app: { url: 'postgres://ann:hunter2@h:99999/d' } }, 'port from 1'],
  [{ app: { url: 'postgres://h/d?password=a&hunter2=b' } }, 'not known'],
  [{ app: { url: 'postgres://ann:hunter2@h/d?sslmode=verify' } }, 'for sslmode'],
  [{ app: { url: 'postgres://ann:hunter2@h/d', secret: 'db' } }, 'Keep one'],
  [{ app: { url: 'postgres://ann@h/d', secret: 'hunter2' } }, 'an entry in secrets'],
  [{ app: { url: 'postgres://ann@h/d', password: 'hunter2' } }, 'password is not known'],
  [{ app: 'postgres://ann:hunter2@h/d' }, 'must be an object'],
  [{ 'postgres://ann:hunter2@h/d': {} }, 'not a name'],
])('refuses %j without quoting it', (databases, cause) => {
  const checked = checkConfig({ databases, secrets: { db: {} } });
  const said = checked.ok ? '' : checked.problems.map(formatProblem).join(' ');
  expect(said).toContain(cause);
  expect(said).not.toContain('hunter2');
});
