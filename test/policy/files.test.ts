import { describe, expect, test } from 'vitest';
import { decideOnFile, decideOnSpelling, mayBeRoot } from '../../src/policy/files.ts';
import { literal } from '../../src/policy/paths.ts';
import { fc } from '../support/property.ts';

const at = (given, real = given) => ({ given, real });
const POSIX = {
  windows: false,
  userHome: '/home/ann',
  roots: [at('/srv/app')],
  homes: [at('/home/ann/.toolgate')],
  allow: [],
  deny: [],
};
const WINDOWS = {
  ...POSIX,
  windows: true,
  userHome: 'C:\\Users\\Ann',
  roots: [at('c:\\src\\app', 'C:\\src\\app'), at('\\\\nas\\team\\docs')],
  homes: [at('C:\\Users\\Ann\\.toolgate')],
};
const verdict = (policy, path, real = path) => decideOnFile(policy, at(path, real)).verdict;

describe('roots', () => {
  test.each([
    ['/srv/app/a.txt', 'allow'],
    ['/srv/app/deep/..a', 'allow'],
    ['/srv/app/a\\..\\..\\b', 'allow'],
    ['/srv/app-old/a.txt', 'deny'],
    ['/srv/ap', 'deny'],
    ['/srv/App/a.txt', 'deny'],
    ['/srv/app/../a.txt', 'deny'],
    ['/', 'deny'],
  ])('%s: %s', (path, expected) => expect(verdict(POSIX, path)).toBe(expected));

  test.each([
    ['C:\\src\\app\\a.txt', 'allow'],
    ['c:/SRC/App/a.txt', 'allow'],
    ['\\\\?\\C:\\src\\app\\a.txt', 'allow'],
    ['\\\\nas\\team\\docs\\a.txt', 'allow'],
    ['\\\\?\\UNC\\nas\\team\\docs\\a.txt', 'allow'],
    ['D:\\src\\app\\a.txt', 'deny'],
    ['C:\\src\\app2\\a.txt', 'deny'],
    ['C:\\src\\app\\..\\a.txt', 'deny'],
    ['\\\\nas\\team2\\docs\\a.txt', 'deny'],
    ['C:\\src\\app\\.ENV', 'deny'],
    ['C:/src/app/pgpass.conf', 'deny'],
    ['C:/src/app/AppData/Roaming/GitHub CLI/hosts.yml', 'deny'],
    ['C:/src/app/PSReadLine/ConsoleHost_history.txt', 'deny'],
    ['C:\\src\\app\\.env. ', 'deny'],
    ['C:\\src\\app\\tls.key::$DATA', 'deny'],
    ['C:\\src\\app\\.ssh.\\config', 'deny'],
  ])('on Windows, %s: %s', (path, expected) => expect(verdict(WINDOWS, path)).toBe(expected));

  test.each([
    ['\\\\files.example\\share\\a', 'deny'],
    ['\\\\?\\UNC\\files.example\\share\\a', 'deny'],
    ['\\\\.\\pipe\\service', 'deny'],
    ['\\\\nas\\team\\docs\\a', undefined],
    ['D:\\a', undefined],
  ])('before Windows looks up %s: %s', (path, expected) => {
    expect(decideOnSpelling(WINDOWS, path)?.verdict).toBe(expected);
  });

  test('only the real path counts', () => {
    expect(verdict(POSIX, '/link/a', '/srv/app/a')).toBe('allow');
    expect(decideOnFile(POSIX, at('/srv/app/link', '/srv/b')).reason).toMatch(/^a link leads/);
  });

  test.each([
    [POSIX, '/srv/app', true],
    [POSIX, '/home/ann/code', true],
    [POSIX, '/home/ann/code/.work', true],
    [POSIX, '/', false],
    [POSIX, '/home', false],
    [POSIX, '/home/ann', false],
    [POSIX, '/home/ann/.cursor', false],
    [POSIX, '/home/ann/.config/client', false],
    [WINDOWS, 'C:\\src', true],
    [WINDOWS, 'D:\\', false],
    [WINDOWS, 'c:\\users\\ann', false],
    [WINDOWS, 'C:\\WINDOWS\\system32', false],
    [WINDOWS, 'C:\\Users\\Ann\\AppData\\Local\\Client', false],
  ])('a working directory as the root %#', (machine, folder, expected) => {
    expect(mayBeRoot(folder, machine)).toBe(expected);
  });
});

