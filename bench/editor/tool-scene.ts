import type { Editor } from '../../test/editor/harness/editor.ts';
import type { EditorWindow } from '../../test/editor/harness/window.ts';
import { settingsFor, type ToolCase, toolCases } from '../cases.ts';
import { median } from '../measure.ts';
import type { Stage } from '../stage.ts';
import { asAgent, type Scene, timeToShow } from './scene.ts';

const RUNS = 3;
const RESULT = '.statusbar-item[id$="toolgate.result"]';

/** Every tool in the Run Tool form, from the Run button to the result's tab. */
export function toolScene(stage: Stage): Scene {
  const { network, ...rest } = settingsFor(stage);
  const settings = { ...rest, 'network.allow': network.allow, 'files.roots': [stage.workspace] };
  return {
    settings: Object.fromEntries(
      Object.entries(settings).map(([key, value]) => [`toolgate.${key}`, value]),
    ),
    rounds: 1,
    rows: toolCases(stage).map((each) => ({
      title: `tool ${each.title}`,
      measure: (window, editor) => run(window, editor, each),
    })),
  };
}

async function run(window: EditorWindow, editor: Editor, each: ToolCase): Promise<number> {
  const { call, handleFrom, expected } = each;
  // Also makes the hosted server list its tools.
  const handle = await asAgent(editor, async (agent) =>
    handleFrom ? (await agent.call(handleFrom, '')).structuredContent?.handle : undefined,
  );
  await window.execute('workbench.action.closeAllEditors');
  await window.evaluate((api, given) => api.commands.executeCommand('toolgate.runTool', given), {
    tool: call.name,
    arguments: { handle, ...call.arguments },
  });
  const button = await window
    .webview()
    .locator(`form[aria-label="${call.name}"]`)
    .getByRole('button', { name: 'Run', exact: true })
    .elementHandle();

  const times: number[] = [];
  while (times.length <= RUNS) {
    times.push(await timeToShow(window, [RESULT, ''], async () => button?.dispatchEvent('click')));
    const isRight = await window.evaluate(
      (api, text) =>
        api.window.visibleTextEditors.some(({ document }) => document.getText().includes(text)),
      expected,
    );
    if (!isRight) throw new Error(`The result of ${each.title} lacks "${expected}".`);
    await window.evaluate(({ window: { tabGroups } }) => tabGroups.close(tabGroups.all.slice(1)));
    await window.page.locator(RESULT).waitFor({ state: 'detached' });
  }
  // The first run loads the tool.
  return median(times.slice(1));
}
