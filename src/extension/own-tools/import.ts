import { basename, parse } from 'node:path';
import { ProgressLocation, Uri, window } from 'vscode';
import type { ImportOutcome } from '../../authoring/imported.ts';
import { stemOf } from '../../authoring/names.ts';
import { formatCount, inert, oneLine } from '../../contract/text.ts';
import { freePath } from '../../store/new-file.ts';
import { execute } from '../commands/register.ts';
import { notify } from '../notify.ts';
import type { Report } from '../reports/report.ts';
import { adopt, askDestination } from './destination.ts';
import { askAddress, askSecret, askSource, askTools, TITLE } from './import-prompts.ts';
import { offerSecret } from './offer-secret.ts';
import { askProgram, type Parts } from './parts.ts';

/** The server program does the reading, since a large document would stall every extension. */
export async function importTools(parts: Parts, given?: Uri): Promise<void> {
  const source = (given ?? (await askSource(parts)))?.fsPath;
  if (!source) return;
  const run = (args: string[], names?: string) =>
    window.withProgress(
      {
        location: ProgressLocation.Notification,
        title: `Reading ${inert(oneLine(basename(source)))}`,
      },
      () => askProgram<ImportOutcome>(parts, ['import', source, ...args, '--json'], names),
    );
  const showReport = (outcome: ImportOutcome) => parts.tabs.show(reportOf(source, outcome));

  let found = await run([]);
  const address = await askAddress(found);
  if (!address) return;
  if (address.length > 0) found = await run(address);
  if (found.tools.length === 0) {
    notify('Warning', `${basename(source)} holds no request that can be imported.`);
    return found.skipped.length > 0 ? showReport(found) : undefined;
  }

  const picked = await askTools(found);
  if (!picked?.length) return;
  const secret = picked.every((tool) => !tool.secret) ? await askSecret(parts) : [];
  const destination = secret && (await askDestination(parts, TITLE));
  if (!destination) return;

  const stem = stemOf(found.title || parse(source).name);
  const path = freePath(destination.folder, stem, '.yaml');
  const names = picked.map(({ name }) => name).join('\n');
  const outcome = await run(['-', ...address, ...secret, `--out=${path}`], names);
  await adopt(parts, path, destination);

  const { tools, skipped, secrets } = outcome;
  const hasDetails = skipped.length > 0 || tools.some(({ notes }) => notes.length > 0);
  const sentences = [
    `Imported ${formatCount(tools.length, 'tool')}.`,
    skipped.length > 0 && `${formatCount(skipped.length, 'request')} could not be imported.`,
    destination.inRepository && 'The file waits for your approval.',
  ];
  notify('Information', sentences.filter(Boolean).join(' '), {
    ...(destination.inRepository && {
      Review: () => execute('toolgate.approveToolFile', Uri.file(path)),
    }),
    ...(hasDetails && { 'Show Details': () => showReport(outcome) }),
  });
  for (const [name, setting] of Object.entries(secrets)) offerSecret(parts, name, setting);
}

function reportOf(source: string, { tools, skipped, written }: ImportOutcome): Report {
  const list = (lines: string[]) => lines.map((line) => oneLine(line, 600)).join('\n');
  return {
    name: `Import of ${basename(source)}`,
    heading: `Import of ${basename(source)}`,
    facts: { Source: source, 'Tool file': written, Tools: `${tools.length}` },
    sections: [
      {
        title: 'Not imported',
        content: list(skipped.map(({ request, reason }) => `${request}: ${reason}`)),
      },
      {
        title: 'Imported with a difference',
        content: list(tools.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`))),
      },
    ],
  };
}
