import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeAt } from '../../../src/store/home.ts';
import { createToken } from '../../../src/store/tokens.ts';
import { SERVER } from '../../support/client.ts';
import { configure, scratchDirectory } from '../../support/home.ts';
import { eventually, rpc } from '../../support/service.ts';
import { PROJECT, under } from './dockerfile.ts';
import { openNamespace } from './namespace.ts';

const UNIT = join(PROJECT, 'deploy/toolgate.service');
/** Node tries these, which the filter may lack. Here they fail as they would under it. */
const OPTIONAL = /^(pkey_|io_uring_)/;
const valuesOf = (key) => readFileSync(UNIT, 'utf8').match(new RegExp(`(?<=^${key}=).*`, 'gm'));

/** The system calls of one of systemd's groups. */
function callsIn(group) {
  const listing = execFileSync('systemd-analyze', ['syscall-filter', group], { encoding: 'utf8' });
  return listing
    .match(/(?<=^ +)[@\w][\w-]*$/gm)
    .flatMap((name) => (name[0] === '@' ? callsIn(name) : name));
}

test('systemd finds no fault in the unit, and little exposure', () => {
  // It exits with 0 after warning of a key or a value that it ignores.
  const verified = spawnSync('systemd-analyze', ['verify', UNIT], { encoding: 'utf8' });
  expect(verified).toMatchObject({ status: 0, stdout: '', stderr: '' });
  const rated = spawnSync('systemd-analyze', ['security', '--offline=yes', '--threshold=20', UNIT]);
  expect(rated.status).toBe(0);
});

test('its command serves, with only the system calls and sockets that the unit allows', async () => {
  const root = scratchDirectory();
  const home = homeAt(under(root)(`/var/lib/${valuesOf('StateDirectory')[0]}`));
  const token = createToken(home, 'laptop');
  writeFileSync(join(root, 'empty.db'), '');
  configure(home, {
    network: { allow: ['localhost:7345'] },
    databases: { app: { url: `sqlite:${root}/empty.db` } },
  });
  mkdirSync(join(root, 'bin'));
  symlinkSync(SERVER, join(root, 'bin/toolgate'));
  const given = Object.fromEntries(valuesOf('Environment').map((pair) => pair.split(/=(.*)/, 2)));
  const env = { ...given, HOME: root, PATH: `${root}/bin:${process.env.PATH}` };

  const { start, ask } = await openNamespace();
  const traced = join(root, 'trace');
  const command = under(root)(valuesOf('ExecStart')[0]).split(' ');
  const strace = [
    'strace',
    '--follow-forks',
    '--output',
    traced,
    `--inject=/${OPTIONAL.source}:error=EPERM`,
  ];
  const service = start([...strace, ...command], { user: '0:0', cwd: join(root, 'bin'), env });
  await eventually(async () => expect((await ask(7345, '/health')).status).toBe(200));
  const calls = [
    rpc('http_request', { url: 'http://localhost:7345/health', select: '$..status' }),
    rpc('sql_query', { database: 'app', sql: 'select 1' }),
  ];
  for (const json of calls)
    expect((await ask(7345, '/mcp', { token, json, host: 'localhost' })).body).toContain(
      '"result"',
    );
  await service.stop('SIGKILL');

  const trace = readFileSync(traced, 'utf8');
  const allowed = valuesOf('SystemCallFilter').flatMap(callsIn);
  const made = new Set(trace.match(/(?<=^\d+ +)\w+(?=\()/gm));
  expect(made).toContain('listen');
  expect([...made].filter((name) => !allowed.includes(name) && !OPTIONAL.test(name))).toEqual([]);
  expect(valuesOf('SystemCallErrorNumber')).toEqual(['EPERM']);
  const families = new Set(trace.match(/(?<=socket(pair)?\()AF_\w+/g));
  expect(valuesOf('RestrictAddressFamilies')[0].split(' ')).toEqual(
    expect.arrayContaining([...families]),
  );
});
