import type { Cli } from '../server/cli.ts';

/** Each gives a sentence for the user, or rejects with one. */
export interface StoredValues {
  set(name: string, value: string, place?: 'file'): Promise<string>;
  delete(name: string): Promise<string>;
}

/** Goes through `toolgate secret`, which keeps the keychain's native code out of the editor. */
export function storedValues(cli: Cli): StoredValues {
  async function run(args: string[], input?: string): Promise<string> {
    const { stdout, fault } = await cli(['secret', ...args], input);
    if (fault) throw new Error(fault);
    return stdout;
  }
  return {
    set: (name, value, place) => run(['set', name, ...(place ? ['--file'] : [])], value),
    delete: (name) => run(['delete', name]),
  };
}
