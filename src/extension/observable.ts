export interface Disposable {
  dispose(): void;
}

/** A value that changes over time. It is how the parts with no `vscode` import reach the views. */
export interface Observable<T> {
  readonly value: T;
  onChange(listener: (value: T) => void): Disposable;
}

export function observable<T>(initial: T): Observable<T> & { set(value: T): void } {
  let current = initial;
  const listeners = new Set<(value: T) => void>();
  return {
    get value() {
      return current;
    },
    onChange(listener) {
      listeners.add(listener);
      return { dispose: () => void listeners.delete(listener) };
    },
    set(value) {
      current = value;
      for (const listener of listeners) listener(value);
    },
  };
}

/** A value computed from others. It follows them only while it has a listener itself. */
export function derived<T>(inputs: Observable<unknown>[], compute: () => T): Observable<T> {
  return {
    get value() {
      return compute();
    },
    onChange(listener) {
      const subscriptions = inputs.map((input) => input.onChange(() => listener(compute())));
      return {
        dispose() {
          for (const subscription of subscriptions) subscription.dispose();
        },
      };
    },
  };
}
