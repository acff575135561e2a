import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { Failure, messageOf } from '../../contract/failure.ts';
import { usable } from '../../engine/parts.ts';
import type { Source } from '../../policy/secrets.ts';
import { openConfigFile } from '../../store/config-file.ts';
import type { Home } from '../../store/home.ts';
import { deleteSecret, storeSecret } from '../../store/secrets/manage.ts';
import { MAX_VALUE_BYTES, withoutFinalNewline } from '../../store/secrets/program.ts';
import { readRecord, recordPath, storedNames } from '../../store/secrets/records.ts';
import { plain, print, printTable } from './terminal.ts';

/** Works under broken settings too, since moving a value out of them is how some are mended. */
export async function setSecret(home: Home, name: string, inFile: boolean): Promise<void> {
  // A bad name is refused before the user types a value.
  recordPath(home, name);
  const settings = await openConfigFile(home).read();
  const secret = settings.ok ? settings.value.secrets.get(name) : undefined;
  if (secret && secret.source.kind !== 'stored') {
    const setting = `secrets.${name}.${secret.source.kind}`;
    throw new Failure('CONFIG', `A stored value would not be used. Remove ${setting} first.`);
  }
  const value = process.stdin.isTTY ? await promptHidden(`Value of ${name}: `) : await readInput();
  await print(plain(await storeSecret({ home, name, env: process.env }, value, inFile)));
  if (settings.ok && !secret) {
    const entry = `"secrets": {"${name}": {"origins": ["api.example.com"]}}`;
    await print(`To let agents use it, bind it to an origin in the settings: ${entry}`);
  }
}

export async function removeSecret(home: Home, name: string): Promise<void> {
  await print(plain(await deleteSecret({ home, name, env: process.env })));
}

/** Reads no value from the keychain and runs no helper. */
export async function listSecrets(home: Home): Promise<void> {
  const { secrets } = usable(home, await openConfigFile(home).read());
  const rows = [...new Set([...secrets.keys(), ...storedNames(home)])].map((name) => {
    const secret = secrets.get(name);
    const origins = secret?.origins.map(({ text }) => text).join(', ') ?? '(not in the settings)';
    return [name, whereIs(home, name, secret?.source), origins || '(none)'];
  });
  if (rows.length > 0) await printTable([['NAME', 'VALUE', 'ORIGINS'], ...rows]);
  else await print('No secrets. Add one with: toolgate secret set NAME');
}

function whereIs(home: Home, name: string, source?: Source): string {
  if (source && source.kind !== 'stored') return source.kind;
  try {
    return readRecord(home, name)?.keptIn ?? 'not set';
  } catch (error) {
    return messageOf(error);
  }
}

/** Stops a little past the limit, which storing then reports. */
async function readInput(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += String(chunk);
    if (text.length > 2 * MAX_VALUE_BYTES) break;
  }
  // PowerShell and Notepad put a byte order mark first.
  return withoutFinalNewline(text.replace(/^\uFEFF/, ''));
}

async function promptHidden(prompt: string): Promise<string> {
  const silence = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: silence, terminal: true });
  process.stderr.write(prompt);
  try {
    for await (const line of lines) return line;
    throw new Failure('CANCELLED', 'Nothing was stored.');
  } finally {
    lines.close();
    process.stderr.write('\n');
  }
}
