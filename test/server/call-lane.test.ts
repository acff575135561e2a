import { describe, expect, test, vi } from 'vitest';
import { spawnServer } from '../support/client.ts';
import { auditOf, scratchHome } from '../support/home.ts';
import { connectHosting, fixture, logOf } from '../support/hosting.ts';

const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientInfo': { name: 'first', version: '1' },
  'io.modelcontextprotocol/clientCapabilities': {},
};

const hostingHome = () => scratchHome({ servers: { fx: fixture('--era', 'old').entry } });

function start(envelope) {
  const home = hostingHome();
  const server = spawnServer(home);
  const send = (id, name, input = {}, meta = {}) =>
    server.send({
      id,
      method: 'tools/call',
      params: { name, arguments: input, _meta: { ...envelope, ...meta } },
    });
  /** All that was sent for a call, less what belongs to none. */
  async function call(id, ...rest) {
    const from = server.replies.length;
    send(id, ...rest);
    await server.replyTo(id);
    return server.replies
      .slice(from)
      .filter(({ method }) => !method?.endsWith('list_changed'))
      .map(({ id: _id, ...message }) => message);
  }
  return { ...server, home, call, begin: send };
}

describe.each([
  ['old', undefined],
  ['new', ENVELOPE],
])('in the %s era', (era, envelope) => {
  test.each([
    ['a result', 'fx_echo', { text: 'a' }],
    ['progress', 'fx_work', { steps: 2 }, { progressToken: 'p' }],
    ['a failure', 'json_parse', { text: '{' }],
    ["a server's error", 'fx_refuse', {}],
    ['an unknown tool', 'nothing_like_it', {}],
  ])('a later call gets %s just as the first did from the SDK', async (_what, ...given) => {
    const { call } = start(envelope);
    const first = await call(1, ...given);
    expect(await call(2, ...given)).toEqual(first);
  });

  test('a later call can be cancelled, and is then not answered', async () => {
    const { call, begin, send, replies, home } = start(envelope);
    await call(1, 'fx_echo');
    begin(2, 'fx_wait', {}, { progressToken: 'p' });
    await vi.waitUntil(() => replies.some(({ params }) => params?.progressToken === 'p'));
    send({ method: 'notifications/cancelled', params: { requestId: 2, _meta: envelope } });
    await vi.waitUntil(() => logOf(home, 'fx').includes('The wait was cancelled.'));
    await call(3, 'fx_echo');
    expect(replies.filter(({ id }) => id === 2)).toEqual([]);
    expect((await auditOf(home)).map(({ status }) => status)).toEqual(['OK', 'CANCELLED', 'OK']);
  });

  test('a later call can put a question to its client', async () => {
    const capabilities = { elicitation: { form: {} } };
    const { client, say } = await connectHosting(hostingHome(), { era, capabilities });
    client.setRequestHandler('elicitation/create', () => ({
      action: 'accept',
      content: { name: 'there' },
    }));
    for (let count = 0; count < 3; count++) expect(await say('fx_elicit')).toBe('Hello, there');
  });
});

test('a call with another envelope is checked afresh', async () => {
  const { call, home } = start(ENVELOPE);
  await call(1, 'get_current_time');
  const broken = { 'io.modelcontextprotocol/clientCapabilities': 7 };
  expect(await call(2, 'get_current_time', {}, broken)).toMatchObject([
    { error: { code: -32602 } },
  ]);
  const renamed = { 'io.modelcontextprotocol/clientInfo': { name: 'second', version: '1' } };
  await call(3, 'get_current_time', {}, renamed);
  expect((await auditOf(home)).map(({ client }) => client)).toEqual(['first', 'second']);
});
