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

describe('once calls take the short way', () => {
  const toolCall = (id, name, input = {}, _meta = undefined) => ({
    id,
    method: 'tools/call',
    params: { name, arguments: input, _meta },
  });
  const atOnce = ({ child }, ...messages) =>
    child.stdin.write(messages.map((message) => `${JSON.stringify(message)}\n`).join(''));

  test('none overtakes a message that was sent before it', async () => {
    const server = start(undefined);
    await server.call(1, 'get_current_time');
    const clientInfo = { name: 'late', version: '1' };
    const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo };
    const ping = { id: 'ping', method: 'ping' };
    atOnce(server, { id: 2, method: 'initialize', params }, ping, toolCall(3, 'get_current_time'));
    await server.replyTo(3);
    expect((await auditOf(server.home)).at(-1).client).toBe('late');
  });

  test('a cancel ends one of the calls that share an id, and the other is answered', async () => {
    const server = start(undefined);
    await server.call(1, 'fx_echo');
    const cancel = { method: 'notifications/cancelled', params: { requestId: 2 } };
    atOnce(server, toolCall(2, 'fx_echo', { text: 'kept' }), toolCall(2, 'fx_wait'), cancel);
    expect((await server.replyTo(2)).result.structuredContent).toEqual({ text: 'kept' });
  });

  test('an envelope on a connection of the old era does not change the form of results', async () => {
    const { call, send, replyTo } = start(ENVELOPE);
    send({ id: 0, method: 'ping' });
    await replyTo(0);
    const first = await call(1, 'json_parse', { text: '1' });
    expect(await call(2, 'json_parse', { text: '1' })).toEqual(first);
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
