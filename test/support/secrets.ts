import { execFile } from 'node:child_process';
import { storeSecret } from '../../src/store/secrets/manage.ts';
import { SERVER, scratchEnv } from './client.ts';

/** Has a character that each of JSON, URLs, HTML and base64 spells in its own way. */
export const VALUE = 'Zq7vK2mX9wLp/4+n="<&>\'~?Rt5yHc8d';

/** Parts of VALUE that no escaping changes. */
export const TRACES = /Zq7vK2|mX9wLp|Rt5yHc8d/;

/** Always in the home's file, never in the keychain of whoever runs the tests. */
export function storeInFile(home, name, value) {
  return storeSecret({ home, name, env: {} }, value, true);
}

/** Runs `toolgate secret`, with `input` on its stdin. */
export function secretCli(
  home,
  args,
  { input = '', env = {}, script = SERVER } = {},
): Promise<any> {
  return new Promise((done) => {
    const child = execFile(
      process.execPath,
      [script, 'secret', ...args, '--home', home.root],
      { env: scratchEnv(home, env) },
      (error, stdout, stderr) => done({ code: Number(error?.code ?? 0), stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}
