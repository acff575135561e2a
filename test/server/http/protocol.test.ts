import { on, once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openConnection } from '../../../src/server/http/connection.ts';
import { checkArguments, mirroredIn } from '../../../src/server/http/new-era.ts';
import { scratchHome } from '../../support/home.ts';
import { eventually, rpc, startService } from '../../support/service.ts';

const TIME = { name: 'get_current_time' };

test('a reply is plain JSON, with or without a session', async () => {
  const { send, session, newEra } = await startService(scratchHome());
  const h2c = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
  const replies = [
    await send(rpc('tools/call', TIME), await session()),
    await send(...newEra('tools/call', TIME)),
    await send(rpc('tools/call', TIME), { headers: { accept: '*/*', ...h2c } }),
  ];
  for (const reply of replies) {
    expect(reply.headers['content-type']).toBe('application/json');
    expect(reply.body).toMatchObject({ id: 1, result: { structuredContent: {} } });
  }
});

test('each bad request gets its own status and code', async () => {
  const { send, session, newEra, url } = await startService(scratchHome());
  const call = (headers) => newEra('tools/call', TIME, { headers });
  const future = { _meta: { 'io.modelcontextprotocol/protocolVersion': '2099-01-01' } };
  const cases: [string, readonly any[], number, number?][] = [
    ['not JSON', ['{"id":'], 400, -32700],
    ['not a message', ['7'], 400, -32600],
    ['a form', [rpc('ping'), { headers: { 'content-type': 'text/plain' } }], 415, -32000],
    ['another path', [rpc('ping'), { to: `${url}x` }], 404, -32000],
    ['GET with no session', [undefined, { method: 'GET' }], 405, -32000],
    ['PUT', [rpc('ping'), { ...(await session()), method: 'PUT' }], 405, -32000],
    ['an unknown session', [rpc('ping'), { headers: { 'mcp-session-id': 'x' } }], 404, -32000],
    [
      'an unknown old revision',
      [rpc('ping'), { headers: { 'mcp-protocol-version': '1999-01-01' } }],
      400,
      -32000,
    ],
    [
      'an unknown new revision',
      newEra('tools/list', future, { headers: { 'mcp-protocol-version': '2099-01-01' } }),
      400,
      -32022,
    ],
    ['no envelope', [rpc('tools/list'), call({})[1]], 400, -32602],
    ['no revision header', call({ 'mcp-protocol-version': '' }), 400, -32020],
    ['no method header', call({ 'mcp-method': '' }), 400, -32020],
    ['another method header', call({ 'mcp-method': 'tools/list' }), 400, -32020],
    ['another name header', call({ 'mcp-name': 'json_parse' }), 400, -32020],
    ['an encoded name header', call({ 'mcp-name': `=?base64?${btoa(TIME.name)}?=` }), 200],
    ['an unknown method', newEra('no/such'), 404, -32601],
    ["the editor's own method", [rpc('toolgate/status')], 200, -32601],
    ['a batch', [[rpc('ping')], await session()], 400, -32600],
  ];
  for (const [what, [body, options], status, code] of cases) {
    const reply = await send(body, options);
    expect([what, reply.status, reply.body.error?.code]).toEqual([what, status, code]);
  }
});

test('headers that mirror arguments must match them', () => {
  const zone = { properties: { id: { type: 'integer', 'x-mcp-header': 'Zone' } } };
  const mirrored = mirroredIn({ properties: { region: { 'x-mcp-header': 'Region' }, zone } });
  const check = (headers, input) => () => checkArguments(headers, mirrored, input);
  const headers = { 'mcp-param-region': '=?base64?w6k=?=', 'mcp-param-zone': '7' };
  expect(check(headers, { region: 'é', zone: { id: 7 } })).not.toThrow();
  expect(check({}, { region: null })).not.toThrow();
  expect(check(headers, { zone: { id: 8 } })).toThrow('Mcp-Param-Zone header does not match');
  expect(check({}, { region: 'eu' })).toThrow('Mcp-Param-Region header is missing');
  expect(check({ 'mcp-param-region': '=?base64?w6k?=' }, { region: 'é' })).toThrow('not match');
});

test('2025-03-26 has batches', async () => {
  const { send, session } = await startService(scratchHome());
  const note = { jsonrpc: '2.0', method: 'notifications/initialized' };
  const within = await session({ protocolVersion: '2025-03-26' });
  const { body } = await send([rpc('tools/call', TIME, 'a'), note, rpc('ping', {}, 'b')], within);
  expect(body.map(({ id }) => id)).toEqual(['a', 'b']);
  expect((await send([note], within)).status).toBe(202);
});

test('pipelined requests are answered in order', async () => {
  const { url, token } = await startService(scratchHome());
  const requests = [1, 2, 3].map((id) => {
    const body = JSON.stringify(rpc('tools/call', TIME, id));
    const headers = [
      'POST /mcp HTTP/1.1',
      'host: localhost',
      `authorization: Bearer ${token}`,
      'content-type: application/json',
      `content-length: ${body.length}`,
      `connection: ${id === 3 ? 'close' : 'keep-alive'}`,
    ];
    return [...headers, '', body].join('\r\n');
  });
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.write(requests.join(''));
  expect((await text(socket)).match(/"id":\d/g)).toEqual(['"id":1', '"id":2', '"id":3']);
});

test('a WebSocket outlives a bad message', async () => {
  const socket = (await startService(scratchHome())).openSocket();
  const messages = on(socket, 'message');
  await once(socket, 'open');
  socket.send('{');
  socket.send(JSON.stringify(rpc('get_current_time'), null, 2));
  const next = async () => JSON.parse((await messages.next()).value[0]);
  expect(await next()).toMatchObject({ id: null, error: { code: -32700 } });
  expect(await next()).toMatchObject({ id: 1, result: { timezone: expect.any(String) } });
});

async function withOpenRequest(pooled) {
  const server = new Server({ name: 'test', version: '1' });
  server.fallbackRequestHandler = () => new Promise(() => {});
  const serve = (transport) => serveStdio(() => server, { transport });
  const connection = openConnection({ serve, pooled });
  onTestFinished(() => connection.close('The test is over.'));
  const request = outlet();
  connection.receive(rpc('wait'), request);
  await eventually(() => expect(server.transport).toBeDefined());
  return { server, connection, request };
}

const outlet = () => ({ push: vi.fn((_message: any) => true), answer: vi.fn() });

test('a server reaches a session on its stream, or else with a request that is open', async () => {
  const { server, connection, request } = await withOpenRequest(false);
  for (const stream of [undefined, outlet()]) {
    connection.stream = stream;
    const { push } = stream ?? request;
    const pong = server.ping();
    await eventually(() => expect(push).toHaveBeenCalledOnce());
    connection.receive({ jsonrpc: '2.0', id: push.mock.calls[0][0].id, result: {} }, outlet());
    expect(await pong).toEqual({});
  }
});

test('in a pool, what belongs to no request goes to nobody', async () => {
  const { server, request } = await withOpenRequest(true);
  await expect(server.ping()).rejects.toThrow(/no stream open/);
  expect(request.push).not.toHaveBeenCalled();
});
