import { execFile, execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { homeAt, makeDirectory } from '../../src/store/home.ts';
import { createAuthority, startSecureOrigin } from '../support/authority.ts';
import { SERVER } from '../support/client.ts';
import { folderWith } from '../support/files.ts';
import { configure } from '../support/home.ts';
import { closedPort, startOrigin } from '../support/origin.ts';
import { scratchSqlite } from '../support/sql.ts';
import { answer } from './origin.ts';

const WORKSPACE = {
  '.env': 'KEY=1\n',
  'logs/app.log': 'starting\nlistening on 3000\n',
  'openapi.yaml': `
    openapi: 3.1.0
    info: { title: Pets, version: "1" }
    servers: [{ url: "https://pets.example" }]
    paths:
      /pets: { get: { operationId: listPets } }
      /pets/1: { get: { operationId: getPet } }`,
};

/** A user's machine as the examples suppose it, with loopback servers in place of their hosts. */
export async function setStage() {
  const user = folderWith({ 'notes.txt': 'Private.\n' });
  const cwd = folderWith(WORKSPACE);
  const home = homeAt(join(user, '.toolgate', 'cli'));
  makeDirectory(home.root);
  // An example's `npx` must not fetch anything.
  const env = { HOME: user, USERPROFILE: user, PATH: process.env.PATH, npm_config_offline: 'true' };
  const git = (...args) => execFileSync('git', args, { cwd, env, stdio: 'pipe' });
  git('init');
  git(
    '-c',
    'user.name=Ada',
    '-c',
    'user.email=ada@example.com',
    'commit',
    '--allow-empty',
    '-m',
    'Add the logs',
  );

  const database = scratchSqlite();
  const api = await startOrigin(answer);
  const ports = {
    3000: (await startOrigin(answer)).port,
    3001: await closedPort(),
    8443: (await startSecureOrigin(await (await createAuthority()).issue())).port,
  };

  /** Moves an example, or what it prints, to this stage. */
  const local = (text) =>
    text
      .replaceAll(/https?:\/\/(?!localhost)\w[\w.:-]*|(?<=")api\.github\.com(?=")/g, api.url)
      .replaceAll(
        /localhost(:|", "port": )(\d+)/g,
        (_, gap, port) => `127.0.0.1${gap}${ports[port] ?? ports[3001]}`,
      )
      .replaceAll('"sqlite:/data/app.db"', () => JSON.stringify(database.url));

  function apply({ network = {}, ...others }: any) {
    const { allow = [], deny = [] } = network;
    // A name that `local` has missed is refused before it is looked up.
    const guarded = { ...network, allow: [...allow, api.host], deny: [...deny, '/^[a-z]/'] };
    configure(home, { ...others, network: guarded });
  }
  apply({});

  function run(args, input = ''): Promise<{ failed: boolean; output: string }> {
    return new Promise((done) => {
      const child = execFile(
        process.execPath,
        [SERVER, ...args],
        { cwd, env },
        (error, stdout, stderr) =>
          done({ failed: Boolean(error), output: error ? stdout + stderr : stdout }),
      );
      child.stdin.on('error', () => {}).end(input);
    });
  }

  return { home, local, apply, run };
}
