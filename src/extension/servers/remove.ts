import { window } from 'vscode';
import { formatCount, oneLine } from '../../contract/text.ts';
import { prefixed } from '../../policy/server-names.ts';
import { recordIn } from '../../schema/json-value.ts';
import { storedNames } from '../../store/secrets/records.ts';
import { removeServerLog } from '../../store/servers/logs.ts';
import { offersIn } from '../../store/servers/offers.ts';
import { pinsIn } from '../../store/servers/pins.ts';
import { hasSignIn } from '../../store/servers/sign-in-slot.ts';
import { editMap, without } from '../settings/edit-map.ts';
import { setEnabled } from './actions.ts';
import { type Given, keyOf, type Parts, serversOf, typedKeys } from './parts.ts';
import { forgetSignIn } from './sign-in.ts';

export async function remove(parts: Parts, given: Given): Promise<void> {
  const { home, settings } = parts;
  const key = await keyOf(given, typedKeys(parts), 'remove');
  if (key === undefined) return;

  const secrets = secretsOnlyOf(settings.values(), key);
  const withSecrets = `Remove, and Delete ${formatCount(secrets.length, 'Secret')}`;
  const detail =
    'Every client loses its tools. Its log, its sign-in and what you accepted of it are deleted.' +
    (secrets.length > 0 ? `\n\nNo other setting names ${secrets.join(', ')}.` : '');
  const buttons = secrets.length > 0 ? ['Remove', withSecrets] : ['Remove'];
  const choice = await window.showWarningMessage(
    `Remove the server ${oneLine(key)}?`,
    { modal: true, detail },
    ...buttons,
  );
  if (!choice) return;

  // Disabled first, so that no tool is on for the moment between its switch going and its server.
  const names = toolNames(parts, key);
  for (const map of ['tools', 'rateLimits']) {
    if (!names.some((name) => Object.hasOwn(recordIn(settings.typed(map)), name))) continue;
    await setEnabled(parts, key, false);
    await editMap(parts, map, without(...names));
  }
  await editMap(parts, 'servers', without(key));
  offersIn(home).remove(key);
  pinsIn(home).forget(key);
  removeServerLog(home, key);
  if (hasSignIn(home, key)) await forgetSignIn(parts, key);

  if (choice !== withSecrets) return;
  for (const name of secrets)
    if (storedNames(home).includes(name)) await parts.secrets.delete(name);
  await editMap(parts, 'secrets', without(...secrets));
}

/** With no prefix, a name may as well be that of another tool. */
function toolNames(parts: Parts, key: string): string[] {
  const setting = serversOf(parts)[key];
  if (!setting || setting.prefix === '') return [];
  const tools = offersIn(parts.home).get(key, setting)?.tools ?? [];
  return tools.map(({ name }) => prefixed(key, setting, name));
}

/** Those with origins are left out: agents use them by name. */
function secretsOnlyOf({ servers, secrets, ...others }: Record<string, unknown>, key: string) {
  const { [key]: setting, ...rest } = recordIn(servers);
  const namedIn = (value: unknown, name: string) =>
    [`"${name}"`, `{{${name}}}`].some((spelling) => JSON.stringify(value).includes(spelling));
  return Object.entries(recordIn(secrets)).flatMap(([name, entry]) => {
    const isBound = [recordIn(entry).origins ?? []].flat().length > 0;
    return !isBound && namedIn(setting ?? {}, name) && !namedIn([rest, others], name) ? name : [];
  });
}
