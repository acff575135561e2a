import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listeningOn } from '../../../src/extension/server/listening.ts';
import { listLive } from '../../../src/store/live.ts';
import { listServerCopies } from '../../../src/store/servers/states.ts';
import { createToken } from '../../../src/store/tokens.ts';
import { connect } from '../../support/client.ts';
import { auditOf, scratchDirectory, scratchHome } from '../../support/home.ts';
import { fixture } from '../../support/hosting.ts';
import { connectByUrl, freePort, holdPort } from '../../support/port.ts';
import { eventually } from '../../support/service.ts';

const openWindow = (home, port, ...args) =>
  connect(home, { args: [`--editor-port=${port}`, ...args] });
const heldBy = (home, port, { pid }) =>
  eventually(() => expect(listeningOn(home, port)).toMatchObject({ kind: 'held', pid }));
const bearing = (port, token) => ({
  url: `http://127.0.0.1:${port}/mcp`,
  headers: { Authorization: `Bearer ${token}` },
});

test.each(['closes', 'is killed'])(
  'a session goes on in the next window when the first %s',
  async (how) => {
    const [home, port] = [scratchHome(), await freePort()];
    const first = await openWindow(home, port);
    await heldBy(home, port, first);
    const second = await openWindow(home, port);
    const agent = await connectByUrl(bearing(port, createToken(home, 'ada')), 'agent');
    await agent.call('get_current_time');
    await eventually(() =>
      expect(listLive(home, 'listener')).toMatchObject([
        { visitors: [{ client: 'agent', token: 'ada' }] },
      ]),
    );

    if (how === 'closes') await first.client.close();
    else process.kill(first.pid, 'SIGKILL');
    await heldBy(home, port, second);
    await agent.call('get_current_time');
    expect(await auditOf(home)).toMatchObject([{ caller: 'ada' }, { caller: 'ada', status: 'OK' }]);
    expect(second.log()).not.toMatch(/"level":"(warn|error)"/);

    await second.client.close();
    await eventually(() => expect(listeningOn(home, port)).toEqual({ kind: 'vacant' }));
    await holdPort(port);
  },
);

test('it takes a token, no web page, and no session that it has ended', async () => {
  const home = scratchHome({ serve: { allowedOrigins: ['https://app.example.com'] } });
  const port = await freePort();
  await heldBy(home, port, await openWindow(home, port));
  const { url, headers } = bearing(port, createToken(home, 'ada'));
  const status = async (sent, method = 'POST') =>
    (await fetch(url, { method, headers: sent })).status;
  expect(await status({})).toBe(401);
  expect(await status({ ...headers, origin: 'https://app.example.com' })).toBe(403);

  const { transport } = await connectByUrl({ url, headers }, 'agent');
  const session = { 'mcp-session-id': transport.sessionId };
  const other = bearing(port, createToken(home, 'bob')).headers;
  expect(await status({ ...other, ...session }, 'DELETE')).toBe(404);
  expect(await status({ ...headers, ...session }, 'DELETE')).toBe(200);
  expect(await status({ ...headers, ...session }, 'DELETE')).toBe(404);
});

test("a client reads files.roots, and not the window's folders", async () => {
  const [workspace, listed] = [scratchDirectory(), scratchDirectory()];
  for (const folder of [workspace, listed]) writeFileSync(join(folder, 'a.txt'), 'text');
  const [home, port] = [scratchHome({ files: { roots: [listed] } }), await freePort()];
  const window = await openWindow(home, port, '--root', workspace);
  await heldBy(home, port, window);
  const agent = await connectByUrl(bearing(port, createToken(home, 'ada')), 'agent');
  const read = ({ call }, folder) => call('read_local_file', { path: join(folder, 'a.txt') });
  expect(await read(window, workspace)).toMatchObject({ text: 'text' });
  expect(await read(agent, listed)).toMatchObject({ text: 'text' });
  await expect(read(agent, workspace)).rejects.toThrow(/^DENIED/);
  expect(await auditOf(home)).toHaveLength(3);
});

test('the window and its HTTP clients share one limit', async () => {
  const home = scratchHome({ rateLimits: { get_current_time: '6/h' } });
  const port = await freePort();
  const window = await openWindow(home, port);
  await heldBy(home, port, window);
  const agent = await connectByUrl(bearing(port, createToken(home, 'ada')), 'agent');
  const calls = Array.from({ length: 20 }, (_, n) =>
    (n % 2 ? window : agent).call('get_current_time', {}),
  );
  const outcomes = await Promise.allSettled(calls);
  expect(outcomes.filter(({ status }) => status === 'fulfilled')).toHaveLength(6);
});

test("another home's port is reported, and taken once it is free", async () => {
  const [ours, theirs, port] = [scratchHome(), scratchHome(), await freePort()];
  const stranger = await openWindow(theirs, port);
  await heldBy(theirs, port, stranger);
  const window = await openWindow(ours, port);
  await eventually(() =>
    expect(listeningOn(ours, port)).toEqual({
      kind: 'blocked',
      reason: expect.stringContaining(`Port ${port} is held by another program or another editor.`),
    }),
  );
  await window.call('get_current_time', {});
  await stranger.client.close();
  await heldBy(ours, port, window);
});

test('the hosted servers of a window and of its HTTP clients are all listed, and end with it', async () => {
  const { entry, living } = fixture();
  const [home, port] = [scratchHome({ servers: { fx: entry } }), await freePort()];
  const window = await openWindow(home, port);
  await heldBy(home, port, window);
  const agent = await connectByUrl(bearing(port, createToken(home, 'ada')), 'agent');
  await Promise.all([window.call('fx_about', {}), agent.call('fx_about')]);
  expect([living().length, listServerCopies(home).length]).toEqual([2, 2]);
  await window.client.close();
  await eventually(() => expect(living()).toEqual([]));
});
