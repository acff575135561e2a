import { readFileSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { discard, whenFreeSync } from './held-files.ts';
import { isAlive, makeDirectory, namesIn, OWNER_ONLY_FILE } from './home.ts';

/** Small, short-lived notes that processes leave for each other, a JSON file each. */
export interface Notes<T> {
  put(id: string, note: T): void;
  get(id: string): T | undefined;
  /** Removes a note and returns it. Of processes that race for one, exactly one gets it. */
  take(id: string): T | undefined;
  remove(id: string): void;
  /** Also clears away those that have lapsed, and what a killed process left half written. */
  list(): T[];
}

/** A note that cannot be read, or that fails `holds`, counts as absent. */
export function notesIn<T>(directory: string, holds: (note: T) => boolean): Notes<T> {
  const pathOf = (id: string) => join(directory, `${id}.json`);
  const aside = (id: string) => join(directory, `${id}.${process.pid}.tmp`);

  function read(path: string): T | undefined {
    try {
      const note = JSON.parse(readFileSync(path, 'utf8')) as T;
      return holds(note) ? note : undefined;
    } catch {
      return undefined;
    }
  }

  const remove = (id: string) => whenFreeSync(() => rmSync(pathOf(id), { force: true }));

  return {
    put(id, note) {
      makeDirectory(directory);
      writeFileSync(aside(id), JSON.stringify(note), { mode: OWNER_ONLY_FILE });
      whenFreeSync(() => renameSync(aside(id), pathOf(id)));
    },
    get: (id) => read(pathOf(id)),
    take(id) {
      try {
        whenFreeSync(() => renameSync(pathOf(id), aside(id)));
        const note = read(aside(id));
        // Windows renames by handle, so a rival can move it on from here, and has then won.
        whenFreeSync(() => unlinkSync(aside(id)));
        return note;
      } catch {
        return undefined;
      }
    },
    remove,
    list: () =>
      namesIn(directory).flatMap((name) => {
        const writer = /\.(\d+)\.tmp$/.exec(name)?.[1];
        if (writer && !isAlive(Number(writer))) discard(join(directory, name));
        if (!name.endsWith('.json')) return [];
        const note = read(join(directory, name));
        if (!note) discard(join(directory, name));
        return note ? [note] : [];
      }),
  };
}
