/**
 * Stands for the object that `build` gives, which is built when a member is first asked for. From
 * then on it inherits from that object, so only the first use goes through a proxy.
 */
export function deferred<T extends object>(build: () => T): T {
  const built = () => Object.setPrototypeOf(standIn, build()) as T;
  const trap = new Proxy(
    {},
    { get: (_target, key) => built()[key as keyof T], has: (_target, key) => key in built() },
  );
  const standIn = Object.create(trap) as T;
  return standIn;
}
