import { wordsOf } from '../config/server-variables.ts';
import { fillSlots, type ServerSetting } from '../config/servers.ts';
import { Failure, messageOf } from '../contract/failure.ts';
import { type Environment, minimalEnvironment } from '../store/process/environment.ts';
import {
  isFolder,
  locateProgram,
  resolveFolder,
  type Whereabouts,
} from '../store/process/locate.ts';
import type { Launch } from '../store/process/tree.ts';
import { nestingMark } from '../store/servers/nesting.ts';
import type { Premises } from './host.ts';

const cwdOf = ({ cwd }: ServerSetting, roots: readonly string[]) =>
  resolveFolder(roots[0] ?? process.cwd(), cwd);

/** What to run for a local server. A program that is missing is refused before a keychain is asked. */
export async function launchOf(
  key: string,
  setting: ServerSetting,
  { home, roots, services }: Premises,
  secret: (name: string) => Promise<string>,
): Promise<Launch> {
  const cwd = cwdOf(setting, roots);
  const environment = (secrets?: Environment) =>
    minimalEnvironment(services.env, {
      inherit: setting.inheritEnv,
      added: { ...setting.env, ...secrets, ...nestingMark(home, services.env) },
    });
  const { command = '', args = [] } = setting;
  const [program, ...leading] = locate(key, { program: command.trim(), cwd, env: environment() });

  const secrets: Environment = {};
  for (const [variable, name] of Object.entries(setting.secrets ?? {})) {
    secrets[variable] = await secret(name);
  }
  const filled = await Promise.all(args.map((arg) => fillSlots(arg, secret)));
  return { program, args: [...leading, ...filled], cwd, env: environment(secrets) };
}

/** `command` is a path, which may have spaces, or else a whole command line. */
function locate(key: string, where: Whereabouts, leading?: string[]): [string, ...string[]] {
  try {
    return [locateProgram(where), ...(leading ?? [])];
  } catch (error) {
    if (leading || !/[\s"]/.test(where.program)) {
      const next = `The user can correct command, cwd or env.PATH in servers.${key}.`;
      const name = where.program.replace(/=.*/s, '=…');
      throw new Failure('CONFIG', `"${name}" ${messageOf(error)}. ${next}`);
    }
  }
  const [program, ...rest] = wordsOf(where.program) ?? [];
  if (program) return locate(key, { ...where, program }, rest);
  const next = 'Put the program in command and its arguments in args, or run a script.';
  throw new Failure('CONFIG', `servers.${key}.command needs a shell, and none is used. ${next}`);
}

/**
 * The folders that a server is told to work in. Servers put their roots in place of the folders in
 * their arguments, so one that the user has given a folder gets none.
 */
export function rootsFor(setting: ServerSetting, roots: readonly string[]): string[] {
  const { command = '', args = [] } = setting;
  const cwd = cwdOf(setting, roots);
  const values = [...(wordsOf(command) ?? []).slice(1), ...args].map((word) =>
    word.replace(/^-[^=]*=/, ''),
  );
  const hasFolder = values.some((value) => value && isFolder(resolveFolder(cwd, value)));
  return hasFolder ? [] : roots.map((root) => resolveFolder('.', root));
}
