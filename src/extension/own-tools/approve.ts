import { commands, Uri, window, workspace } from 'vscode';
import type { Review } from '../../authoring/review.ts';
import { approvalsIn, readToolFile } from '../../store/tool-files.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import { confirm } from './confirm.ts';
import { askProgram, type Parts, refresh, toolFilesOf } from './parts.ts';
import { nameOf } from './places.ts';

export async function approveFile(parts: Parts, given?: string): Promise<void> {
  if (!workspace.isTrusted) {
    return notify('Warning', "A repository's tools cannot be approved in Restricted Mode.", {
      'Manage Workspace Trust': () => commands.executeCommand('workbench.trust.manage'),
    });
  }
  const path = given ?? (await pickFile(parts, 'review'));
  if (!path) return;
  const review = await askProgram<Review>(parts, ['tools', 'review', path, '--json']);
  if (review.approved === review.text) {
    return notify('Information', `${nameOf(path)} is approved as it is saved.`);
  }
  if (!(await confirm(review))) return;

  approvalsIn(parts.home).approve(path, review.text);
  await refresh(parts);
  if ((await readToolFile(path)) !== review.text) {
    notify('Warning', `${nameOf(path)} changed while you read it, so it still waits.`, {
      Review: () => execute('toolgate.approveToolFile', Uri.file(path)),
    });
  }
}

export async function revokeFile(parts: Parts, given?: string): Promise<void> {
  const path = given ?? (await pickFile(parts, 'revoke'));
  if (!path) return;
  if (!repositoryFiles(parts).includes(path)) {
    throw new Error(`${nameOf(path)} is listed in toolgate.toolFiles. Remove it there.`);
  }
  approvalsIn(parts.home).revoke(path);
  await refresh(parts);
}

function repositoryFiles(parts: Parts): string[] {
  return toolFilesOf(parts).flatMap(({ path, proposed }) => (proposed ? path : []));
}

async function pickFile(parts: Parts, purpose: 'review' | 'revoke'): Promise<string | undefined> {
  const items: { label: string; path: string }[] = [];
  for (const path of repositoryFiles(parts)) {
    const text = await readToolFile(path).catch(() => undefined);
    if (text === undefined) continue;
    const known = approvalsIn(parts.home).textOf(path);
    // An approval of an older text can be revoked too: the file may go back to it.
    const fits = purpose === 'revoke' ? known !== undefined : known !== text;
    if (fits) items.push({ label: nameOf(path), path });
  }
  if (items.length === 0) {
    const state = purpose === 'revoke' ? 'is approved' : 'waits for approval';
    notify('Information', `No tool file in this workspace ${state}.`);
    return undefined;
  }
  if (items.length === 1 && purpose === 'review') return items[0]?.path;
  const placeHolder = `The file to ${purpose}`;
  return (await window.showQuickPick(items, { placeHolder }))?.path;
}
