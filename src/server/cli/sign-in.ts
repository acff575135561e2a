import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { withVariables } from '../../config/server-variables.ts';
import { Failure, messageOf } from '../../contract/failure.ts';
import { lazy } from '../../contract/lazy.ts';
import { usable } from '../../engine/parts.ts';
import { resolveWithSystem } from '../../net/resolver.ts';
import { suggestName } from '../../schema/nearest.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { openLimiter } from '../../store/limits.ts';
import { locateProgram } from '../../store/process/locate.ts';
import { openResults } from '../../store/results.ts';
import { secretReader } from '../../store/secrets/values.ts';
import { requestRestart } from '../../store/servers/restarts.ts';
import { signInOf } from '../../store/servers/sign-ins.ts';
import { answerDeadline } from '../../upstream/remote/oauth-fetch.ts';
import { openRemote, type Remote } from '../../upstream/remote/remote.ts';
import { type SignInOptions, signIn } from '../../upstream/remote/sign-in.ts';
import { revoke } from '../../upstream/remote/sign-out.ts';
import type { Launch } from './launch.ts';
import { plain, print } from './terminal.ts';

export interface SignInFlags {
  browser: boolean;
  file?: boolean;
  json?: boolean;
}

const WAIT_MINUTES = 10;

/** None of these puts the address through a shell. */
const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

export async function signInTo(launch: Launch, key: string, flags: SignInFlags): Promise<void> {
  const { home } = launch;
  const remote = await remoteFor(launch, key);
  const waiting = new AbortController();
  const tooLate = new Failure('TIMEOUT', `the browser did not return in ${WAIT_MINUTES} minutes.`);
  setTimeout(() => waiting.abort(tooLate), WAIT_MINUTES * 60_000).unref();

  const show: SignInOptions['show'] = async (url, arrive) => {
    createInterface({ input: process.stdin }).on('line', (line) => {
      const query = URL.parse(line.trim())?.searchParams;
      if (query && arrive(query)) return;
      process.stderr.write('That is not the address at which this sign-in ends.\n');
    });
    if (flags.json) return print(JSON.stringify({ url }));
    await print(`To sign in to "${plain(key)}", open:\n\n  ${url.href}\n`);
    await print('If the browser is on another machine, paste here the address that it ends at.');
    if (flags.browser && process.stdout.isTTY) openBrowser(home, url);
  };

  try {
    const inFile = flags.file === true;
    const keptIn = await signIn(remote, { inFile, signal: waiting.signal, show });
    // A session that was made with no token, or with another user's, must not go on.
    requestRestart(home, key);
    const place = keptIn === 'file' ? `an owner-only file in ${home.secrets}` : 'the OS keychain';
    const message = `Signed in to "${key}". Its tokens are in ${place}.`;
    await print(flags.json ? JSON.stringify({ message }) : plain(message));
  } finally {
    process.stdin.destroy();
    remote.close();
  }
}

/** The tokens are deleted also if the server has left the settings, or they cannot be read. */
export async function signOutOf(launch: Launch, key: string): Promise<void> {
  const { home } = launch;
  const remote = await remoteFor(launch, key).catch(() => undefined);
  const stored = signInOf(home, key, process.env);
  const [last, wasSignedIn] = await stored.inTurn(
    async () =>
      [
        remote && (await stored.get(remote.setting, answerDeadline()).catch(() => undefined)),
        await stored.remove(),
      ] as const,
  );
  if (!wasSignedIn) return print(plain(`Not signed in to "${key}".`));

  requestRestart(home, key);
  const remark = remote && last && (await revoke(remote, last).catch(messageOf));
  remote?.close();
  await print(plain(`Signed out of "${key}". ${remark ?? ''}`.trim()));
}

async function remoteFor({ home, roots }: Launch, key: string): Promise<Remote> {
  const { env } = process;
  const configFile = openConfigFile(home);
  const settings = async () => usable(home, await configFile.read());
  const { servers } = (await settings()).config;
  const setting = servers[key];
  if (!setting?.url) {
    const keys = Object.keys(servers).filter((other) => servers[other]?.url);
    const next = keys.length > 0 ? suggestName(key, keys) : 'Add one with a url to servers.';
    throw new Failure('INVALID_ARGUMENTS', `There is no remote server "${key}". ${next}`);
  }
  const around = { env, workspaceFolder: roots[0] && resolve(roots[0]), userHome: homedir() };
  return openRemote(key, withVariables(key, setting, around).setting, {
    home,
    env,
    settings,
    resolve: resolveWithSystem,
    limiter: openLimiter(home),
    readSecret: secretReader(home, env),
    results: lazy(async () => openResults(home)),
  });
}

/** If there is no browser, the address has been printed. */
function openBrowser(home: Home, url: URL): void {
  const [program = 'xdg-open', ...args] = OPENERS[process.platform] ?? [];
  const { ELECTRON_RUN_AS_NODE: _ours, ...env } = process.env;
  try {
    const path = locateProgram({ program, cwd: home.root, env });
    const child = spawn(path, [...args, url.href], { env, stdio: 'ignore', detached: true });
    child.on('error', () => {}).unref();
  } catch {
    process.stderr.write('No browser could be opened from here.\n');
  }
}
