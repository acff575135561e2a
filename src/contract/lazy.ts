/** Defers work, usually an `import()`, to its first use and keeps the outcome. */
export function lazy<T>(create: () => T): () => T {
  let created: { value: T } | undefined;
  return () => (created ??= { value: create() }).value;
}
