import { positionIn } from '../../config/jsonc.ts';
import { codeOf, messageOf } from '../../contract/failure.ts';
import type { ToolFault } from '../../contract/messages.ts';
import { formatPlace, formatProblem, isRecord, type Problem } from '../../schema/json-schema.ts';
import { recordIn } from '../../schema/json-value.ts';
import type { Home } from '../../store/home.ts';
import { approvalsIn, readToolFile, type ToolFile } from '../../store/tool-files.ts';

/** The settings, or a file. */
export interface Source {
  /** Absent for the settings. */
  file?: string;
  approved: boolean;
  definitions: Record<string, unknown>;
  /** What is wrong with it as a whole. */
  faults: ToolFault[];
  /** Takes a problem whose place starts with a tool's name. */
  locate(problem: Problem): ToolFault;
}

export function settingsSource(definitions: Record<string, unknown>): Source {
  const locate = ({ place, message }: Problem): ToolFault => {
    const whole = ['ownTools', ...place];
    return { place: whole, message: formatProblem({ place: whole, message }) };
  };
  return { approved: true, definitions, faults: [], locate };
}

/** A file that is not approved is parsed only with `inspect`, to show the user its faults. */
export async function fileSource(home: Home, { path, proposed }: ToolFile, inspect: boolean) {
  const source: Source = { ...settingsSource({}), file: path, approved: !proposed };
  let text = '';
  const faultAt = (offset: number, message: string): ToolFault => ({
    file: path,
    ...positionIn(text, offset),
    message,
  });
  const failed = (offset: number, why: string) => ({ ...source, faults: [faultAt(offset, why)] });

  try {
    text = await readToolFile(path);
    source.approved ||= approvalsIn(home).textOf(path) === text;
  } catch (error) {
    const why = codeOf(error) === 'ENOENT' ? 'it does not exist' : messageOf(error);
    return failed(0, `The file cannot be read: ${why}.`);
  }
  if (!source.approved && !inspect) return source;

  const document = (await import('../../authoring/document.ts')).parseToolFile(path, text);
  if ('fault' in document) {
    const { place, offset, fault } = document;
    return failed(offset, `${formatPlace(place ?? []) || 'The file'} ${fault}`);
  }
  const top = document.value ?? {};
  const { $schema: _schema, tools, ...others } = isRecord(top) ? top : { tools: top };
  // YAML anchors need somewhere to stand.
  const stray = Object.keys(others).find((key) => !key.startsWith('x-'));
  if (stray !== undefined || !isRecord(tools ?? {})) {
    const offset = document.offsetOf([stray ?? 'tools']);
    return failed(offset, 'The file must hold "tools", with each tool under its name.');
  }
  return {
    ...source,
    definitions: recordIn(tools),
    locate: (problem) =>
      faultAt(document.offsetOf(['tools', ...problem.place]), formatProblem(problem)),
  } satisfies Source;
}
