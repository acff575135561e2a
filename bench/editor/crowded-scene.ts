import type { Editor } from '../../test/editor/harness/editor.ts';
import type { EditorWindow, ViewName } from '../../test/editor/harness/window.ts';
import { echoServer } from '../cases.ts';
import { asAgent, type Scene, timeToOpen, timeToShow, viewNamed } from './scene.ts';

const HOSTED_TOOLS = 500;
const RULES = 1000;

/** Ten times the usual number of hosted tools and of rules. */
export function crowdedScene(): Scene {
  const rules = Array.from({ length: RULES }, (_, index) => `api${index}.example.com`);
  const showView = (window: EditorWindow, view: ViewName, text: string) =>
    timeToShow(window, [viewNamed(view), text], () =>
      window.execute(`toolgate.${view.toLowerCase()}.focus`),
    );

  return {
    settings: {
      'toolgate.network.allow': rules,
      'toolgate.servers': { hosted: echoServer(HOSTED_TOOLS) },
    },
    rounds: 3,
    rows: [
      {
        title: '500 hosted tools, Tools view open',
        under: 200,
        async measure(window, editor) {
          await listHosted(editor);
          return showView(window, 'Tools', 'http_request');
        },
      },
      {
        title: '500 hosted tools, Servers view open and unfolded',
        async measure(window, editor) {
          await listHosted(editor);
          const opened = await showView(window, 'Servers', `${HOSTED_TOOLS} tools`);
          await window.row('Servers', 'hosted').locator('.monaco-tl-twistie').hover();
          const { mouse } = window.page;
          const unfold = () => mouse.down().then(() => mouse.up());
          return (
            opened + (await timeToShow(window, [viewNamed('Servers'), 'hosted_echo_0'], unfold))
          );
        },
      },
      {
        title: '1,000 rules, settings page open',
        measure: (window) =>
          timeToOpen(window, 'toolgate.openSettings', `[aria-label="Remove ${rules.at(-1)}"]`),
      },
    ],
  };
}

/** The views show what a hosted server last listed, so it has to have run once. */
function listHosted(editor: Editor) {
  const echo = { name: 'hosted_echo_0', arguments: { message: 'up' } };
  return asAgent(editor, ({ call }) => call(echo, 'up'));
}
