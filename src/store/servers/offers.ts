import { hash } from 'node:crypto';
import type { ServerSetting } from '../../config/servers.ts';
import type { Offer } from '../../contract/upstream.ts';
import type { Home } from '../home.ts';
import { notesIn } from '../notes.ts';

/** A server's key as a file name, which is distinct also where case is ignored. */
export function fileNameOf(key: string): string {
  return `${key.replaceAll(/\W/g, '_').slice(0, 40)}-${hash('sha256', key).slice(0, 12)}`;
}

/** Changes with what is started or connected to, and not with how it is governed. */
export function launchHash(server: ServerSetting): string {
  const { type, command, args, cwd, env, inheritEnv, secrets } = server;
  const { url, headers, secretHeaders, oauth } = server;
  const local = [command, args, cwd, env, inheritEnv, secrets];
  return hash('sha256', JSON.stringify([type, local, url, headers, secretHeaders, oauth]));
}

const slowName = (key: string) => `${fileNameOf(key)}.slow`;

/** What each server offered when it last ran, so that lists need not start it. */
export function offersIn(home: Home) {
  const notes = notesIn<{ launch: string; offer?: Offer }>(home.catalog, () => true);
  return {
    get(key: string, server: ServerSetting): Offer | undefined {
      const note = notes.get(fileNameOf(key));
      return note?.launch === launchHash(server) ? note.offer : undefined;
    },
    put: (key: string, server: ServerSetting, offer: Offer) =>
      notes.put(fileNameOf(key), { launch: launchHash(server), offer }),
    /** Notes that it could not be listed in the time that a list waits. */
    markSlow(key: string, server: ServerSetting): void {
      try {
        notes.put(slowName(key), { launch: launchHash(server) });
      } catch {
        // Lists then wait for it again.
      }
    },
    isSlow: (key: string, server: ServerSetting) =>
      notes.get(slowName(key))?.launch === launchHash(server),
    remove: (key: string) => notes.remove(fileNameOf(key)),
  };
}
