import { Disposable, env, type Memento, type Uri } from 'vscode';
import { isRecord } from '../../schema/json-schema.ts';
import type { Home } from '../../store/home.ts';
import { openResults } from '../../store/results.ts';
import type { Arguments, Prefill } from '../../webview/run/protocol.ts';
import { httpRequestPrompt, tcpConnectPrompt } from '../commands/prompts.ts';
import type { Handlers } from '../commands/register.ts';
import { notify } from '../notify.ts';
import type { ReportTabs } from '../reports/tabs.ts';
import type { ManagedServer } from '../server/managed-server.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { RowHandle } from '../views/tree.ts';
import { formOpener } from './form.ts';
import { runHistory } from './history.ts';
import { tcpSentence } from './result-report.ts';
import { resultTabs } from './result-tabs.ts';
import { runner, showFailure } from './runner.ts';
import { followSelection, selectedText } from './selection.ts';

interface Parts {
  home: Home;
  server: ManagedServer;
  settings: EditorSettings;
  storage: Memento;
  tabs: ReportTabs;
}

export type Running = ReturnType<typeof runningCommands>;

/** Every way for the user to run a tool. */
export function runningCommands({ home, server, settings, storage, tabs }: Parts) {
  const history = runHistory(storage, (name) =>
    Object.hasOwn(settings.published.value?.config?.secrets ?? {}, name),
  );
  const run = runner(server, history);
  const results = resultTabs(openResults(home), tabs);
  const openForm = formOpener({ server, history, run, results });
  const askTcpConnect = tcpConnectPrompt();
  const askHttpRequest = httpRequestPrompt();

  /** Undefined if there is no result. The user has then been told why. */
  async function resultOf(tool: string, args: Arguments | undefined) {
    const ended = args && (await run(tool, args));
    if (ended?.kind === 'failure') showFailure(ended);
    return ended?.kind === 'result' ? ended : undefined;
  }

  const handlers = {
    'toolgate.runTool': (given: Prefill | RowHandle | undefined) => openForm(prefillOf(given)),
    'toolgate.showResultDetails': (uri?: Uri) => results.showDetails(uri),
    'toolgate.saveResult': (uri?: Uri) => results.save(uri),

    async 'toolgate.runSelection'() {
      const selected = selectedText();
      const { parseRequestText } = await import('./request-text.ts');
      const parsed = parseRequestText(selected || (await env.clipboard.readText()));
      if ('problem' in parsed) {
        const source = selected ? '' : 'Nothing is selected, so the clipboard was tried. ';
        return notify('Warning', source + parsed.problem);
      }
      const { arguments: args, notes, blanks } = parsed.value;
      // Only a read that the user has just seen, and that goes as it is written, needs no second look.
      const isRead = ['GET', 'HEAD'].includes(args.method ?? 'GET') && args.body === undefined;
      if (!selected || !isRead || notes.length + blanks.length > 0)
        return openForm({ tool: 'http_request', ...parsed.value });
      const result = await resultOf('http_request', args);
      if (result) await results.show(result, true);
    },

    async 'toolgate.tcpConnect'() {
      const result = await resultOf('tcp_connect', await askTcpConnect());
      if (result?.value)
        notify(result.tone === 'good' ? 'Information' : 'Warning', tcpSentence(result.value));
    },

    async 'toolgate.httpRequest'() {
      const result = await resultOf('http_request', await askHttpRequest());
      if (result) await results.show(result, false);
    },
  } satisfies Partial<Handlers>;

  const registrations = Disposable.from(results, followSelection());
  return { handlers, dispose: () => void registrations.dispose() };
}

/** A key binding or another extension may pass anything. */
function prefillOf(given: Prefill | RowHandle | undefined): Prefill {
  if (!isRecord(given)) return {};
  if ('row' in given) {
    const { subject } = (given as unknown as RowHandle).row;
    return subject?.kind === 'tool' ? { tool: subject.tool.name } : {};
  }
  const { tool, arguments: args } = given;
  return typeof tool === 'string' ? { tool, arguments: isRecord(args) ? args : undefined } : {};
}
