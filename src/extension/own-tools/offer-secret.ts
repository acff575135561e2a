import { window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { problemsIn, type SecretSetting } from '../../policy/secrets.ts';
import { isRecord } from '../../schema/json-schema.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { askOrigins } from '../secrets/prompts.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';

/** A document may name any origin, so a secret is bound only when the user has seen which. */
export function offerSecret(settings: EditorSettings, name: string, proposed: SecretSetting): void {
  async function declare(): Promise<void> {
    const origins = proposed.origins.length > 0 ? proposed.origins : await askOrigins();
    const user = origins && proposed.user === '' ? await askUser() : proposed.user;
    if (!origins?.length || (proposed.user === '' && user === undefined)) return;
    const setting = { ...proposed, origins, ...(user !== undefined && { user }) };
    await settings.update('secrets', (all) => ({ [name]: setting, ...(isRecord(all) && all) }));
    await execute('toolgate.setSecret', name);
  }

  const where = proposed.origins[0] ? `, which would go only to ${proposed.origins[0]}` : '';
  notify('Warning', `The imported tools need the secret "${name}"${where}.`, {
    'Set Secret': () => declare().catch((error: unknown) => notify('Error', messageOf(error))),
  });
}

function askUser() {
  return window.showInputBox({
    title: 'Set Secret',
    prompt: 'The user name. The secret is its password.',
    ignoreFocusOut: true,
    validateInput(user) {
      const [problem] = problemsIn({ user });
      return problem && `It ${problem.message}`;
    },
  });
}
