import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { type FunctionComponent, render } from 'preact';
import type { Ask, FromPage, PageProtocol, ToPage } from './bridge.ts';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

export interface PageProps<Page extends PageProtocol> {
  state: Page['state'];
  ask: Ask<Page>;
}

/** Draws a page from the extension's state, and again whenever that changes. */
export function mount<Page extends PageProtocol>(App: FunctionComponent<PageProps<Page>>): void {
  const editor = acquireVsCodeApi();
  const waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  let lastId = 0;

  const ask: Ask<Page> = (name, ...[input]) =>
    new Promise((resolve, reject) => {
      waiting.set(++lastId, { resolve, reject });
      editor.postMessage({ kind: 'request', id: lastId, name, input });
    });

  addEventListener('message', ({ data }: MessageEvent<ToPage<Page['state']>>) => {
    if (data.kind === 'state') return render(<App state={data.state} ask={ask} />, document.body);
    const request = waiting.get(data.id);
    waiting.delete(data.id);
    if (data.kind === 'reply') request?.resolve(data.value as never);
    else request?.reject(new Error(data.message));
  });
  editor.postMessage({ kind: 'ready' });
}
