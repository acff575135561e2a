import { messageOf } from '../../contract/failure.ts';
import { type Link, Silence } from './link.ts';

type Argument = string | number | Buffer;

export interface Redis {
  /** Runs a Lua script, at most once. Rejects with a clause that gives the cause. */
  run<Reply>(script: string, keys: string[], args: Argument[]): Promise<Reply>;
  /** Calls back with each new connection, ahead of any other command on it. */
  onConnect(action: () => void): void;
  close(): void;
}

const RETRY_MS = 500;

/**
 * While Redis is lost, commands fail at once, and new connections are tried in the background.
 * `onChange` is told of the loss, with its reason, and of the return.
 */
export function openRedis(
  connect: () => Promise<Link>,
  onChange: (fault: string | undefined) => void,
): Redis {
  const actions: (() => void)[] = [];
  let state: Link | Error | Promise<void> = attempt();
  let retry: NodeJS.Timeout | undefined;
  let isClosed = false;

  async function attempt(): Promise<void> {
    const link = await connect().catch((error: unknown) => new Error(messageOf(error)));
    if (link instanceof Error) return fail(link);
    if (state instanceof Error) onChange(undefined);
    state = link;
    if (isClosed) return link.close();
    for (const action of actions) action();

    const since = performance.now();
    void link.lost.then((reason) => {
      // Servers and proxies close idle connections, so calls wait for one new attempt.
      const mayHaveIdled = !(reason instanceof Silence) && performance.now() - since > RETRY_MS;
      if (mayHaveIdled && !isClosed) state = attempt();
      else fail(reason);
    });
  }

  function fail(reason: Error): void {
    const isNews = !(state instanceof Error) || state.message !== reason.message;
    state = reason;
    if (isClosed) return;
    if (isNews) onChange(reason.message);
    retry = setTimeout(() => void attempt(), RETRY_MS).unref();
  }

  return {
    async run<Reply>(script: string, keys: string[], args: Argument[]) {
      while (state instanceof Promise) await state;
      if (state instanceof Error) throw state;
      const values = args.map((value) => (typeof value === 'number' ? String(value) : value));
      return (await state.send(['EVAL', script, String(keys.length), ...keys, ...values])) as Reply;
    },
    onConnect: (action) => void actions.push(action),
    close() {
      isClosed = true;
      clearTimeout(retry);
      if ('close' in state) state.close();
    },
  };
}
