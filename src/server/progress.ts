import type { Fields } from '../contract/peer.ts';
import type { Request } from './request.ts';

/** Reports to whichever request `current` gives, if that asked for it. */
export function progressReporter(current: () => Request) {
  let last = 0;
  let counted = 0;

  function send(params: Fields): void {
    const request = current();
    const progressToken = request._meta?.progressToken;
    if (progressToken === undefined) return;
    const notification = { method: 'notifications/progress', params: { ...params, progressToken } };
    request.notify(notification).catch(() => {});
  }

  return {
    /** A message of ours counts as one. */
    ours: (message: string) => send({ progress: (counted = ++last), message }),
    /** A server's numbers stay as they are, unless ours came first: progress must rise. */
    theirs(this: void, { progress, total, ...rest }: Fields): void {
      const shift = counted && counted + 1;
      last = Number(progress) + shift;
      send({
        ...rest,
        progress: last,
        total: typeof total === 'number' ? total + shift : undefined,
      });
    },
  };
}
