import { basename, dirname } from 'node:path';
import type { OwnToolsStatus, ServerStatus } from '../../contract/messages.ts';
import { dotted, formatCount } from '../../contract/text.ts';
import { REPOSITORY_FOLDER } from '../../store/tool-files.ts';
import type { Row } from '../views/row.ts';

const MAX_FAULTS = 50;

export const sourceName = (source: string) => (source === 'settings' ? source : basename(source));

/** What needs the user: files that wait for approval, and faults. */
export function attentionRows({ files, faults }: OwnToolsStatus): Row[] {
  const waiting = files
    .filter(({ approved }) => !approved)
    .map(
      ({ path, tools }): Row => ({
        id: `waiting ${path}`,
        label: basename(path),
        description: dotted('waits for approval', formatCount(tools.length, 'tool')),
        tooltip: [path, tools.join(', '), 'Select to see what it would run or reach.'],
        icon: { name: 'shield', tone: 'warning' },
        context: 'toolFile:waiting',
        command: 'toolgate.approveToolFile',
        subject: { kind: 'definition', file: path },
      }),
    );
  const broken = faults.slice(0, MAX_FAULTS).map(
    (fault, index): Row => ({
      id: `fault ${index}`,
      label: `Fix ${fault.tool ?? basename(fault.file ?? 'settings')}`,
      description: fault.message,
      tooltip: [fault.file && `${fault.file}:${fault.line}`, fault.message],
      icon: { name: 'error', tone: 'bad' },
      command: 'toolgate.openDefinition',
      subject: { kind: 'definition', ...fault },
    }),
  );
  return [...waiting, ...broken];
}

/** The files whose tools count. */
export function fileRows({ files }: OwnToolsStatus): Row[] {
  return files
    .filter(({ approved }) => approved)
    .map(({ path, tools }) => {
      const inRepository = basename(dirname(path)) === REPOSITORY_FOLDER;
      return {
        id: `file ${path}`,
        label: basename(path),
        description: dotted(inRepository && 'approved', formatCount(tools.length, 'tool')),
        tooltip: [path, tools.join(', ')],
        icon: { name: 'file-code' },
        context: inRepository ? 'toolFile:approved' : undefined,
        command: 'toolgate.openDefinition',
        subject: { kind: 'definition', file: path },
      };
    });
}

export function definitionRows(tool: ServerStatus['tools'][number]): Row[] {
  if (!tool.source) return [];
  return [
    {
      id: 'definition',
      label: 'Defined in',
      description: tool.source,
      tooltip: [tool.source],
      icon: { name: 'go-to-file' },
      command: 'toolgate.openDefinition',
      subject: { kind: 'tool', tool },
    },
  ];
}
