/**
 * Gathers what is asked for in one turn of the event loop, and does it in one go after that turn.
 * A system call costs more than the rest of the bookkeeping for a call, so concurrent calls share
 * theirs. Every caller gets the outcome of the whole batch.
 */
export function batched<Item, Outcome>(
  run: (items: Item[]) => Outcome | Promise<Outcome>,
): (item: Item) => Promise<Outcome> {
  let open: { items: Item[]; outcome: Promise<Outcome> } | undefined;

  return (item) => {
    if (!open) {
      const items: Item[] = [];
      const outcome = new Promise((resolve) => setImmediate(resolve)).then(() => {
        open = undefined;
        return run(items);
      });
      open = { items, outcome };
    }
    open.items.push(item);
    return open.outcome;
  };
}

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
