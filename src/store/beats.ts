import { isAlive } from './home.ts';
import { notesIn } from './notes.ts';

/** How often a note is renewed, and how long it counts without that. */
interface Pace {
  beatMs: number;
  lapseMs: number;
}

const SLOW: Pace = { beatMs: 20_000, lapseMs: 60_000 };

/**
 * Notes that count while their process lives and renews them. A process id alone proves little:
 * after a crash, another program may come to have it.
 */
export function beatsIn<T extends object>(directory: string, { beatMs, lapseMs } = SLOW) {
  const notes = notesIn<T & { pid: number; beat: number }>(
    directory,
    ({ pid, beat }) => Math.abs(Date.now() - beat) < lapseMs && isAlive(pid),
  );
  const put = (id: string, note: T) =>
    notes.put(id, { ...note, pid: process.pid, beat: Date.now() });

  /** Gives a function that sets a note and renews it, or with no note removes it. It never throws. */
  function keep(id: string): (note?: T) => void {
    let timer: NodeJS.Timeout | undefined;
    return function replace(note) {
      const isFirst = !timer;
      clearTimeout(timer);
      try {
        if (!note) return notes.remove(id);
        timer = setTimeout(replace, beatMs, note).unref();
        put(id, note);
        // With no editor open, nothing else clears away the notes of killed processes.
        if (isFirst) notes.list();
      } catch {
        // The next beat tries again, and a note that stays behind lapses.
      }
    };
  }

  return { put, keep, list: () => notes.list() };
}
