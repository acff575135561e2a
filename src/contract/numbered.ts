/**
 * Entries under numbers that it gives out. It is not a Map, whose outgrown tables would keep
 * answered requests alive until a full garbage collection.
 */
export function openNumbered<T>(after = 0) {
  const entries: Record<number, T> = {};
  const get = (id: unknown) => (typeof id === 'number' ? entries[id] : undefined);
  let lastId = after;
  let size = 0;

  return {
    get,
    size: () => size,
    lastId: () => lastId,
    list: () => Object.entries(entries).map(([id, entry]) => ({ id: Number(id), ...entry })),
    add(entry: T): number {
      size++;
      entries[++lastId] = entry;
      return lastId;
    },
    take(id: unknown): T | undefined {
      const entry = get(id);
      if (entry === undefined) return undefined;
      size--;
      delete entries[id as number];
      return entry;
    },
  };
}
