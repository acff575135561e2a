import { expect, test, vi } from 'vitest';
import { ANY_OBJECT } from '../../../src/contract/any-object.ts';
import { START_SERVER_METHOD, STATUS_METHOD } from '../../../src/contract/messages.ts';
import { connect, runCli } from '../../support/client.ts';
import { auditOf, configure } from '../../support/home.ts';
import { hosting, tool } from './scripted.ts';

const tools = ['read_a', 'read_b', 'write'].map((name) => tool(name));
const steps = [{ id: 'a', tool: 's_write', arguments: {} }];
const settings = {
  ownTools: {
    chain: {
      description: 'Tells the time.',
      workflow: { steps: [{ id: 'a', tool: 'get_current_time' }] },
    },
  },
  profiles: { reader: { tools: ['s_read_*', 'workflow', 'chain'] }, all: { servers: ['s'] } },
};
const setUp = (profile) => hosting(tools, {}, settings, { args: ['--profile', profile] });

test('a profile holds for lists, calls and the steps of workflows', async () => {
  const { names, text, server, home, client } = await setUp('reader');
  expect((await names()).sort()).toEqual([
    'chain',
    'read_result',
    's_read_a',
    's_read_b',
    'workflow',
  ]);
  for (const name of ['s_write', 'http_request']) {
    expect(await text(name)).toMatch(/^DENIED: \w+ is not in this client's profile/);
  }
  expect((await auditOf(home))[0]).toMatchObject({ status: 'DENIED', rule: 'profiles.reader' });
  expect(await text('workflow', { steps })).toMatch(/is not a tool.*Nothing was run/);
  expect(await text('chain')).toMatch(/get_current_time is not in this client's profile/);
  for (const method of [STATUS_METHOD, START_SERVER_METHOD]) {
    const request = client.request({ method, params: { key: 's' } }, ANY_OBJECT);
    await expect(request).rejects.toThrow(/not found/);
  }
  expect(server.calls()).toEqual([]);
  expect(await text('s_read_a')).toMatch(/number/);
});

test('a profile with a server has all its tools, and a change reaches a running client', async () => {
  const { names, text, client, home, config } = await setUp('all');
  expect(await names()).toEqual(['read_result', 's_read_a', 's_read_b', 's_write']);
  const onChange = vi.fn();
  client.setNotificationHandler('notifications/tools/list_changed', onChange);
  configure(home, { ...config, profiles: { all: {} } });
  expect(await text('s_write')).toMatch(/^DENIED/);
  await vi.waitFor(() => expect(onChange).toHaveBeenCalled(), 10_000);
});

test('the command line takes a profile, and one that is not known refuses everything', async () => {
  const { home, config } = await setUp('all');
  const under = (profile, ...args) => runCli(home, ...args, '--profile', profile);
  expect((await under('reader', 'tools')).stdout).not.toMatch(/s_write|http_request/);
  expect((await under('reader', 'servers')).stdout).toMatch(/2 tools/);
  expect(await under('reader', 'call', 's_write')).toMatchObject({ code: 3 });
  expect((await under('all', 'call', 's_write')).stdout).toMatch(/number/);

  const refusal = /no profile "raeder".*Did you mean "reader"/;
  await expect(connect(home, { args: ['--profile', 'raeder'] })).rejects.toThrow(refusal);
  for (const command of [['tools'], ['call', 'get_current_time']]) {
    expect(await under('raeder', ...command)).toMatchObject({
      code: 7,
      stderr: expect.stringMatching(refusal),
    });
  }
  configure(home, { ...config, profiles: { odd: { tools: ['s_wirte'], servers: ['z'] } } });
  expect((await runCli(home, 'doctor')).stdout).toMatch(
    /FAIL +profiles .*"s_wirte".*no server "z"/,
  );
});
