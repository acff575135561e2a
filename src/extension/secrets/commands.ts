import { ProgressLocation, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { Home } from '../../store/home.ts';
import { storedNames } from '../../store/secrets/records.ts';
import { notify } from '../notify.ts';
import { editMap, without } from '../settings/edit-map.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { askName, askSetting, askValue, confirmDeletion, itemFor } from './prompts.ts';
import type { StoredValues } from './stored-values.ts';

interface Parts {
  home: Home;
  secrets: StoredValues;
  settings: EditorSettings;
}

export function secretCommands(parts: Parts) {
  const { home, secrets, settings } = parts;
  /** As typed, so that these commands can mend settings that are invalid. */
  const declared = () => recordIn(settings.typed('secrets'));

  const waiting = (work: Promise<string>) =>
    window.withProgress(
      { location: ProgressLocation.Window, title: 'Waiting for the keychain' },
      () => work,
    );

  async function store(name: string, value: string, place?: 'file'): Promise<void> {
    try {
      notify('Information', await waiting(secrets.set(name, value, place)));
    } catch (error) {
      const retry = {
        'Try Again': () => store(name, value),
        'Use a File': () => store(name, value, 'file'),
      };
      notify('Error', messageOf(error), place ? {} : retry);
    }
  }

  async function pickAny(): Promise<string | undefined> {
    const items = [...new Set([...Object.keys(declared()), ...storedNames(home)])].map(itemFor);
    if (items.length > 0)
      return (await window.showQuickPick(items, { placeHolder: 'The secret to delete' }))?.name;
    notify('Information', 'There are no secrets.');
    return undefined;
  }

  // Each may be given a name. Set Secret takes the empty one to mean a new secret.
  return {
    async 'toolgate.setSecret'(given: unknown) {
      const entries = declared();
      const names = Object.keys(entries);
      const settable = names.filter((name) => {
        const { env, command } = recordIn(entries[name]);
        return !env && !command;
      });
      const name =
        settable.find((known) => known === given) ??
        (await askName(given === '' ? [] : settable, names));
      if (!name) return;
      const isNew = !names.includes(name);
      const setting = isNew ? await askSetting() : undefined;
      if (isNew && !setting) return;
      const value = await askValue(name);
      if (value === undefined) return;

      if (setting) await editMap(parts, 'secrets', (all) => ({ ...all, [name]: setting }));
      await store(name, value);
    },

    async 'toolgate.deleteSecret'(given: unknown) {
      const name = typeof given === 'string' ? given : await pickAny();
      if (name === undefined || !(await confirmDeletion(name))) return;

      const outcome = storedNames(home).includes(name)
        ? await waiting(secrets.delete(name))
        : `Deleted "${name}".`;
      if (Object.hasOwn(declared(), name)) await editMap(parts, 'secrets', without(name));
      notify('Information', outcome);
    },
  };
}
