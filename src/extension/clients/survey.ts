import { existsSync } from 'node:fs';
import { messageOf } from '../../contract/failure.ts';
import { ABSENT, stampOf } from '../../store/stamp.ts';
import type { Tokens } from '../../store/tokens.ts';
import type { Launch } from '../server/launch.ts';
import { CLIENTS, type KnownClient, locate, type Machine } from './catalog.ts';
import { clientSettings, type EntryState, formatOf } from './entry.ts';
import { isOurKind, type Link } from './link.ts';
import { readSettings } from './settings-file.ts';

/** Why an entry for a URL does not lead to this editor. */
export type LinkFault = 'foreign' | 'unknownToken' | 'notServed' | 'moved';

type Standing =
  /** `token` is the name of the one in its entry, if that is this editor's. */
  { state: EntryState; token?: string; fault?: LinkFault } | { state: 'unreadable'; cause: string };

/** This editor over HTTP. It has no `url` while it cannot listen. */
export interface Site {
  url?: string;
  tokens: Pick<Tokens, 'find'>;
}

interface Found {
  state: EntryState;
  link?: Link;
}

/** A known client, as this machine has it. */
export type Surveyed = { client: KnownClient; file: string; found: boolean } & Standing;

/** Makes a function that looks at every client, and parses only the files that have changed. */
export function surveyor(machine: Machine) {
  const known = new Map<KnownClient, { stamp: string; standing: Promise<Found> }>();

  async function entryOf(client: KnownClient, file: string, launch: Launch): Promise<Found> {
    const version = stampOf(file);
    if (version === ABSENT) return { state: 'absent' };
    const stamp = JSON.stringify([file, version, launch]);
    let last = known.get(client);
    if (last?.stamp !== stamp) {
      const standing = openSettings(client, file).then(({ settings }) => ({
        state: settings.state(settings.link ?? launch),
        link: settings.link,
      }));
      known.set(client, (last = { stamp, standing }));
    }
    return last.standing;
  }

  return (launch: Launch, site?: Site) =>
    Promise.all(
      CLIENTS.map(async (client): Promise<Surveyed> => {
        const place = { client, ...locate(client, machine, existsSync) };
        try {
          return { ...place, ...standingOf(await entryOf(client, place.file, launch), site) };
        } catch (error) {
          return { ...place, state: 'unreadable', cause: messageOf(error) };
        }
      }),
    );
}

/** Only the token shows whose an entry is: any program may have had that port. */
function standingOf({ state, link }: Found, site?: Site): Standing {
  if (!link) return { state };
  const token = site?.tokens.find(link.token)?.name;
  if (!token) return { state: 'different', fault: isOurKind(link) ? 'unknownToken' : 'foreign' };
  if (link.url === site?.url) return { state, token };
  return { state: 'different', token, fault: site?.url ? 'moved' : 'notServed' };
}

export const tokenIn = (each: Surveyed) => (each.state === 'unreadable' ? undefined : each.token);

export async function openSettings(client: KnownClient, file: string) {
  const text = await readSettings(file);
  return { text, settings: clientSettings(client, await formatOf(file), text ?? '') };
}

export const hasEntry = ({ state }: Surveyed) => state !== 'absent' && state !== 'unreadable';
