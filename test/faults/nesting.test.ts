import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { allowing } from '../support/engine.ts';
import { configure, scratchDirectory, scratchHome } from '../support/home.ts';
import { logOf } from '../support/hosting.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { rpc } from '../support/service.ts';
import { answer, logged, progress, verbatim } from '../support/verbatim.ts';
import { cappedServer, cappedService, expectBoundedMemory } from './capped.ts';

const DEPTH = 100_000;
const LISTS = '['.repeat(DEPTH) + ']'.repeat(DEPTH);
const OBJECTS = `${'{"a":'.repeat(DEPTH)}1${'}'.repeat(DEPTH)}`;
const NESTED = /nested more than \d+ deep|levels of nesting/;

const ENVELOPE =
  '"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities"';

/** Where a request can be deep, and its members after `id`. */
const REQUESTS = Object.entries({
  arguments: `"method":"tools/call","params":{"name":"json_parse","arguments":{"text":${OBJECTS}}}`,
  _meta: `"method":"tools/call","params":{"name":"get_current_time","_meta":{"a":${LISTS}}}`,
  capabilities: `"method":"initialize","params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"a","version":"1"},"capabilities":{"experimental":${OBJECTS}}}`,
  envelope: `"method":"tools/list","params":{"_meta":{${ENVELOPE}:{"experimental":${OBJECTS}}}}`,
  'the name of a prompt': `"method":"prompts/get","params":{"name":${LISTS}}`,
  'the id of a task': `"method":"tasks/get","params":{"taskId":${LISTS}}`,
  'a subscription': `"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":[${LISTS}]}}`,
});

