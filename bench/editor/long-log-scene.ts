import { setTimeout as sleep } from 'node:timers/promises';
import type { Editor } from '../../test/editor/harness/editor.ts';
import type { EditorWindow } from '../../test/editor/harness/window.ts';
import { median } from '../measure.ts';
import { MARKER } from '../records.ts';
import type { Stage } from '../stage.ts';
import { fillAudit, RARE } from './audit-log.ts';
import { asAgent, type Scene, timeToOpen, timeToShow, viewNamed } from './scene.ts';

const TIMED_CALLS = 10;
const AUDIT_LOG = viewNamed('Audit Log');
const FIGURES = 'main:has([aria-label="Calls"])';

/** The editor's targets, with a million records in the audit. */
export function longLogScene({ origin }: Stage): Scene {
  let serial = 0;

  function callToSidebar(window: EditorWindow, editor: Editor): Promise<number[]> {
    return asAgent(editor, async ({ call }) => {
      await window.execute('toolgate.audit.focus');
      const times: number[] = [];
      while (times.length < TIMED_CALLS) {
        // Uneven, so that the calls fall on every phase of the view's polling.
        await sleep(500 + 9 * times.length);
        const path = `/json/1000/call-${serial++}/`;
        const get = () => call({ name: 'http_request', arguments: { url: origin + path } }, MARKER);
        times.push(await timeToShow(window, [AUDIT_LOG, path], get));
      }
      return times;
    });
  }

  return {
    settings: { 'toolgate.network.allow': [origin] },
    prepare: ({ home }) => fillAudit(home),
    rounds: 3,
    rows: [
      {
        title: 'a million records, sidebar open',
        under: 200,
        measure: (window) =>
          timeToShow(window, [AUDIT_LOG, 'http_request'], () =>
            window.execute('workbench.view.extension.toolgate'),
          ),
      },
      {
        title: 'a million records, search for a rare word',
        measure: (window) => search(window, RARE.word, `${RARE.calls} of `),
      },
      {
        title: 'a million records, search for a common word',
        measure: (window) => search(window, 'orders', '499,960 of '),
      },
      {
        title: 'a million records, dashboard, first figures',
        measure: (window) => timeToOpen(window, 'toolgate.openDashboard', FIGURES),
      },
      {
        title: 'a million records, dashboard, all read',
        measure: dashboardRead,
      },
      {
        title: 'a million records, a call to its row, p50',
        under: 300,
        measure: async (window, editor) => median(await callToSidebar(window, editor)),
      },
      { title: 'activation, as reported', under: 50, measure: reportedActivation },
      { title: 'activation, our own code', under: 50, measure: ownActivation },
    ],
  };
}

async function search(window: EditorWindow, word: string, outcome: string): Promise<number> {
  await window.runCommand('Search Audit Log');
  await window.quickInput.getByText('every word').waitFor();
  await window.quickInput.locator('input[type=text]').fill(word);
  const ms = await timeToShow(window, [AUDIT_LOG, outcome], () =>
    window.page.keyboard.press('Enter'),
  );
  await window.execute('toolgate.clearAuditFilter');
  return ms;
}

/** A change of range reads the log anew. */
async function dashboardRead(window: EditorWindow): Promise<number> {
  await timeToOpen(window, 'toolgate.openDashboard', FIGURES);
  const reading = window.webview().getByText('Reading the log');
  const started = performance.now();
  await window.webview().getByLabel('Range').selectOption('Last 24 hours');
  await reading.waitFor();
  while (await reading.isVisible()) await sleep(50);
  const ms = performance.now() - started;
  await window.execute('workbench.action.closeAllEditors');
  return ms;
}

/** The editor's clock for it also runs while the extensions ahead of ours in the queue load. */
async function reportedActivation({ execute, page }: EditorWindow): Promise<number> {
  await execute('workbench.action.showRuntimeExtensions');
  const entry = page.locator('.runtime-extensions-editor .extension', { hasText: 'MCP Toolgate' });
  return Number(/(\d+)ms/.exec(await entry.locator('.activation-time').innerText())?.[1]);
}

/** Loading and `activate`, between the marks that the editor sets around each. */
function ownActivation({ evaluate }: EditorWindow): Promise<number> {
  return evaluate((api) => {
    const id = api.extensions.all.find(({ id }) => id.endsWith('.mcp-toolgate'))?.id;
    const { MonacoPerformanceMarks } = globalThis as unknown as EditorGlobals;
    const marks = new Map(
      MonacoPerformanceMarks.getMarks().map(({ name, startTime }) => [name, startTime]),
    );
    return ['LoadExtensionCode', 'ActivateExtension']
      .map(
        (step) =>
          Number(marks.get(`code/extHost/did${step}/${id}`)) -
          Number(marks.get(`code/extHost/will${step}/${id}`)),
      )
      .reduce((sum, ms) => sum + ms);
  });
}

interface EditorGlobals {
  MonacoPerformanceMarks: { getMarks(): { name: string; startTime: number }[] };
}
