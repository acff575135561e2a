import { profileOf } from '../../policy/profiles.ts';
import type { Home } from '../../store/home.ts';
import { createToken, listTokens, revokeToken } from '../../store/tokens.ts';
import { configIn } from './inspect.ts';
import type { Launch } from './launch.ts';
import { print, printTable } from './terminal.ts';

/** Only the value goes to stdout, so that a script can take it. */
export async function create({ home, profile }: Launch, name: string): Promise<void> {
  // Refuses a profile that the settings do not have.
  if (profile !== undefined) profileOf(await configIn(home), { profile });
  await print(createToken(home, name, profile));
  process.stderr.write('Send it as "Authorization: Bearer TOKEN". It cannot be shown again.\n');
}

export async function list(home: Home): Promise<void> {
  const rows = listTokens(home).map(({ name, profile = '-', created }) => [name, profile, created]);
  if (rows.length > 0) await printTable([['NAME', 'PROFILE', 'CREATED'], ...rows]);
  else await print('No tokens. Make one with: toolgate token create NAME');
}

export async function revoke(home: Home, name: string): Promise<void> {
  revokeToken(home, name);
  await print(`Revoked ${name}.`);
}