describe('credentials', () => {
  test.each(
    `.env .env.local .env.production.local .env~ prod.env .envrc tls/server.KEY cert.pem a.p12
     id_rsa id_ed25519_work .ssh/config .aws/credentials .npmrc .netrc .git-credentials .pgpass
     .docker/config.json credentials.json terraform.tfstate .bash_history
     .npmrc.bak .netrc~ server.key.old prod.env.orig .envrc.local .dev.vars.production
     prod.tfvars client_secret_1.apps.googleusercontent.com.json`
      .split(/\s+/)
      .concat('.env copy', '.env - Copy', '.env (1)'),
  )('%s is refused', (name) => {
    const decision = decideOnFile(POSIX, at(`/srv/app/${name}`));
    expect(decision).toMatchObject({ verdict: 'deny', next: expect.stringMatching('files.allow') });
  });

  test.each(
    `.env.example .env.local.sample .env/lib/site.py env.ts .environment id_rsa.pub keys.ts
     monkey src/credentials.ts credentials/index.ts config.json README.md notes.bak
     .dev.vars.example terraform.tfvars.example`.split(/\s+/),
  )('%s is read', (name) => expect(verdict(POSIX, `/srv/app/${name}`)).toBe('allow'));

  test('a link is refused if either of its ends is a credential', () => {
    expect(verdict(POSIX, '/srv/app/.env', '/srv/app/values')).toBe('deny');
    expect(verdict({ ...POSIX, allow: ['a.txt'] }, '/srv/app/a.txt', '/srv/app/.env')).toBe('deny');
  });

  test.each([
    ['-----BEGIN OPENSSH PRIVATE KEY-----\n', 'deny'],
    ['{"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY', 'deny'],
    ['Bag Attributes\n    localKeyID: 01\n-----BEGIN PRIVATE KEY-----\n', 'deny'],
    ['-----BEGIN EC PARAMETERS-----\r\nBggq\r\n-----BEGIN EC PRIVATE KEY-----\r\n', 'deny'],
    ['# created: 2026-01-01\nAGE-SECRET-KEY-1AAAA\n', 'deny'],
    ['# Keys\n\n```\n-----BEGIN PRIVATE KEY-----\n', 'allow'],
    ['const header = "-----BEGIN PRIVATE KEY-----";', 'allow'],
    ['-----BEGIN CERTIFICATE-----\n', 'allow'],
  ])('a file that starts with %j: %s', (start, expected) => {
    expect(decideOnFile(POSIX, { ...at('/srv/app/deploy'), start }).verdict).toBe(expected);
  });

  test.each([
    ['.git/config', '[remote "origin"]\n url = https://me:hunter2@git.example/a.git', 'deny'],
    [
      '.git/config',
      `[remote "origin"]\n url = https://ghp_${'a'.repeat(36)}@git.example/a`,
      'deny',
    ],
    ['.git/modules/a/config', '[http]\n extraheader = AUTHORIZATION: basic eDp5', 'deny'],
    ['.git/config', '[remote "origin"]\n url = https://me@git.example:8443/a.git', 'allow'],
    ['.git/config', '[remote "origin"]\n url = ssh://git@git.example/a.git', 'allow'],
    ['.vscode/mcp.json', '{"env": {"API_TOKEN": "a1b2c3d4e5"}}', 'deny'],
    ['.mcp.json', '{"headers": {"Authorization": "Bearer a1b2c3d4e5"}}', 'deny'],
    ['.vscode/mcp.json', '{"env": {"API_TOKEN": "${input:token}"}}', 'allow'],
    ['docs/git.md', 'url = https://me:hunter2@git.example/a.git', 'allow'],
  ])('%s with %j: %s', (name, start, expected) => {
    expect(decideOnFile(POSIX, { ...at(`/srv/app/${name}`), start }).verdict).toBe(expected);
  });
});

