interface Scalars {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** The type of a value that has passed a schema written `as const`, with its defaults filled in. */
export type Infer<S> = S extends { enum: readonly (infer Option)[] }
  ? Option
  : S extends { type: 'array'; items: infer Item }
    ? Infer<Item>[]
    : S extends { type: 'object' }
      ? Members<S> & Others<S>
      : S extends { type: infer Type extends keyof Scalars }
        ? Scalars[Type]
        : unknown;

type Members<S> = S extends { properties: infer P }
  ? { -readonly [K in keyof P & Present<S, P>]: Infer<P[K]> } & {
      -readonly [K in Exclude<keyof P, Present<S, P>>]?: Infer<P[K]>;
    }
  : unknown;

type Present<S, P> =
  | (S extends { required: readonly (infer Name)[] } ? Name : never)
  | { [K in keyof P]: P[K] extends { default: unknown } ? K : never }[keyof P];

type Others<S> = S extends { additionalProperties: infer Other extends object }
  ? Record<string, Infer<Other>>
  : S extends { properties: object }
    ? unknown
    : Record<string, unknown>;
