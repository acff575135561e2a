import { Disposable, languages, type TextDocument, Uri } from 'vscode';
import { toolFileGlobs } from '../../authoring/globs.ts';
import { lazy } from '../../contract/lazy.ts';
import type { Handlers } from '../commands/register.ts';
import type { RowHandle } from '../views/tree.ts';
import { followToolFiles } from './follow.ts';
import type { Definition, Parts } from './parts.ts';
import { showFaults } from './problems.ts';

const load = lazy(() => import('./editing.ts'));

export type OwnTools = ReturnType<typeof ownTools>;

/** All that the editor does for the user's own tools. Only what must keep watch loads at once. */
export function ownTools(parts: Parts) {
  const patterns = toolFileGlobs('yaml', 'yml').map((pattern) => ({ pattern }));
  const isToolFile = (document: TextDocument) =>
    languages.match(patterns, document) > 0 ||
    parts.server.status.value?.ownTools.files.some(({ path }) => path === document.uri.fsPath);

  const handlers = {
    'toolgate.newTool': async () => (await load()).newTool(parts),
    'toolgate.importTools': async (source?: unknown) =>
      (await load()).importTools(parts, source instanceof Uri ? source : undefined),
    'toolgate.approveToolFile': async (given?: Uri | RowHandle) =>
      (await load()).approveFile(parts, definitionOf(given).file),
    'toolgate.revokeToolFile': async (given?: Uri | RowHandle) =>
      (await load()).revokeFile(parts, definitionOf(given).file),
    'toolgate.openDefinition': async (given?: RowHandle) =>
      (await load()).openDefinition(definitionOf(given)),
  } satisfies Partial<Handlers>;

  const registrations = Disposable.from(
    followToolFiles(parts),
    showFaults(parts),
    languages.registerCompletionItemProvider(
      { language: 'yaml' },
      {
        provideCompletionItems: async (document, position) =>
          isToolFile(document) ? (await load()).completions(parts, document, position) : undefined,
      },
      '{',
    ),
  );
  return { handlers, dispose: () => void registrations.dispose() };
}

function definitionOf(given: Uri | RowHandle | undefined): Definition {
  if (given instanceof Uri) return { file: given.fsPath };
  const subject = given?.row?.subject;
  if (subject?.kind === 'definition') return subject;
  if (subject?.kind !== 'tool') return {};
  const { name, source } = subject.tool;
  return { tool: name, file: source === 'settings' ? undefined : source };
}
