import { type SecretSetting } from '../../policy/secrets.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { askDetail, askOrigins } from '../secrets/prompts.ts';
import { editMap } from '../settings/edit-map.ts';
import type { Parts } from './parts.ts';

/** A document may name any origin, so a secret is bound only when the user has seen which. */
export function offerSecret(parts: Parts, name: string, proposed: SecretSetting): void {
  async function declare(): Promise<void> {
    const setting = await completed(proposed);
    if (!setting) return;
    // One that the user has declared meanwhile stays as it is.
    await editMap(parts, 'secrets', (all) => ({ [name]: setting, ...all }));
    await execute('toolgate.setSecret', name);
  }

  const where = proposed.origins[0] ? `, which would go only to ${proposed.origins[0]}` : '';
  notify('Warning', `The imported tools need the secret "${name}"${where}.`, {
    'Set Secret': declare,
  });
}

/** Asks for what the document did not say. Undefined if the user backs out. */
async function completed(proposed: SecretSetting): Promise<SecretSetting | undefined> {
  const origins = proposed.origins.length > 0 ? proposed.origins : await askOrigins();
  if (!origins?.length) return undefined;
  if (proposed.user !== '') return { ...proposed, origins };
  const user = await askDetail('user', 'The user name. The secret is its password.');
  return user === undefined ? undefined : { ...proposed, origins, user };
}
