import { ProgressLocation, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Home } from '../../store/home.ts';
import { storedNames } from '../../store/secrets/records.ts';
import { notify } from '../notify.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import { askName, askSetting, askValue, itemFor } from './prompts.ts';
import type { StoredValues } from './stored-values.ts';

const entriesIn = (setting: unknown) => (isRecord(setting) ? setting : {});

export function secretCommands(home: Home, settings: EditorSettings, values: StoredValues) {
  /** As typed, so that these commands can mend settings that are invalid. */
  const declared = () => entriesIn(settings.typed('secrets'));

  const waiting = (work: Promise<string>) =>
    window.withProgress(
      { location: ProgressLocation.Window, title: 'Waiting for the keychain' },
      () => work,
    );

  async function store(name: string, value: string, place?: 'file'): Promise<void> {
    try {
      notify('Information', await waiting(values.set(name, value, place)));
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
        const { env, command } = entriesIn(entries[name]);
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

      if (setting)
        await settings.update('secrets', (all) => ({ ...entriesIn(all), [name]: setting }));
      await store(name, value);
    },

    async 'toolgate.deleteSecret'(given: unknown) {
      const name = typeof given === 'string' ? given : await pickAny();
      if (name === undefined) return;
      const [stored, names] = [storedNames(home), Object.keys(declared())];
      const { label } = itemFor(name);
      const detail =
        'Its stored value and its entry in the settings are removed, for every client.';
      if (
        !(await window.showWarningMessage(
          `Delete the secret ${label}?`,
          { modal: true, detail },
          'Delete',
        ))
      )
        return;

      const outcome = stored.includes(name)
        ? await waiting(values.delete(name))
        : `Deleted "${name}".`;
      if (names.includes(name)) {
        await settings.update('secrets', (all) => {
          const { [name]: _deleted, ...others } = entriesIn(all);
          return Object.keys(others).length > 0 ? others : undefined;
        });
      }
      notify('Information', outcome);
    },
  };
}
