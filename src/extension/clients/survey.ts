import { existsSync, statSync } from 'node:fs';
import { messageOf } from '../../contract/failure.ts';
import type { Launch } from '../server/launch.ts';
import { CLIENTS, type KnownClient, locate, type Machine } from './catalog.ts';
import { clientSettings, type EntryState, formatOf } from './entry.ts';
import { readSettings } from './settings-file.ts';

type Standing = { state: EntryState } | { state: 'unreadable'; cause: string };

/** A known client, as this machine has it. */
export type Surveyed = { client: KnownClient; file: string; found: boolean } & Standing;

/** Makes a function that looks at every client, and parses only the files that have changed. */
export function surveyor(machine: Machine): (launch: Launch) => Promise<Surveyed[]> {
  const known = new Map<KnownClient, { stamp: string; standing: Promise<EntryState> }>();

  async function stateOf(client: KnownClient, file: string, launch: Launch): Promise<EntryState> {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return 'absent';
    const stamp = JSON.stringify([file, stats.ino, stats.size, stats.ctimeMs, launch]);
    let last = known.get(client);
    if (last?.stamp !== stamp) {
      const standing = openSettings(client, file).then(({ settings }) => settings.state(launch));
      known.set(client, (last = { stamp, standing }));
    }
    return last.standing;
  }

  return (launch) =>
    Promise.all(
      CLIENTS.map(async (client): Promise<Surveyed> => {
        const place = { client, ...locate(client, machine, existsSync) };
        try {
          return { ...place, state: await stateOf(client, place.file, launch) };
        } catch (error) {
          return { ...place, state: 'unreadable', cause: messageOf(error) };
        }
      }),
    );
}

export async function openSettings(client: KnownClient, file: string) {
  const text = await readSettings(file);
  return { text, settings: clientSettings(client, await formatOf(file), text ?? '') };
}

export const hasEntry = ({ state }: Surveyed) => state !== 'absent' && state !== 'unreadable';
