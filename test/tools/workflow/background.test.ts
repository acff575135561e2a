import { expect, test } from 'vitest';
import { connect } from '../../support/client.ts';
import { auditOf } from '../../support/home.ts';
import { never, startService } from './service.ts';

const workflowsIn = async (home) =>
  (await auditOf(home)).filter((call) => call.tool_name === 'workflow' && call.arguments.steps);

test('a job answers at once, is polled to its result, and is audited when it really ends', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const { flow, post, call, home, origin } = await startService({ '/slow': () => held });
  const { job, status } = await flow([post('a', '/a'), post('b', '/slow')], { background: true });
  expect(status).toBe('running');

  await expect.poll(() => origin.requests.length).toBe(2);
  expect(await call('workflow', { job, timeout: 0.01 })).toMatchObject({
    status: 'running',
    steps: { a: 'ok', b: 'running' },
  });
  expect(await workflowsIn(home)).toMatchObject([{ status: 'RUNNING' }]);

  release('{"made":true}');
  expect(await call('workflow', { job })).toMatchObject({ status: 'done', body: '{"made":true}' });
  await expect.poll(() => workflowsIn(home)).toMatchObject([{ status: 'OK' }]);
});

test('cancelling a job stops its call and says what it had done', async () => {
  const { flow, post, call, origin, seen } = await startService({ '/stuck': never });
  const { job } = await flow([post('a', '/a'), post('b', '/stuck'), post('c', '/c')], {
    background: true,
  });
  await expect.poll(() => origin.requests.length).toBe(2);
  expect(await call('workflow', { job, cancel: true })).toMatchObject({
    status: 'cancelled',
    body: 'It was cancelled. Took effect: a. May have taken effect: b. Not run: c.',
  });
  await expect.poll(origin.openConnections).toBe(0);
  expect(seen()).toHaveLength(2);
});

test("a poll gives a job's failure, and refuses a job that is not known", async () => {
  const { flow, get, call } = await startService({ '/gone': [410, '{}'] });
  const { job } = await flow([get('a', '/gone')], { background: true });
  await expect(call('workflow', { job })).rejects.toThrow('FAILED: Step "a" failed: HTTP 410');
  await expect(call('workflow', { job: 'other' })).rejects.toThrow('job is not known');
});

test('a client hears progress, and its job ends when it leaves', async () => {
  const { post, home, origin } = await startService({ '/stuck': never });
  const { call, client } = await connect(home);
  const heard = [];
  const onprogress = ({ message }) => heard.push(message);
  await call('workflow', { steps: [post('each', '/', { for_each: [1, 2] })] }, { onprogress });
  expect(heard[0]).toBe('each: 1 of 2 items called');

  await call('workflow', { steps: [post('a', '/stuck')], background: true });
  await expect.poll(() => origin.requests.length).toBe(3);
  await client.close();
  await expect.poll(origin.openConnections).toBe(0);
  await expect
    .poll(() => workflowsIn(home))
    .toMatchObject([{ status: 'OK' }, { status: 'CANCELLED' }]);
});
