import { unwatchFile, watchFile } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { ConfigurationTarget, env, UIKind, Uri, workspace } from 'vscode';
import type { Home } from '../../store/home.ts';
import { isPausedIn, setPaused } from '../../store/pause.ts';
import { contextKey } from '../context-key.ts';
import { type Disposable, type Observable, observable } from '../observable.ts';
import { serial } from '../serial.ts';
import { SECTION } from './catalog.ts';
import type { ConfigWriter } from './config-writer.ts';
import { PROXY_SETTINGS, withEditorProxy } from './editor-proxy.ts';
import type { Published } from './publish.ts';
import { userValues, type Values } from './user-values.ts';

export interface EditorSettings extends Disposable {
  /** Undefined until the first publication. */
  published: Observable<Published | undefined>;
  /** Brings config.json up to date. Wait for this before starting a server. */
  publish(): Promise<Published>;
  /** Every user setting as the user typed it, valid or not. */
  values(): Values;
  /** One user setting as the user typed it, valid or not. */
  typed(key: string): unknown;
  /** Edits one user setting, such as `network.allow`. `edit` gets the value as the user typed it. */
  update(key: string, edit: (value: unknown) => unknown): Promise<void>;
  /** Adds to a list, such as `network.allow`, unless it is there. */
  append(key: string, item: string): Promise<void>;
  /** Refuses every call of every client, or stops doing so. */
  pause(paused: boolean): Promise<unknown>;
}

const WATCH_INTERVAL_MS = 1000;

/**
 * Publishes the user's settings whenever they change. A change of config.json is never a reason to
 * write it, so two windows cannot set each other off.
 */
export function followEditorSettings(home: Home, globalStorage: Uri): EditorSettings {
  const file = settingsFileBeside(globalStorage).fsPath;
  const showPaused = contextKey('paused');
  const published = observable<Published | undefined>(undefined);
  const inTurn = serial();
  const isDesktopRemote = env.remoteName !== undefined && env.uiKind === UIKind.Desktop;
  /** What the file said at the last look, which goes before what this window has. */
  let saved = new Map<string, unknown>();
  const read = (id: string) => (saved.has(id) ? structuredClone(saved.get(id)) : userValue(id));
  const values = () => ({ ...userValues(read), ...(isPausedIn(home) && { paused: true }) });

  const readText = () => readFile(file, 'utf8').catch(() => '');
  let publishedText = '';
  let write: ConfigWriter | undefined;

  async function look(): Promise<string> {
    const { savedIn } = await import('./saved-values.ts');
    const text = await readText();
    if (!isDesktopRemote) saved = savedIn(text);
    return text;
  }

  const publishLatest = () =>
    inTurn(async () => {
      // The validator is a third of the extension, and activation need not wait for it.
      const { publish } = await import('./publish.ts');
      write ??= (await import('./config-writer.ts')).configWriter(home);
      publishedText = await look();
      const latest = withEditorProxy(values(), userValue);
      const outcome = await publish(home, latest, publishedText, write);
      showPaused(outcome.paused);
      published.set(outcome);
      return outcome;
    });

  const subscription = workspace.onDidChangeConfiguration((event) => {
    if ([SECTION, ...PROXY_SETTINGS].some((id) => event.affectsConfiguration(id)))
      void publishLatest();
  });

  /** The editor can miss a write, and says nothing of broken syntax that changes no value. */
  async function publishIfFileChanged(): Promise<void> {
    const [{ damageIn }, { savedIn }] = await Promise.all([
      import('./damage.ts'),
      import('./saved-values.ts'),
    ]);
    const ours = (text: string) => [damageIn(text), savedIn(text)];
    if (!isDeepStrictEqual(ours(await readText()), ours(publishedText))) await publishLatest();
  }

  const watched = new Map([
    [file, () => void publishIfFileChanged()],
    [home.paused, () => void publishLatest()],
  ]);
  for (const [path, listener] of watched)
    watchFile(path, { interval: WATCH_INTERVAL_MS, persistent: false }, listener);

  async function update(key: string, edit: (value: unknown) => unknown): Promise<void> {
    const id = `${SECTION}.${key}`;
    await inTurn(async () => {
      await look();
      await workspace.getConfiguration().update(id, edit(read(id)), ConfigurationTarget.Global);
    });
    await publishLatest();
  }

  return {
    published,
    publish: publishLatest,
    values,
    typed: (key) => read(`${SECTION}.${key}`),
    update,
    append: (key, item) =>
      update(key, (typed) => {
        // A lone value, typed with no brackets, is kept.
        const items = [typed ?? []].flat();
        return items.includes(item) ? items : [...items, item];
      }),
    pause(paused) {
      setPaused(home, paused);
      return publishLatest();
    },
    dispose() {
      subscription.dispose();
      for (const [path, listener] of watched) unwatchFile(path, listener);
    },
  };
}

/** No API names the user's settings.json. In a remote window it is on the other machine. */
export function settingsFileBeside(globalStorage: Uri): Uri {
  return Uri.joinPath(globalStorage, '..', '..', 'settings.json');
}

/** Never a workspace's value. The copy is plain JSON, which the editor's own objects are not. */
function userValue(id: string): unknown {
  const value = workspace.getConfiguration().inspect(id)?.globalValue;
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value));
}
