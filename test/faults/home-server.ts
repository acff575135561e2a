import { connect } from '../support/client.ts';
import { startOrigin } from '../support/origin.ts';

const HEAP_CAP = '--max-old-space-size=64';

/** Answers /cached with a response that is fresh for a minute, /bytes/N with N bytes, /never never. */
export async function faultOrigin() {
  const origin = await startOrigin(({ url }, response) => {
    const [, kind, bytes] = url.split('/');
    // To a server whose clock is ahead, a dated response would be stale on arrival.
    response.sendDate = false;
    if (kind === 'cached') response.setHeader('cache-control', 'max-age=60');
    if (kind !== 'never') response.end(kind === 'bytes' ? Buffer.alloc(+bytes, 'word ') : 'hello');
  });
  const settings = (limit = '1000/s') => ({
    network: { allow: [origin.host] },
    rateLimits: { http_request: limit },
  });
  return { ...origin, settings };
}

/** The built server with a small heap. A call that takes 15 s counts as one with no answer. */
export async function cappedServer(home, origin, { nodeOptions = '', env = {} } = {}) {
  const server = await connect(home, {
    env: { ...env, NODE_OPTIONS: `${HEAP_CAP} ${nodeOptions}` },
  });
  const call = (tool, input = {}) => server.call(tool, input, { timeout: 15_000 });
  const get = (path = '/', more = {}) => call('http_request', { url: origin.url + path, ...more });

  /** How many of these calls the rate limit lets through. */
  async function admitted(tries) {
    const outcomes = await Promise.allSettled(Array.from({ length: tries }, () => get()));
    const refusals = outcomes.filter((outcome) => outcome.status === 'rejected');
    const unexpected = refusals.find(({ reason }) => !reason.message.startsWith('RATE_LIMITED'));
    if (unexpected) throw unexpected.reason;
    return tries - refusals.length;
  }
  return { ...server, call, get, admitted };
}
