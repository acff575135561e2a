import type { Resource } from '../tools/tool.ts';

export type Resources = ReturnType<typeof openResources>;

/** What tools keep between calls: one of each kind, made when it is first asked for. */
export function openResources() {
  const made = new Map<() => Resource, Resource>();
  return {
    get<T extends Resource>(this: void, open: () => T): T {
      if (!made.has(open)) made.set(open, open());
      return made.get(open) as T;
    },
    close: () => Promise.allSettled([...made.values()].map(async (resource) => resource.close())),
  };
}