describe('patterns', () => {
  test.each([
    ['*.db', '/srv/app/a/b.DB', 'deny'],
    ['*.{db,bak}', '/srv/app/.b.bak', 'deny'],
    ['private', '/srv/app/a/private/b/c', 'deny'],
    ['./private/', '/srv/app/private/c', 'deny'],
    ['a/**/c', '/srv/app/a/x/y/c', 'deny'],
    ['/srv/*/hr', '/srv/app/hr/pay.csv', 'deny'],
    ['/', '/srv/app/a', 'deny'],
    ['caf\u00e9', '/srv/app/cafe\u0301/a', 'deny'],
    ['private', '/srv/app/private-not/c', 'allow'],
    ['srv', '/srv/app/a', 'allow'],
    ['/hr', '/srv/app/hr/pay.csv', 'allow'],
  ])('deny %s, on %s: %s', (glob, path, expected) => {
    expect(verdict({ ...POSIX, deny: [glob] }, path)).toBe(expected);
  });

  test.each(['hr\\*.csv', 'hr/*.csv', 'c:\\src\\app\\hr', 'C:/src/**/pay.csv'])(
    'deny %s, on Windows',
    (glob) => {
      const policy = { ...WINDOWS, deny: [glob] };
      expect(decideOnFile(policy, at('C:\\src\\app\\HR\\pay.csv')).rule).toBe(glob);
      expect(verdict(policy, 'C:\\src\\app\\notes.txt')).toBe('allow');
    },
  );

  test('a pattern may start with ~, or with the link that a root is named by', () => {
    const policy = { ...POSIX, roots: [at('/home/ann/app', '/srv/app')], deny: ['~/app/hr'] };
    expect(verdict(policy, '/srv/app/hr/pay.csv')).toBe('deny');
    expect(verdict(policy, '/srv/app/a')).toBe('allow');
  });
});

describe.each([
  ['POSIX', POSIX, '/'],
  ['Windows', WINDOWS, '\\'],
])('for any path on %s', (_name, base, slash) => {
  const word = fc.string({
    unit: fc.constantFrom(...Array.from('aB.é []{},()!+@#-')),
    minLength: 1,
  });
  const name = word.filter((text) => /[^. ]/.test(text));
  const names = fc.array(fc.oneof(name, fc.constantFrom('.env', '.ssh', 'a.pem')), {
    minLength: 1,
  });
  const under = (folder, rest) => [folder, ...rest].join(slash);
  const root = base.roots[0].real;
  const open = { ...base, allow: ['**'] };

  test('what is below a root is in it, and what is below a longer name is not', () => {
    fc.assert(
      fc.property(names, name, (rest, suffix) => {
        expect(verdict(open, under(root, rest))).toBe('allow');
        expect(verdict(open, under(root + suffix, rest))).toBe('deny');
      }),
    );
  });

  test('no root or pattern opens a home', () => {
    const policy = { ...open, roots: [at(base.userHome)] };
    fc.assert(
      fc.property(names, fc.constantFrom('.toolgate', '.ToolGate'), (rest, folder) => {
        expect(verdict(policy, under(base.userHome, [folder, ...rest]))).toBe('deny');
      }),
    );
  });

  test('the pattern that a refusal offers lifts it, and as a deny pattern it wins', () => {
    const plain = names.filter((rest) => rest.every((text) => !/[. ]$/.test(text)));
    fc.assert(
      fc.property(plain, (rest) => {
        const path = under(root, [...rest, '.env']);
        const glob = literal(path, base);
        expect(decideOnFile(base, at(path)).next).toContain(glob);
        expect(verdict({ ...base, allow: [glob] }, path)).toBe('allow');
        expect(verdict({ ...base, allow: [glob] }, `${path}.local`)).toBe('deny');
        expect(verdict({ ...open, deny: [glob] }, path)).toBe('deny');
      }),
    );
  });
});

describe('on macOS', () => {
  const MAC = {
    ...POSIX,
    userHome: '/Users/ann',
    roots: [at('/')],
    homes: [at('/Users/ann/.toolgate')],
  };

  test.each([
    ['/tmp/app/hr', '/private/tmp/app/hr/pay.csv', 'deny'],
    ['/var/log', '/System/Volumes/Data/private/var/log/a', 'deny'],
    ['~/hr', '/System/Volumes/Data/Users/ann/hr/pay.csv', 'deny'],
    ['/hr', '/private/hr/pay.csv', 'allow'],
  ])('deny %s, on %s: %s', (glob, path, expected) => {
    expect(verdict({ ...MAC, deny: [glob] }, path)).toBe(expected);
  });

  test('the data volume is no way into a home, or into a root', () => {
    expect(verdict(MAC, '/System/Volumes/Data/Users/ann/.toolgate/a')).toBe('deny');
    expect(verdict(POSIX, '/System/Volumes/Data/srv/app/a')).toBe('deny');
  });
});
