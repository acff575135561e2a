import { join } from 'node:path';
import { Uri, ViewColumn, type Webview, type WebviewPanel, window } from 'vscode';
import { messageOf } from '../contract/failure.ts';
import type { FromPage, PageProtocol, ToPage } from '../webview/bridge.ts';
import type { Disposable, Observable } from './observable.ts';

export interface PageSpec<Page extends PageProtocol> {
  /** Its folder in `src/webview/`. */
  name: string;
  title: string;
  /** Followed only while the page can be seen. */
  state: Observable<Page['state']>;
  requests: Page['requests'];
  /** Called when the user closes its tab. */
  onClose?(): void;
}

/** The bundle that holds this file is in `dist/`. */
const PAGES = Uri.file(join(__dirname, 'webview'));
const ICON = Uri.file(join(__dirname, '..', 'media', 'icon.png'));

/** Returns a function that opens a webview in an editor tab, or reveals the one that is open. */
export function pageOpener<Page extends PageProtocol>(spec: PageSpec<Page>): () => void {
  let panel: WebviewPanel | undefined;
  return () => {
    if (panel) return panel.reveal();
    panel = openPanel(spec);
    panel.onDidDispose(() => {
      panel = undefined;
      spec.onClose?.();
    });
  };
}

function openPanel<Page extends PageProtocol>(spec: PageSpec<Page>): WebviewPanel {
  const panel = window.createWebviewPanel(`toolgate.${spec.name}`, spec.title, ViewColumn.Active, {
    enableScripts: true,
    enableFindWidget: true,
    // What the user has typed and not yet sent lives in the page.
    retainContextWhenHidden: true,
    localResourceRoots: [PAGES],
  });
  const { webview } = panel;
  const post = (message: ToPage<Page['state']>) => void webview.postMessage(message);
  const postState = (state: Page['state']) => post({ kind: 'state', state });
  let following: Disposable | undefined;

  function followIfVisible(): void {
    following?.dispose();
    following = panel.visible ? spec.state.onChange(postState) : undefined;
    if (following) postState(spec.state.value);
  }

  async function receive(message: FromPage): Promise<void> {
    if (message.kind === 'ready') return followIfVisible();
    const { id, name, input } = message;
    try {
      post({ kind: 'reply', id, value: await spec.requests[name]?.(input as never) });
    } catch (error) {
      post({ kind: 'fault', id, message: messageOf(error) });
    }
  }

  webview.onDidReceiveMessage((message: FromPage) => void receive(message));
  panel.onDidChangeViewState(followIfVisible);
  panel.onDidDispose(() => following?.dispose());
  panel.iconPath = ICON;
  webview.html = htmlFor(webview, spec.name);
  return panel;
}

/** Holds no data. The page runs only its own script and styles, and can reach no network. */
function htmlFor(webview: Webview, name: string): string {
  const file = (type: string) =>
    String(webview.asWebviewUri(Uri.joinPath(PAGES, `${name}.${type}`)));
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    "form-action 'none'",
    "base-uri 'none'",
  ].join('; ');
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${file('css')}">
    <script defer nonce="${nonce}" src="${file('js')}"></script>
  </head>
  <body></body>
</html>`;
}
