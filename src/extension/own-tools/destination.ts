import { basename, join } from 'node:path';
import { window, workspace } from 'vscode';
import { PERSONAL_FOLDER } from '../../authoring/globs.ts';
import { inert } from '../../contract/text.ts';
import { REPOSITORY_FOLDER } from '../../store/tool-files.ts';
import { type Parts, refresh } from './parts.ts';

export interface Destination {
  folder: string;
  inRepository: boolean;
}

/** Where a new tool file goes. In Restricted Mode a repository's could not be approved. */
export async function askDestination(
  parts: Parts,
  title: string,
): Promise<Destination | undefined> {
  const personal = {
    label: '$(account) For me',
    description: 'in every workspace',
    folder: join(parts.home.root, PERSONAL_FOLDER),
    inRepository: false,
  };
  const shared = (workspace.isTrusted ? parts.roots() : []).map((root) => ({
    label: `$(repo) For ${inert(basename(root))}`,
    description: `in ${REPOSITORY_FOLDER}, to commit. Each change waits for approval.`,
    folder: join(root, REPOSITORY_FOLDER),
    inRepository: true,
  }));
  if (shared.length === 0) return personal;
  const options = { title, placeHolder: 'Where to keep the file', ignoreFocusOut: true };
  return window.showQuickPick([personal, ...shared], options);
}

/** Opens a new file, and has the server look at it. */
export async function adopt(parts: Parts, path: string, { inRepository }: Destination) {
  await window.showTextDocument(await workspace.openTextDocument(path), { preview: false });
  if (!inRepository) await parts.settings.append('toolFiles', PERSONAL_FOLDER);
  await refresh(parts);
}
