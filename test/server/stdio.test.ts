import { describe, expect, test, vi } from 'vitest';
import { splitLines } from '../../src/contract/line-splitter.ts';
import { spawnServer } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { auditOf, scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';

const initialize = (protocolVersion) => ({
  id: 'init',
  method: 'initialize',
  params: { protocolVersion, capabilities: {}, clientInfo: { name: 'script', version: '1' } },
});
const toolCall = (id, name, input) => ({
  id,
  method: 'tools/call',
  params: { name, arguments: input },
});

/** Pipes the lines in, ends the input, and gives all that came out. */
async function pipe(lines, home = scratchHome()) {
  const server = spawnServer(home);
  server.child.stdin.end(
    lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\n'),
  );
  expect(await server.exited).toEqual([0, null]);
  return { ...server, byId: (id) => server.replies.find((reply) => reply.id === id) };
}

test('takes a BOM, CRLF, blank lines, no jsonrpc and no final newline', async () => {
  const { replies } = await pipe([
    '\ufeff{"id":1,"method":"ping"}\r',
    '',
    ' \r',
    '{"id":0,"method":"ping","params":null,"extra":1}',
  ]);
  expect(replies).toEqual([
    { jsonrpc: '2.0', id: 1, result: {} },
    { jsonrpc: '2.0', id: 0, result: {} },
  ]);
});

test.each([
  ['{"id":1,', null, -32700],
  ['42', null, -32600],
  ['[]', null, -32600],
  ['{"id":1}', 1, -32600],
  ['{"id":1,"method":7}', 1, -32600],
  ['{"id":{},"method":"ping"}', null, -32600],
  ['{"jsonrpc":"1.0","id":1,"method":"ping"}', 1, -32600],
  ['{"id":1,"method":"nope"}', 1, -32601],
  ['{"id":1,"method":"tools/call","params":{"name":"nope"}}', 1, -32602],
  ['{"id":1,"method":"tools/call"}', 1, -32602],
  ['{"id":1,"method":"tcp_connect","params":["a",1]}', 1, -32602],
  ['{"id":1,"method":"ping","params":{"_meta":3}}', 1, -32602],
])('answers %s with an error, and goes on', async (line, id, code) => {
  const { replies, byId } = await pipe([line, { id: 'next', method: 'ping' }]);
  expect(byId(id).error.code).toBe(code);
  expect(byId('next').result).toEqual({});
  expect(replies).toHaveLength(2);
});

test('takes an empty list for no parameters', async () => {
  const server = spawnServer(scratchHome());
  server.send({ id: 1, method: 'tools/list', params: [] });
  expect((await server.replyTo(1)).result.tools).not.toEqual([]);
});

test('never answers a notification or a response', async () => {
  const { replies } = await pipe([
    { method: 'notifications/initialized' },
    { method: 'nope' },
    { id: 9, result: {} },
  ]);
  expect(replies).toEqual([]);
});

test('refuses a line past 16 MB by its id, and goes on', async () => {
  const { byId } = await pipe([
    toolCall(1, 'http_request', { body: 'x'.repeat(17 * 2 ** 20) }),
    { id: 2, method: 'ping' },
  ]);
  expect(byId(1).error).toMatchObject({ code: -32600, data: expect.stringContaining('16 MB') });
  expect(byId(2).result).toEqual({});
});

test('answers a call whose arguments are nested 100,000 deep', async () => {
  const origin = await startOrigin();
  const body = '['.repeat(100_000) + ']'.repeat(100_000);
  const line = `{"id":1,"method":"http_request","params":{"url":"${origin.url}","method":"POST","body":${body}}}`;
  const { byId } = await pipe([line], scratchHome(allowing(origin)));
  expect(byId(1).error.data).toMatch(/nested/);
});

describe('a batch', () => {
  const batch = [
    { id: 1, method: 'ping' },
    { method: 'notifications/initialized' },
    5,
    { id: 2, method: 'nope' },
  ];

  test('is answered as one under 2025-03-26', async () => {
    const { replies } = await pipe([initialize('2025-03-26'), batch, [{ method: 'nope' }]]);
    expect(replies).toHaveLength(2);
    expect(replies.find(Array.isArray)).toMatchObject([
      { id: 1, result: {} },
      { error: { code: -32600 } },
      { id: 2, error: { code: -32601 } },
    ]);
  });

  test('is refused under later revisions', async () => {
    expect((await pipe([initialize('2025-06-18'), batch])).byId(null).error.code).toBe(-32600);
  });
});

test('a plain script lists and calls tools with no handshake, on the same call path', async () => {
  const origin = await startOrigin();
  const home = scratchHome();
  const { byId, logs } = await pipe(
    [
      { id: 1, method: 'tools/list' },
      { id: 2, method: 'tcp_connect', params: { host: '127.0.0.1', port: origin.port } },
      { id: 3, method: 'tcp_connect', params: { host: '127.0.0.1' } },
      { id: 4, method: 'http_request', params: { url: origin.url } },
    ],
    home,
  );
  expect(byId(1).result.tools.map(({ name }) => name)).toContain('tcp_connect');
  expect(byId(2).result).toMatchObject({ status: 'SUCCESS', latency_ms: expect.any(Number) });
  expect(byId(3).error).toMatchObject({
    code: -32602,
    data: expect.stringContaining('port is required'),
  });
  expect(byId(4).error).toMatchObject({
    message: expect.stringMatching(/^DENIED/),
    data: { remedy: origin.host },
  });
  expect((await auditOf(home)).map(({ status }) => status)).toEqual([
    'OK',
    'INVALID_ARGUMENTS',
    'DENIED',
  ]);
  expect(logs).toContainEqual(
    expect.objectContaining({
      tool_name: 'tcp_connect',
      status: 'OK',
      request_id: expect.any(String),
      duration_ms: expect.any(Number),
    }),
  );
});

describe('when input ends', () => {
  test('before the first byte, it exits', async () => {
    expect((await pipe([])).replies).toEqual([]);
  });

  test('a quick call is answered, and a stalled one is stopped and audited', async () => {
    const quick = await startOrigin((_request, response) =>
      setTimeout(() => response.end('late'), 100),
    );
    const stalled = await startOrigin(() => {});
    const home = scratchHome(allowing(quick, stalled));
    const { byId } = await pipe(
      [
        initialize('2025-11-25'),
        toolCall(1, 'http_request', { url: quick.url }),
        toolCall(2, 'http_request', { url: stalled.url }),
      ],
      home,
    );
    expect(byId(1).result.structuredContent.body).toBe('late');
    expect(byId(2).error.message).toMatch(/Input ended/);
    expect(await auditOf(home)).toMatchObject([
      { client: 'script', status: 'OK' },
      { status: 'CANCELLED' },
    ]);
  });
});

describe('with a call in flight', () => {
  async function busyServer() {
    const origin = await startOrigin((_request, response) => response.write('part'));
    const home = scratchHome(allowing(origin));
    const server = spawnServer(home);
    server.send(toolCall(1, 'http_request', { url: origin.url }));
    await vi.waitUntil(() => origin.requests.length, 10_000);
    return { ...server, home, origin };
  }

  test('a cancel gets no reply', async () => {
    const { send, child, exited, replies, origin } = await busyServer();
    send({ method: 'notifications/cancelled', params: { requestId: 1 } });
    await vi.waitUntil(() => origin.openConnections() === 0, 5000);
    child.stdin.end();
    await exited;
    expect(replies).toEqual([]);
  });

  test.skipIf(process.platform === 'win32').each([
    ['SIGTERM', 'CANCELLED'],
    ['SIGKILL', 'UNKNOWN'],
  ])('%s leaves the call as %s', async (signal: any, status) => {
    const { child, exited, home } = await busyServer();
    child.kill(signal);
    await exited;
    expect(await auditOf(home)).toMatchObject([{ status }]);
  });
});

test('lines come out the same wherever the chunks are cut', () => {
  const text = fc.string({ unit: 'grapheme', maxLength: 12 });
  fc.assert(
    fc.property(fc.array(text), fc.integer({ min: 1, max: 9 }), (lines, step) => {
      const events = [];
      const splitter = splitLines(20, {
        line: (line) => events.push(line),
        overflow: () => events.push(null),
      });
      const bytes = Buffer.from(lines.join('\n'));
      for (let at = 0; at < bytes.length; at += step) splitter.write(bytes.subarray(at, at + step));
      splitter.end();
      const expected = lines.map((line) => (Buffer.byteLength(line) > 20 ? null : line.trim()));
      expect(events).toEqual(expected.filter((line) => line !== ''));
    }),
  );
});
