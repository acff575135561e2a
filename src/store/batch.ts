/**
 * Gathers what is asked for in one turn of the event loop, and does it in one go after that turn.
 * A system call costs more than the rest of the bookkeeping for a call, so concurrent calls share
 * theirs. Every caller gets the outcome of the whole batch.
 *
 * Calls that have left one batch together reach the next in the same tick, so that one can close
 * `soon`, and save them a turn.
 */
export function batched<Item, Outcome>(
  run: (items: Item[]) => Outcome | Promise<Outcome>,
  later: (close: () => void) => unknown = setImmediate,
): (item: Item) => Promise<Outcome> {
  let open: { items: Item[]; outcome: Promise<Outcome> } | undefined;

  return (item) => {
    if (!open) {
      const items: Item[] = [];
      const outcome = new Promise<void>(later).then(() => {
        open = undefined;
        return run(items);
      });
      open = { items, outcome };
    }
    open.items.push(item);
    return open.outcome;
  };
}

/** From a promise's callback, this comes after all the others that are due. */
export const soon = (close: () => void) => process.nextTick(close);

/**
 * Looks once in a turn of the event loop, for as long as the question stays the same. Whatever
 * arrived in that turn was sent before the look, so it cannot expect a later change to count.
 */
export function oncePerTurn<Key, Seen>(look: (key: Key) => Seen): (key: Key) => Seen {
  let last: { key: Key; seen: Seen } | undefined;
  return (key) => {
    if (last && last.key === key) return last.seen;
    if (!last) setImmediate(() => (last = undefined));
    last = { key, seen: look(key) };
    return last.seen;
  };
}
