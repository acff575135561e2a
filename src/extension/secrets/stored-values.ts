import { execFile } from 'node:child_process';
import type { Home } from '../../store/home.ts';

/** Each gives a sentence for the user, or rejects with one. */
export interface StoredValues {
  set(name: string, value: string, place?: 'file'): Promise<string>;
  delete(name: string): Promise<string>;
}

/** Goes through `toolgate secret`, which keeps the keychain's native code out of the editor. */
export function storedValues(home: Home, script: string): StoredValues {
  function run(args: string[], input = ''): Promise<string> {
    return new Promise((resolve, reject) => {
      const child = execFile(
        process.execPath,
        [script, '--home', home.root, 'secret', ...args],
        { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, windowsHide: true },
        (error, stdout, stderr) => {
          if (error) reject(new Error(stderr.replace(/^[A-Z_]+: /, '').trim() || error.message));
          else resolve(stdout.trim());
        },
      );
      child.stdin?.on('error', () => {}).end(input);
    });
  }
  return {
    set: (name, value, place) => run(['set', name, ...(place ? ['--file'] : [])], value),
    delete: (name) => run(['delete', name]),
  };
}
