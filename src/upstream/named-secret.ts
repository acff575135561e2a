import { Failure } from '../contract/failure.ts';
import type { Secret } from '../policy/secrets.ts';
import { suggestName } from '../schema/nearest.ts';
import type { Settings } from '../store/config-file.ts';

/** Naming a secret in a server's entry binds it to that server, whatever its `origins`. */
export function namedSecret(key: string, name: string, { secrets }: Settings): Secret {
  const found = secrets.get(name);
  if (found) return found;
  const hint = suggestName(name, [...secrets.keys()]);
  const problem = `servers.${key} needs a secret "${name}", which is not in the settings.`;
  throw new Failure('CONFIG', `${problem} ${hint}`);
}