describe('JSON nested 100,000 deep in a request', () => {
  test('is refused by name over stdio, before and after the first call', async () => {
    const { write, replyTo, expectWell } = cappedServer(scratchHome());
    for (const round of ['first', 'later']) {
      for (const [place, members] of REQUESTS) {
        write(`{"jsonrpc":"2.0","id":"${round} ${place}",${members}}`);
        expect(JSON.stringify(await replyTo(`${round} ${place}`)), place).toMatch(NESTED);
      }
      await expectWell();
    }
  });

  test('is refused by name over HTTP and a WebSocket', async () => {
    const service = await cappedService(scratchHome());
    const socket = service.openSocket();
    await once(socket, 'open');
    for (const [place, members] of REQUESTS) {
      const request = `{"jsonrpc":"2.0","id":1,${members}}`;
      expect(JSON.stringify((await service.send(request)).body), place).toMatch(NESTED);
      socket.send(request);
      expect(String(await once(socket, 'message')), place).toMatch(NESTED);
    }
    expect((await service.send(rpc('get_current_time'))).body).toHaveProperty('result');
    expectBoundedMemory(service.child);
  });

  test('is no id, and no message by itself', async () => {
    const { write, replyTo, replies, expectWell } = cappedServer(scratchHome());
    write(`{"jsonrpc":"2.0","id":${LISTS},"method":"ping"}`);
    expect((await replyTo(null)).error.data).toBe('id must be a string or an integer.');
    write(LISTS);
    expect(await replyTo(undefined)).toMatchObject([{ error: { code: -32600 } }]);
    write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${LISTS}}}`);
    await expectWell();
    expect(replies.size).toBe(3);
  });
});

describe.each([
  ['lists', LISTS],
  ['objects', OBJECTS],
])('a text of %s nested 100,000 deep', (_kind, deep) => {
  const isItsStart = (text) => text.length > 1000 && deep.startsWith(text);

  test('is paged as a response, and select says why it was not applied', async () => {
    const origin = await startOrigin(reply(deep, { 'content-type': 'application/json' }));
    const { call, expectWell } = cappedServer(scratchHome(allowing(origin)));
    const { body, handle } = await call('http_request', { url: origin.url });
    expect(body).toSatisfy(isItsStart);
    const selected = await call('http_request', { url: origin.url, select: '$..a' });
    expect(selected).toMatchObject({ status: 200, note: expect.stringMatching(NESTED) });
    expect(JSON.stringify(await call('read_result', { handle, select: '$..a' }))).toMatch(NESTED);
    expect(await call('json_parse', { handle })).toMatch(NESTED);
    await expectWell();
  });

  test('is refused by json_parse, and paged as a file', async () => {
    const root = scratchDirectory();
    const path = join(root, 'deep.json');
    writeFileSync(path, deep);
    const { call, expectWell } = cappedServer(scratchHome(), { args: ['--root', root] });
    expect(await call('json_parse', { text: deep })).toMatch(NESTED);
    expect((await call('read_local_file', { path })).text).toSatisfy(isItsStart);
    expect((await call('read_local_file', { path, select: '$..a' })).note).toMatch(NESTED);
    await expectWell();
  });
});

describe.each([
  ['no secrets', {}],
  ['a key to mask', { env: { API_KEY: 'abcdef0123456789' } }],
])('a hosted server with %s, which sends JSON nested 100,000 deep', (_what, more) => {
  function start(...tools) {
    const home = scratchHome({ servers: { v: { ...verbatim(...tools), ...more } } });
    const server = cappedServer(home);
    return { ...server, home, say: (...lines) => server.call('v_say', { lines }) };
  }
  const FINE = answer('{"content":[],"structuredContent":{"fine":true}}');

  test('in an answer, fails that call alone', async () => {
    const { say, expectWell } = start();
    for (const member of ['structuredContent', '_meta'])
      expect(await say(answer(`{"content":[],"${member}":${OBJECTS}}`))).toMatch(NESTED);
    expect(await say(answer(`{"content":${LISTS}}`))).toMatch(NESTED);
    expect(await say(`"id":$ID,"error":{"code":1,"message":"No","data":${LISTS}}`)).toBe('No');
    expect(await say(FINE)).toEqual({ fine: true });
    await expectWell();
  });

  test('beside its answer, still has that passed on', async () => {
    const { say, expectWell } = start();
    const stray = `"id":77,"result":${OBJECTS}`;
    const question = `"id":"q","method":"elicitation/create","params":${OBJECTS}`;
    for (const line of [logged(LISTS), progress(`"progress":1,"a":${LISTS}`), stray, question])
      expect(await say(line, FINE)).toEqual({ fine: true });
    await expectWell();
  });

  test("in a tool's schema, loses only that tool", async () => {
    const { say, call, home, expectWell } = start(`{"name":"deep","inputSchema":${OBJECTS}}`);
    expect(await say(FINE)).toEqual({ fine: true });
    expect(await call('v_deep')).toMatch(/^INVALID_ARGUMENTS/);
    expect(logOf(home, 'v')).toMatch(/deep in tools\/list is nested more than/);
    await expectWell();
  });
});

test('an argument that is sent as JSON text 100,000 deep is refused', async () => {
  const origin = await startOrigin();
  const { call, expectWell } = cappedServer(scratchHome(allowing(origin)));
  expect(await call('http_request', { url: origin.url, query: OBJECTS })).toMatch(NESTED);
  expect(
    await call('workflow', { steps: `[{"id":"a","tool":"json_parse","arguments":${OBJECTS}}]` }),
  ).toMatch(NESTED);
  const select = `$[?${'('.repeat(DEPTH)}@${')'.repeat(DEPTH)}]`;
  expect(await call('json_parse', { text: '[]', select })).toMatch(/at most 2000 characters/);
  await expectWell();
});

test('settings nested 100,000 deep refuse calls until they are mended', async () => {
  const home = scratchHome(`{"network":{"allow":${LISTS}}}`);
  const { call, expectWell } = cappedServer(home);
  expect(await call('get_current_time')).toMatch(/^CONFIG: .*nested/s);
  configure(home, {});
  await expectWell();
});
