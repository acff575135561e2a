import { Disposable, Uri, workspace } from 'vscode';
import { formatCount } from '../../contract/text.ts';
import { stampOfAll } from '../../store/tool-files.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { type Parts, toolFilesOf } from './parts.ts';

/** A tool file may be in any folder, and any process may approve one. A few `stat`s cover it all. */
const POLL_MS = 500;

/**
 * Keeps the server's status up with the tool files. The server announces only a change to its list,
 * which a new fault or a file that waits does not make.
 */
export function followToolFiles(parts: Parts): Disposable {
  const { home, server } = parts;
  let seen = '';
  function look(): void {
    if (server.state.value.kind !== 'running') return;
    const stamp = stampOfAll(home, toolFilesOf(parts));
    if (stamp !== seen) void server.refreshStatus();
    seen = stamp;
  }
  const timer = setInterval(look, POLL_MS).unref();

  /** Once for each file while the window is open, however often it changes. */
  const announced = new Set<string>();
  function announce(): void {
    if (!workspace.isTrusted) return;
    const files = server.status.value?.ownTools.files ?? [];
    // Whoever has it open is writing it, and has the button in its title bar.
    const open = workspace.textDocuments.map(({ uri }) => uri.fsPath);
    const fresh = files.filter(({ path, approved }) => !approved && !announced.has(path));
    for (const { path } of fresh) announced.add(path);
    const [first, ...others] = fresh.filter(({ path }) => !open.includes(path));
    if (!first) return;
    const what = others.length
      ? `${formatCount(others.length + 1, 'tool file')} in this workspace wait`
      : `${workspace.asRelativePath(first.path)} waits`;
    notify('Information', `${what} for your approval. Until then, no agent has the tools.`, {
      Review: () =>
        execute('toolgate.approveToolFile', others.length ? undefined : Uri.file(first.path)),
    });
  }

  return Disposable.from(
    new Disposable(() => clearInterval(timer)),
    workspace.onDidSaveTextDocument(look),
    workspace.onDidGrantWorkspaceTrust(announce),
    server.status.onChange(announce),
  );
}
