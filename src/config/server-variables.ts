import { Failure } from '../contract/failure.ts';
import type { ServerSetting } from './servers.ts';

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  workspaceFolder?: string;
  userHome: string;
}

const VARIABLE = /\$\{(?:(env|input|config|command):)?([a-z_][\w.-]*?)(?::-([^}]*))?\}/gi;

/**
 * Fills in `${env:X}`, `${X}`, `${X:-default}`, `${workspaceFolder}` and `${userHome}`, as other
 * clients do. `taken` has the environment variables that were used.
 */
export function withVariables(key: string, setting: ServerSetting, around: Surroundings) {
  const taken = new Map<string, string>();

  function fill(text: string, member: string): string {
    return text.replaceAll(VARIABLE, (whole, kind = '', name: string, fallback?: string) => {
      const refuse = (why: string) =>
        new Failure('CONFIG', `servers.${key}.${member} has ${whole}, ${why}`);
      if (kind && kind !== 'env') {
        throw refuse(
          'which only VS Code can fill in. Store a key as a secret, and name it in secrets.',
        );
      }
      if (!kind && name === 'userHome') return around.userHome;
      if (!kind && name === 'workspaceFolder') {
        if (around.workspaceFolder) return around.workspaceFolder;
        throw refuse('but Toolgate was started with no --root. Write the path.');
      }
      const value = Object.hasOwn(around.env, name) ? around.env[name] : undefined;
      if (value) taken.set(name, value);
      const filled = fallback === undefined ? value : value || fallback;
      if (filled !== undefined) return filled;
      // In an argument it may be meant for a shell.
      if (!kind && member === 'args') return whole;
      throw refuse(`but ${name} is not set. Clients pass on few variables: a secret works in all.`);
    });
  }

  const filled = { ...setting, args: setting.args?.map((arg) => fill(arg, 'args')) };
  for (const member of ['command', 'cwd', 'url'] as const) {
    filled[member] &&= fill(filled[member], member);
  }
  for (const member of ['env', 'headers'] as const) {
    filled[member] &&= Object.fromEntries(
      Object.entries(filled[member]).map(([name, text]) => [name, fill(text, `${member}.${name}`)]),
    );
  }
  return { setting: filled, taken };
}

/**
 * The words of a command line, or undefined if it needs a shell. Quotes group. A backslash is
 * itself, as in a Windows path.
 */
export function wordsOf(line: string): string[] | undefined {
  const QUOTED = /"([^"]*)"|'([^']*)'/g;
  if (/["'|&;<>`]|\$\(/.test(line.replaceAll(QUOTED, ''))) return undefined;
  const words = line.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g) ?? [];
  return words.map((word) => word.replaceAll(QUOTED, '$1$2'));
}
