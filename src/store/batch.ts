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
