import { expect, test, vi } from 'vitest';
import { Failure } from '../../../src/contract/failure.ts';
import { startEngine } from '../../support/engine.ts';
import { auditOf, configure, everythingIn } from '../../support/home.ts';
import { clientOf, hosting, tool } from './scripted.ts';

const tools = [
  tool('read', { path: { type: 'string' } }),
  tool('look', {}, { annotations: { readOnlyHint: true } }),
  tool('write'),
];
const cache = { read: 60 };

test('a result is shared by clients until the server is written to', async () => {
  const { home, text } = await hosting(tools, { cache });
  const other = await clientOf(home);
  const first = await text('s_read', { a: 1, b: 2 });
  expect(await other.text('s_read', { b: 2, a: 1 })).toBe(first);
  expect((await auditOf(home)).map((call) => call.cache)).toEqual(['miss', 'hit']);
  expect(await text('s_read', { a: 2 })).not.toBe(first);

  expect(await text('s_look')).not.toBe(await text('s_look'));
  expect(await text('s_read', { a: 1, b: 2 })).toBe(first);
  await other.text('s_write');
  expect(await text('s_read', { a: 1, b: 2 })).not.toBe(first);
});

test('a read that a write overlaps is not kept', async () => {
  const { text, server } = await hosting(tools, { cache });
  const slow = text('s_read', { ticks: 10 });
  await vi.waitUntil(() => server.calls().length === 1, 10_000);
  await text('s_write');
  const first = await slow;
  expect(await text('s_read', { ticks: 10 })).not.toBe(first);
});

test('an error is not kept, nor a result that took an answer from the user', async () => {
  const options = { capabilities: { elicitation: {} } };
  const { client, text, server } = await hosting(tools, { cache }, {}, { options });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));
  const reply = { content: [{ type: 'text', text: 'no' }], isError: true };
  for (const input of [{ reply }, { reply }, { ask: true }, { ask: true }])
    await text('s_read', input);
  expect(server.calls()).toHaveLength(4);
});

test('a new rule, or a shorter lifetime, applies to what is cached', async () => {
  const { text, home, config } = await hosting(tools, { cache });
  const change = (more) => configure(home, { servers: { s: { ...config.servers.s, ...more } } });
  const first = await text('s_read', { path: 'a' });
  change({ rules: { read: { deny: { path: ['a'] } } } });
  expect(await text('s_read', { path: 'a' })).toMatch(/^DENIED/);
  change({ cache: { read: 0.001 } });
  expect(await text('s_read', { path: 'a' })).not.toBe(first);
});

test('the results of a server with a credential stay off the disk, and with their caller', async () => {
  const { home } = await hosting(tools, { cache, env: { API_KEY: 'not-a-real-key' } });
  const { engine } = startEngine({}, { home });
  async function numberFor(name) {
    const call = { tool: 's_read', arguments: {}, client: 'test', caller: { id: name, name } };
    const result = await engine.call({ ...call, signal: new AbortController().signal });
    if (result instanceof Failure) throw result;
    return String(JSON.parse(result.output.text as string).number);
  }
  const first = await numberFor('ann');
  expect(await numberFor('ann')).toBe(first);
  expect(await numberFor('bob')).not.toBe(first);
  expect(everythingIn(home)).not.toContain(first);
});
