/** What a page and the extension say to each other. Each page states its own in `protocol.ts`. */
export interface PageProtocol {
  /** All that the page shows. It is sent whole, and again whenever it changes. */
  state: unknown;
  /** What the page may ask for. Inputs and answers must survive a trip through JSON. */
  requests: Record<string, (input: never) => unknown>;
}

export type ToPage<State> =
  | { kind: 'state'; state: State }
  | { kind: 'reply'; id: number; value: unknown }
  | { kind: 'fault'; id: number; message: string };

export type FromPage =
  { kind: 'ready' } | { kind: 'request'; id: number; name: string; input: unknown };

/** A page's side of its requests. It rejects with the message of whatever the handler threw. */
export type Ask<Page extends PageProtocol> = <Name extends keyof Page['requests'] & string>(
  name: Name,
  ...input: Parameters<Page['requests'][Name]>
) => Promise<Awaited<ReturnType<Page['requests'][Name]>>>;
