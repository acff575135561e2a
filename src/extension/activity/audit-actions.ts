import { homedir } from 'node:os';
import { commands, env, ProgressLocation, Uri, window } from 'vscode';
import { messageOf } from '../../contract/failure.ts';
import { formatCount, inert } from '../../contract/text.ts';
import { type AuditFilter, isFiltering } from '../../store/audit/filter.ts';
import type { AuditedCall } from '../../store/audit/record.ts';
import type { Home } from '../../store/home.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import type { EditorSettings } from '../settings/editor-settings.ts';
import type { Sidebar } from '../views/sidebar.ts';
import { offerFor } from './allow.ts';
import { toCurl } from './curl.ts';
import { dashboardOpener } from './dashboard.ts';
import { exportCalls } from './export.ts';
import { feed } from './feed.ts';
import { askFilter, askText } from './filter-prompts.ts';
import { argumentsOf, describeGaps } from './recorded.ts';
import { namesInLog } from './search.ts';

const FORMATS = [
  { label: 'JSON Lines', description: 'Every field, exactly', format: 'jsonl' },
  { label: 'CSV', description: 'For a spreadsheet', format: 'csv' },
] as const;

export function auditActions(home: Home, settings: EditorSettings, filter: Sidebar['filter']) {
  const names = feed(namesInLog(home));

  async function showCalls(chosen: AuditFilter | undefined): Promise<void> {
    if (!chosen) return;
    filter.set(chosen);
    await commands.executeCommand('toolgate.audit.focus');
  }

  return {
    openDashboard: dashboardOpener(home, showCalls),
    search: async () => showCalls(await askText(filter.value)),
    filter: async () => showCalls(await askFilter(filter.value, names)),
    export: () => exportAudit(home, filter.value),
    runAgain,
    copyAsCurl,
    allowHost: (call: AuditedCall) => allowHost(settings, call),
  };
}

async function runAgain(call: AuditedCall): Promise<void> {
  const gaps = describeGaps(call.arguments);
  if (gaps) notify('Warning', `${gaps} Fill in what is missing before you run the call.`);
  await execute('toolgate.runTool', {
    tool: call.tool_name,
    arguments: argumentsOf(call),
  });
}

async function copyAsCurl(call: AuditedCall): Promise<void> {
  const { command, remarks } = toCurl(call);
  await env.clipboard.writeText(command);
  if (call.status === 'DENIED')
    remarks.push('The policy denied this call, and does not bind curl.');
  const message = ['Copied a curl command for a POSIX shell.', ...remarks].join(' ');
  notify(remarks.length > 0 ? 'Warning' : 'Information', message);
}

async function allowHost(settings: EditorSettings, call: AuditedCall): Promise<void> {
  const offer = await offerFor(call, (await settings.publish()).config?.network);
  if (offer.kind === 'none') return notify('Information', offer.why);
  const choice = await window.showQuickPick(
    offer.rules.map(({ rule, covers }) => ({ label: inert(rule), detail: covers, rule })),
    { title: 'Allow This Host', placeHolder: 'The rule to add, for every client' },
  );
  if (!choice) return;
  await settings.append('network.allow', choice.rule);
  notify('Information', `Added "${choice.rule}" to the allow rules.`, {
    'Run Again': () => runAgain(call),
  });
}

async function exportAudit(home: Home, filter: AuditFilter): Promise<void> {
  const title = isFiltering(filter) ? 'Export the Calls That Match the Filter' : 'Export All Calls';
  const choice = await window.showQuickPick(FORMATS, { title, placeHolder: 'The format' });
  if (!choice) return;
  const { label, format } = choice;
  // Not the workspace, where the log could be committed or read by an agent.
  const defaultUri = Uri.joinPath(Uri.file(homedir()), `toolgate-audit.${format}`);
  const uri = await window.showSaveDialog({ title, defaultUri, filters: { [label]: [format] } });
  if (!uri) return;
  if (uri.scheme !== 'file') throw new Error('Choose a file on the machine that holds the log.');

  const abort = new AbortController();
  const progress = { location: ProgressLocation.Notification, title: 'Exporting calls' };
  try {
    const calls = await window.withProgress(
      { ...progress, cancellable: true },
      (_report, token) => {
        token.onCancellationRequested(() => abort.abort());
        return exportCalls(home, { filter, format, path: uri.fsPath, signal: abort.signal });
      },
    );
    notify('Information', `Exported ${formatCount(calls, 'call')} to ${uri.fsPath}.`, {
      Open: () => commands.executeCommand('vscode.open', uri),
    });
  } catch (error) {
    if (!abort.signal.aborted) notify('Error', `Nothing was exported: ${messageOf(error)}`);
  }
}
