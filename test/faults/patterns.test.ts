import { describe, expect, test, vi } from 'vitest';
import { allowing } from '../support/engine.ts';
import { auditOf, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { eventually, rpc } from '../support/service.ts';
import { answer, verbatim } from '../support/verbatim.ts';
import { cappedServer } from './capped.ts';

/** Backtracking would take 2^50,000 steps to find that these do not match. */
const PATTERN = '^(a+)+$';
const TEXT = `${'a'.repeat(50_000)}!`;
const EMPTY = answer('{"content":[],"structuredContent":{}}');

describe('a pattern that would backtrack for ever is decided', () => {
  test('in a network rule', async () => {
    const origin = await startOrigin();
    const { allow } = allowing(origin).network;
    const { call, expectWell } = cappedServer(
      scratchHome({ network: { allow, deny: ['/^http:\\/\\/.*\\/(a+)+$/'] } }),
    );
    const url = `${origin.url}/${'a'.repeat(4000)}`;
    expect(await call('http_request', { url: `${url}!` })).toMatchObject({ status: 200 });
    expect(await call('http_request', { url })).toMatch(/^DENIED/);
    await expectWell();
  });

  test("in a rule on a hosted tool's arguments, and in that tool's schemas", async () => {
    const schema = { type: 'object', properties: { text: { type: 'string', pattern: PATTERN } } };
    const tool = JSON.stringify({ name: 'fussy', inputSchema: schema, outputSchema: schema });
    const rules = { fussy: { deny: { text: [`regex:${PATTERN}`] } } };
    const { call, expectWell } = cappedServer(
      scratchHome({ servers: { v: { ...verbatim(tool), rules } } }),
    );
    expect(await call('v_fussy', { text: TEXT, lines: [EMPTY] })).toEqual({});
    expect(await call('v_fussy', { text: 'aaa' })).toMatch(/^DENIED/);
    const long = answer(JSON.stringify({ content: [], structuredContent: { text: TEXT } }));
    expect(await call('v_fussy', { lines: [long] })).toMatch(/The call succeeded/);
    await expectWell();
  });

  test("in the schema of a user's own tool", async () => {
    const origin = await startOrigin();
    const input = { text: { type: 'string', pattern: PATTERN } };
    const fussy = { description: 'Gets.', input, http: { url: `${origin.url}/{{text}}` } };
    const { call, expectWell } = cappedServer(
      scratchHome({ ...allowing(origin), ownTools: { fussy } }),
    );
    expect(await call('fussy', { text: TEXT })).toMatch(/^INVALID_ARGUMENTS: text .*matches/);
    expect(await call('fussy', { text: 'aaa' })).toMatchObject({ status: 200 });
    await expectWell();
  });

  test('in a filter, and is plain text to find', async () => {
    const origin = await startOrigin(reply(JSON.stringify([TEXT, 'aaa', PATTERN])));
    const { call, expectWell } = cappedServer(scratchHome(allowing(origin)));
    const { handle } = await call('http_request', { url: origin.url });
    const select = "$[?match(@, '(a+)+')]";
    expect(await call('read_result', { handle, select })).toMatchObject({ body: '["aaa"]' });
    expect(await call('read_result', { handle, find: PATTERN })).toMatchObject({ matches: 1 });
    await expectWell();
  });
});

test('a filter that is slow even in linear time ends at the deadline, and calls go on', async () => {
  const noise = Array.from({ length: 2e6 }, (_, at) => (Math.sin(at * at) > 0 ? 'a' : 'b')).join(
    '',
  );
  const origin = await startOrigin(reply(JSON.stringify([noise])));
  const { call, replies, expectWell } = cappedServer(scratchHome(allowing(origin)));
  const select = "$[?search(@, '[ab]*a[ab]{999}[ab]{999}[cd]')]";
  const slow = call('http_request', { url: origin.url, select, timeout: 3 });
  await expectWell();
  expect(replies.has(1)).toBe(false);
  expect((await slow).note).toContain('the deadline passed first');
  await expectWell();
});

test('a search that almost matches everywhere lets other calls go on, and can be cancelled', async () => {
  const origin = await startOrigin(reply('a'.repeat(60e6)));
  const home = scratchHome(allowing(origin));
  const { call, write, expectWell } = cappedServer(home);
  const { handle } = await call('http_request', { url: origin.url });
  write(JSON.stringify(rpc('read_result', { handle, find: `${'a'.repeat(499)}b` }, 'slow')));
  const search = async () => (await auditOf(home)).find((one) => one.tool_name === 'read_result');
  await vi.waitUntil(search, 10_000);
  for (let count = 0; count < 5; count++) await expectWell();
  write(JSON.stringify({ method: 'notifications/cancelled', params: { requestId: 'slow' } }));
  await eventually(async () => expect((await search()).status).toBe('CANCELLED'));
});
