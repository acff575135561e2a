import { dirname, join } from 'node:path';
import { Uri, window } from 'vscode';
import { messageOf } from '../../../contract/failure.ts';
import { shortened } from '../../clients/commands.ts';
import { applyChange, readSettings } from '../../clients/settings-file.ts';
import { execute } from '../../commands/register.ts';
import { notify } from '../../notify.ts';
import type { Parts } from '../parts.ts';
import { maskerFor, withoutEntries } from './originals.ts';
import { type Entry, entriesIn, parseSettings, type Source } from './sources.ts';

/** One file at a time, each with its preview and its backup. */
export async function removeOriginals(parts: Parts, originals: Entry[]): Promise<void> {
  for (const source of new Set(originals.flatMap((entry) => entry.source ?? []))) {
    try {
      await removeFrom(
        parts,
        source,
        originals.filter((entry) => entry.source === source),
      );
    } catch (error) {
      notify('Error', `${shortened(source.file)} was left as it is: ${messageOf(error)}.`, {
        'Open File': () => window.showTextDocument(Uri.file(source.file)),
      });
    }
  }
}

async function removeFrom(parts: Parts, source: Source, entries: Entry[]): Promise<void> {
  const { client, file } = source;
  // A client with no entry of ours would be left without the servers.
  if (!(await isServed(parts, source)))
    await execute('toolgate.connectThisClient', { row: { id: client.id } });
  if (!(await isServed(parts, source)))
    return notify(
      'Information',
      `${client.name} keeps its servers, as it is not connected to Toolgate.`,
    );

  const before = (await readSettings(file)) ?? '';
  const after = await withoutEntries(source, before, entries);
  if (after === before) throw new Error('its entries have changed since the import');
  const mask = maskerFor(entriesIn(await parseSettings(file, before), source));
  const wording = { title: `Remove the originals from ${client.name}`, place: shortened(file) };
  if (
    !(await parts.clients.previews.confirm(
      { file, before: mask(before), after: mask(after) },
      wording,
    ))
  )
    return;

  const backup = await applyChange(
    { file, before, after },
    join(parts.home.root, 'backups', client.id),
  );
  notify(
    'Information',
    `Restart ${client.name} to use them through Toolgate. The backup still holds any keys.`,
    {
      ...(backup && { 'Open Backup': () => window.showTextDocument(Uri.file(backup)) }),
    },
  );
}

/** This editor's own agent needs no entry, and so is not among the clients that are surveyed. */
async function isServed({ clients }: Parts, { client, file }: Source): Promise<boolean> {
  if (dirname(file) === dirname(clients.machine.globalStorage)) return true;
  const surveyed = (await clients.survey()).find((each) => each.client === client);
  return !surveyed || surveyed.state === 'current';
}
