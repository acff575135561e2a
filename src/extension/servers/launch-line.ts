import type { ServerSetting } from '../../config/servers.ts';
import { MASK } from '../../policy/redact.ts';
import { holdsKey, partsOfArgument } from './import/keys.ts';

const quoted = (word: string) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word));

/** What an imported server runs or reaches. Its keys have been moved out, so all of it is shown. */
export function exactLine({ command = '', args = [], env = {}, url }: ServerSetting): string {
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)}`);
  return url ?? [...variables, ...[command, ...args].map(quoted)].join(' ');
}

/** The same for a server in the settings, where the user may have written a key. */
export function maskedLine({ command = '', args = [], url }: ServerSetting): string {
  if (url !== undefined) return URL.canParse(url) ? new URL(url).origin : 'an invalid URL';
  const words = [command, ...args].map((word, index, all) => {
    const { label, lead, value } = partsOfArgument(word, all[index - 1]);
    return holdsKey(value, label) ? lead + MASK : quoted(word);
  });
  return words.join(' ');
}
