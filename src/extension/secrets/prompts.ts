import { type InputBoxOptions, window } from 'vscode';
import { SECRET_NAME, SECRET_NAME_RULE } from '../../config/secrets.ts';
import { messageOf } from '../../contract/failure.ts';
import { inert, oneLine } from '../../contract/text.ts';
import { parseOrigin } from '../../policy/binding.ts';
import { problemsIn, type SecretSetting } from '../../policy/secrets.ts';

/* Each prompt gives undefined if the user backs out. */

const BOX = { title: 'Set Secret', ignoreFocusOut: true };

const ATTACHMENTS = [
  { label: 'Bearer token', description: 'Authorization: Bearer …' },
  { label: 'Header', description: 'X-API-Key: …', key: 'header', ask: 'The name of the header.' },
  { label: 'Basic password', description: 'with a user name', key: 'user', ask: 'The user name.' },
  {
    label: 'Query parameter',
    description: '?api_key=…',
    key: 'query',
    ask: 'The name of the parameter.',
  },
] as const;

const ask = (options: InputBoxOptions) => window.showInputBox({ ...BOX, ...options });

export const itemFor = (name: string) => ({ label: inert(oneLine(name)), name });

/** One of `settable`, or a name that is not `taken`. */
export async function askName(settable: string[], taken: string[]): Promise<string | undefined> {
  const fresh = { label: '$(add) New secret…', name: undefined };
  const choice =
    settable.length > 0
      ? await window.showQuickPick([...settable.map(itemFor), fresh], {
          ...BOX,
          placeHolder: 'The secret to set',
        })
      : fresh;
  if (choice !== fresh) return choice?.name;
  return ask({
    prompt: 'A name, by which agents will ask for it.',
    placeHolder: 'github',
    validateInput(name) {
      if (!SECRET_NAME.test(name)) return `Use ${SECRET_NAME_RULE}.`;
      const twin = taken.find((other) => other.toLowerCase() === name.toLowerCase());
      return twin && `There is a secret named ${twin} already.`;
    },
  });
}

export async function askOrigins(): Promise<string[] | undefined> {
  const split = (text: string) => text.split(/[\s,]+/).filter(Boolean);
  const typed = await ask({
    prompt:
      'The origins that it may be sent to, with commas between. A bare host means HTTPS. ' +
      'Leave it empty for a database or a command.',
    placeHolder: 'api.github.com, http://localhost:3000',
    validateInput: (text) =>
      Promise.all(split(text).map(parseOrigin)).then(
        () => undefined,
        (error: unknown) => inert(`Not an origin: ${messageOf(error)}.`),
      ),
  });
  return typed === undefined ? undefined : split(typed);
}

/** Where a new secret may go, and how it is attached. */
export async function askSetting(): Promise<SecretSetting | undefined> {
  const origins = await askOrigins();
  if (!origins) return undefined;
  if (origins.length === 0) return { origins };

  const how = await window.showQuickPick(ATTACHMENTS, { ...BOX, placeHolder: 'How it is sent' });
  if (!how || !('key' in how)) return how && { origins };
  const detail = await askDetail(how.key, how.ask);
  return detail === undefined ? undefined : { origins, [how.key]: detail };
}

/** One member of a secret's setting. */
export async function askDetail(key: 'header' | 'user' | 'query', prompt: string) {
  const typed = await ask({
    prompt,
    validateInput(text) {
      const [problem] = problemsIn({ [key]: text.trim() });
      return problem && `It ${problem.message}`;
    },
  });
  return typed?.trim();
}

export async function askValue(name: string): Promise<string | undefined> {
  return ask({
    prompt: inert(`The value of ${name}. It is not written to settings, and no agent sees it.`),
    password: true,
    validateInput: (value) => (value.trim() ? undefined : 'Give a value.'),
  });
}

export async function confirmDeletion(name: string): Promise<boolean> {
  const question = `Delete the secret ${oneLine(name)}?`;
  const detail = 'Its stored value and its entry in the settings are removed, for every client.';
  return Boolean(await window.showWarningMessage(question, { modal: true, detail }, 'Delete'));
}
