/** A socket, as far as what it has yet to send goes. */
export interface Sink {
  readonly writableLength: number;
  readonly destroyed: boolean;
  destroy(): unknown;
}

/** Takes a socket that has just been written to. */
export type Backlog = (sink: Sink) => void;

const MAX_UNREAD_BYTES = 64 * 2 ** 20;

/**
 * Bounds what all clients together have left unread. Past the limit, those furthest behind are cut
 * off, so one that stops reading costs only itself.
 */
export function openBacklog(limit = MAX_UNREAD_BYTES): Backlog {
  const behind = new Map<Sink, number>();
  /** Never less than the truth, since clients have read on since their entries were made. */
  let total = 0;

  function recount(): void {
    total = 0;
    for (const sink of behind.keys()) {
      const unread = sink.destroyed ? 0 : sink.writableLength;
      if (unread > 0) behind.set(sink, unread);
      else behind.delete(sink);
      total += unread;
    }
  }

  return (sink) => {
    const unread = sink.writableLength;
    if (unread === 0) return;
    const isNew = !behind.has(sink);
    total += unread - (behind.get(sink) ?? 0);
    behind.set(sink, unread);
    if (isNew || total > limit) recount();
    if (total <= limit) return;
    for (const [slowest, size] of [...behind].sort(([, a], [, b]) => b - a)) {
      slowest.destroy();
      behind.delete(slowest);
      total -= size;
      if (total <= limit) return;
    }
  };
}
