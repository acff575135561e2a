import { window } from 'vscode';
import type { Prefill, RunPage, RunState } from '../../webview/run/protocol.ts';
import { derived, observable } from '../observable.ts';
import { pageOpener } from '../page.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import { type History, marksIn } from './history.ts';
import type { ResultTabs } from './result-tabs.ts';
import { type Runner, showFailure } from './runner.ts';

interface Parts {
  server: ManagedServer;
  history: History;
  run: Runner;
  results: ResultTabs;
}

type Running = RunState['running'][number] & { cancel: AbortController };

const TITLE = 'Run Tool';

/** Returns a function that opens the form. Only the user sends it. */
export function formOpener({ server, history, run, results }: Parts): (given: Prefill) => void {
  const prefill = observable<RunState['prefill']>({ serial: 0 });
  const running = observable<Running[]>([]);
  const besides = (tool: string) => running.value.filter((other) => other.tool !== tool);

  function fill(given: Prefill): void {
    const blanks = [...(given.blanks ?? []), ...marksIn(given.arguments ?? {})];
    prefill.set({ ...given, blanks, serial: prefill.value.serial + 1 });
  }

  const open = pageOpener<RunPage>({
    name: 'run',
    title: TITLE,
    state: derived([server.state, server.status, prefill, running, history], () => ({
      tools: server.status.value?.tools ?? [],
      unavailable: server.status.value ? undefined : whyNoTools(server),
      prefill: prefill.value,
      running: running.value.map(({ tool, progress }) => ({ tool, progress })),
      history: history.value,
    })),
    // What it was filled with may hold a credential.
    onClose: () => fill({}),
    requests: {
      async run({ tool, arguments: args }) {
        if (running.value.some((other) => other.tool === tool))
          throw new Error(`${tool} is still running.`);
        const cancel = new AbortController();
        const onProgress = (progress?: string) =>
          running.set([...besides(tool), { tool, progress, cancel }]);
        onProgress();
        const ended = await run(tool, args, { cancel, onProgress }).finally(() =>
          running.set(besides(tool)),
        );
        if (ended.kind === 'result') await results.show(ended, true);
        if (ended.kind === 'failure' && !isInSight()) showFailure(ended);
        const detail = ended.kind === 'failure' ? ended.text : undefined;
        return { tone: ended.tone, line: ended.line, detail };
      },
      cancel: (tool) => running.value.find((other) => other.tool === tool)?.cancel.abort(),
      recall(id) {
        const past = history.value.find((other) => other.id === id);
        if (past) fill({ tool: past.tool, arguments: past.arguments });
      },
      clearHistory: () => history.clear(),
    },
  });

  return (given) => {
    fill(given);
    open();
    if (!server.status.value) void server.start();
  };
}

function isInSight(): boolean {
  return window.tabGroups.all.some(({ activeTab }) => activeTab?.label === TITLE);
}

function whyNoTools({ state: { value: state } }: ManagedServer): string {
  if ('reason' in state) return state.reason;
  return state.kind === 'stopped' ? 'The server is stopped.' : 'Asking the server for its tools…';
}
