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
 * Bounds what all clients together have left unread. Past the limit, those that have been behind
 * for longest are cut off: the one with the most unread may only just have been sent it.
 */
export function openBacklog(limit = MAX_UNREAD_BYTES): Backlog {
  /** In the order in which they fell behind. */
  const behind = new Set<Sink>();

  return (written) => {
    if (written.writableLength === 0) return void behind.delete(written);
    behind.add(written);
    let total = 0;
    for (const sink of behind) {
      if (sink.destroyed || sink.writableLength === 0) behind.delete(sink);
      else total += sink.writableLength;
    }
    for (const sink of behind) {
      if (total <= limit) return;
      total -= sink.writableLength;
      behind.delete(sink);
      sink.destroy();
    }
  };
}
