import { setTimeout as sleep } from 'node:timers/promises';
import type { Editor, Settings } from '../../test/editor/harness/editor.ts';
import type { EditorWindow, ViewName } from '../../test/editor/harness/window.ts';
import { SERVER } from '../ours.ts';
import { openSession, type Session } from '../session.ts';

/** Rows that share one editor. */
export interface Scene {
  settings: Settings;
  /** Fills the home before any window opens. */
  prepare?(editor: Editor): unknown;
  /** Each round has a new window, and takes every row once, in order. */
  rounds: number;
  rows: SceneRow[];
}

export interface SceneRow {
  title: string;
  under?: number;
  measure(window: EditorWindow, editor: Editor): Promise<number>;
}

const PATIENCE_MS = 60_000;

export const viewNamed = (name: ViewName) => `.pane:has(> .pane-header[aria-label^="${name}"])`;

/** From `act` to the first frame in which an element of the workbench holds `text`. */
export async function timeToShow(
  { page }: EditorWindow,
  [selector, text]: [string, string],
  act: () => Promise<unknown>,
): Promise<number> {
  const content = `document.querySelector(${JSON.stringify(selector)})?.textContent`;
  const isShown = `${content}?.includes(${JSON.stringify(text)})`;
  if (await page.evaluate(isShown)) throw new Error(`"${text}" is on screen before it is timed.`);
  const shown = page.waitForFunction(`${isShown} && Date.now()`, null, { timeout: PATIENCE_MS });
  const started = Date.now();
  const [at] = await Promise.all([shown, act()]);
  return Number(await at.jsonValue()) - started;
}

/** From a command until the page that it opens holds `selector`. */
export async function timeToOpen(window: EditorWindow, command: string, selector: string) {
  await window.execute('workbench.action.closeAllEditors');
  const started = performance.now();
  await window.execute(command);
  // The library's own wait looks only twice a second.
  while ((await window.webview().locator(selector).count()) === 0) {
    if (performance.now() - started > PATIENCE_MS)
      throw new Error(`${command} shows no ${selector}.`);
    await sleep(15);
  }
  return performance.now() - started;
}

/** Runs `use` with a client outside the editor, on the editor's home. */
export async function asAgent<T>(editor: Editor, use: (agent: Session) => Promise<T>): Promise<T> {
  const env = { HOME: editor.scratch, PATH: process.env.PATH ?? '' };
  const agent = await openSession({ args: [SERVER, '--home', editor.home.root], env });
  return use(agent).finally(agent.close);
}
