import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import type * as vscode from 'vscode';
import { until } from './until.ts';

export type EditorWindow = Awaited<ReturnType<typeof openWindow>>;
export type ViewName = 'Approvals' | 'Tools' | 'Servers' | 'Clients' | 'Cache' | 'Audit Log';

/** For `expect.poll` and `vi.waitUntil`: an editor on a busy machine is slow. */
export const SOON = { timeout: 20_000 };

/** One browser tab, driven as a user would drive it. */
export async function openWindow(
  page: Page,
  url: string,
  folder: string,
  query = `folder=${folder}`,
) {
  const socketPath = `${folder}.sock`;
  page.setDefaultTimeout(SOON.timeout);
  await page.goto(`${url}?${query}`);
  await until(
    async () => {
      // code-server can miss a workspace file's folders the first time that it opens one.
      const isBare = await page.getByText('You have not yet added a folder').isVisible();
      if (isBare) await sleep(2000);
      if (isBare && !existsSync(socketPath)) await page.reload();
      return existsSync(socketPath);
    },
    { timeout: 90_000 },
  );

  const quickInput = page.locator('.quick-input-widget');
  const view = (name: ViewName) =>
    page.locator('.pane', { has: page.locator(`.pane-header h3.title:text-is("${name}")`) });
  const row = (name: ViewName, text: string | RegExp) =>
    view(name).getByRole('treeitem', { name: text }).first();

  /** Runs a function in the extension host. It is sent as text, so it can close over nothing. */
  async function evaluate<Result, Argument = undefined>(
    run: (api: typeof vscode, argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>> {
    const socket = connect(socketPath).end(JSON.stringify({ source: String(run), argument }));
    const reply = (await json(socket)) as { value: Awaited<Result>; error?: string };
    if (reply.error) throw new Error(reply.error);
    return reply.value;
  }

  const execute = (id: string) =>
    evaluate(async (api, command) => {
      await api.commands.executeCommand(command);
    }, id);

  return {
    page,
    folder,
    quickInput,
    view,
    row,
    evaluate,
    /** Runs any command by its id, with no user interface. */
    execute,

    /** Runs one of the extension's commands from the palette. */
    async runCommand(title: string) {
      const name = `MCP Toolgate: ${title}`;
      const quickly = { timeout: 4000 };
      // A tab that is still opening takes the focus, which closes the palette.
      await until(async () => {
        await execute('workbench.action.showCommands');
        await quickInput.locator('input[type=text]').fill(`>${name}`, quickly);
        await quickInput.getByRole('option', { name }).first().click(quickly);
        return true;
      }, SOON);
    },

    /** Types into the quick input that shows `hint` in its placeholder or prompt, and accepts. */
    async answer(hint: string, text: string) {
      await quickInput.getByPlaceholder(hint).or(quickInput.getByText(hint)).first().waitFor();
      await quickInput.locator('input[type=text]').fill(text);
      await page.keyboard.press('Enter');
    },

    /** Edits the user's settings.json in a tab and saves it. `undefined` removes a key. */
    async editSettings(changes: Record<string, unknown>) {
      await execute('workbench.action.openSettingsJson');
      const before = await evaluate((api) => api.window.activeTextEditor?.document.getText());
      const after = JSON.stringify({ ...JSON.parse(before ?? ''), ...changes }, null, 2);
      await evaluate(async (api, text) => {
        const tab = api.window.activeTextEditor;
        await tab?.edit((edit) =>
          edit.replace(new api.Range(0, 0, tab.document.lineCount, 0), text),
        );
      }, after);
      // `document.save()` does nothing for this file.
      await execute('workbench.action.files.save');
      await until(() => evaluate((api) => !api.window.activeTextEditor?.document.isDirty), SOON);
      await execute('workbench.action.closeActiveEditor');
    },

    async openSidebar() {
      await page.locator('.activitybar').getByRole('tab', { name: 'MCP Toolgate' }).click();
      await row('Tools', /^Server/).waitFor();
      // Wide enough for a screenshot to show whole rows.
      const box = await page.locator('.part.sidebar').boundingBox();
      await page.mouse.move((box?.x ?? 0) + (box?.width ?? 0), 250);
      await page.mouse.down();
      await page.mouse.move(560, 250);
      await page.mouse.up();
      await page.mouse.move(900, 20);
    },

    /** The rows that a view shows, from the top, as a screen reader would read them. */
    rows: (name: ViewName) =>
      view(name)
        .getByRole('treeitem')
        .evaluateAll((items) =>
          items
            .sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index))
            .map((item) => String(item.getAttribute('aria-label'))),
        ),

    /** Waits for the sidebar to show a running server, and gives its process id. */
    async serverPid() {
      const label = await row('Tools', /^Server running.*pid/).getAttribute('aria-label');
      return Number(/pid (\d+)/.exec(label ?? '')?.[1]);
    },

    /** The content of the webview in the active tab. */
    webview: () => page.frameLocator('iframe.webview.ready:visible').frameLocator('#active-frame'),
    notification: (text: string | RegExp) => page.locator('.notification-toast', { hasText: text }),
    statusBar: page.locator('.statusbar-item[aria-label^="MCP Toolgate"]'),
    activeText: () => evaluate((api) => api.window.activeTextEditor?.document.getText()),
    clipboard: () => evaluate((api) => api.env.clipboard.readText()),
    screenshot: (name: string) =>
      page.screenshot({ path: `.cache/screenshots/${name}.png`, animations: 'disabled' }),
  };
}
