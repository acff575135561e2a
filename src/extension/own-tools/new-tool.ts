import { window } from 'vscode';
import { exampleFile } from '../../authoring/example.ts';
import { faultInName } from '../../authoring/names.ts';
import { createFile, freePath } from '../../store/new-file.ts';
import { approvalsIn } from '../../store/tool-files.ts';
import { adopt, askDestination } from './destination.ts';
import { type Parts, refresh } from './parts.ts';

const title = 'New Tool';

export async function newTool(parts: Parts): Promise<void> {
  await refresh(parts);
  const { tools = [], ownTools } = parts.server.status.value ?? {};
  const builtIn = tools.filter(({ source }) => !source).map((tool) => tool.name);
  const taken = [
    ...tools.map((tool) => tool.name),
    ...(ownTools?.files ?? []).flatMap((file) => file.tools),
  ];

  const name = await window.showInputBox({
    title,
    prompt: 'A name, by which agents will call it.',
    value: 'latest_release',
    ignoreFocusOut: true,
    validateInput(typed) {
      const fault = taken.includes(typed) ? 'is taken.' : faultInName(typed, builtIn);
      return fault && `That ${fault}`;
    },
  });
  const destination = name && (await askDestination(parts, title));
  if (!destination) return;

  const path = freePath(destination.folder, name.toLowerCase(), '.yaml');
  const text = exampleFile(name);
  createFile(path, text);
  // This text is ours, and the user has just asked for it. The first edit will wait.
  if (destination.inRepository) approvalsIn(parts.home).approve(path, text);
  await adopt(parts, path, destination);
}
