/** Defers work, usually an `import()`, to its first use and keeps the outcome. */
export function lazy<T>(create: () => T): () => T {
  let created: { value: T } | undefined;
  return () => (created ??= { value: create() }).value;
}

/** Does the work once for each object, which must not change, and keeps the outcome while it lives. */
export function oncePer<Key extends object, T>(create: (key: Key) => T): (key: Key) => T {
  const created = new WeakMap<Key, T>();
  return (key) => {
    if (!created.has(key)) created.set(key, create(key));
    return created.get(key) as T;
  };
}
