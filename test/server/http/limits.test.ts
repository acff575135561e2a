import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { openBacklog } from '../../../src/server/http/backlog.ts';
import { createToken } from '../../../src/store/tokens.ts';
import { runCli } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, scratchHome } from '../../support/home.ts';
import { startOrigin } from '../../support/origin.ts';
import { fc } from '../../support/property.ts';
import { eventually, rpc, startService, WAYS } from '../../support/service.ts';

test('a body or a message past the limit is refused', async () => {
  const service = await startService(scratchHome({ serve: { maxBodyMegabytes: 0.01 } }));
  const large = rpc('json_parse', { text: '1'.repeat(20_000) });
  for (const headers of [{}, { 'transfer-encoding': 'chunked' }]) {
    const { status, body } = await service.send(large, { headers });
    expect([status, body.error.message]).toEqual([
      413,
      expect.stringContaining('maxBodyMegabytes'),
    ]);
  }
  const socket = service.openSocket();
  await once(socket, 'open');
  socket.send(JSON.stringify(large));
  expect((await once(socket, 'close'))[0]).toBe(1009);
});

test('connections past the limit are turned away, until one ends', async () => {
  const service = await startService(scratchHome({ serve: { maxConnections: 1 } }));
  const socket = service.openSocket();
  await once(socket, 'open');
  await expect(service.send(rpc('ping'))).rejects.toThrow();
  socket.close();
  await eventually(async () => expect((await service.send(rpc('ping'))).status).toBe(200));
});

test("at the limit, a session takes the place of its own token's stalest, and of no other", async () => {
  const home = scratchHome({ serve: { maxSessions: 2 } });
  const token = createToken(home, 'bob');
  const { session, send, open, openSocket } = await startService(home);
  const [listening, stale] = [await session(), await session()];
  await open(undefined, { ...listening, method: 'GET' });
  await expect(session({ token })).rejects.toThrow('503');
  await expect(once(openSocket({ token }), 'open')).rejects.toThrow('503');
  await session();
  expect((await send(rpc('ping'), listening)).status).toBe(200);
  expect((await send(rpc('ping'), stale)).status).toBe(404);
});

test('an idle session ends with its work, and one with a stream stays', async () => {
  const origin = await startOrigin(() => {});
  const home = scratchHome({ ...allowing(origin), serve: { idleSeconds: 2 } });
  const { session, send, open } = await startService(home);
  const listening = await session();
  await open(undefined, { ...listening, method: 'GET' });
  const idle = await session();
  const steps = [{ id: 'a', tool: 'http_request', arguments: { url: origin.url } }];
  await send(rpc('workflow', { steps, background: true }), idle);
  await eventually(async () => expect((await auditOf(home))[0].status).toBe('CANCELLED'));
  expect((await send(rpc('ping'), idle)).status).toBe(404);
  expect((await send(rpc('ping'), listening)).status).toBe(200);
});

describe('clients that stop reading', () => {
  test('never leave more than the limit unread, and are not cut off below it', () => {
    const steps = fc.array(fc.tuple(fc.nat(5), fc.integer({ min: -60, max: 60 })), {
      size: 'large',
    });
    fc.assert(
      fc.property(steps, (changes) => {
        const backlog = openBacklog(100);
        const sinks = Array.from({ length: 6 }, () => ({
          writableLength: 0,
          destroyed: false,
          destroy() {
            expect(sum()).toBeGreaterThan(100);
            this.destroyed = true;
          },
        }));
        const unread = () => sinks.map((sink) => (sink.destroyed ? 0 : sink.writableLength));
        const sum = () => unread().reduce((a, b) => a + b);
        for (const [index, change] of changes) {
          const sink = sinks[index];
          sink.writableLength = Math.max(0, sink.writableLength + change);
          if (change > 0) backlog(sink);
          expect(sum()).toBeLessThanOrEqual(100);
        }
      }),
    );
  });

  test('are cut off before one that has just been sent more', () => {
    const backlog = openBacklog(100);
    const sinks = [30, 30, 30, 50].map((writableLength) => ({
      writableLength,
      destroyed: false,
      destroy() {
        this.destroyed = true;
      },
    }));
    for (const sink of sinks) backlog(sink);
    expect(sinks.map(({ destroyed }) => destroyed)).toEqual([true, true, false, false]);
  });

  const settings = { results: { replyKilobytes: 4096 } };
  const large = { name: 'json_parse', arguments: { text: `"${'x'.repeat(2_000_000)}"` } };
  const COUNT = 30;

  test('are cut off over a WebSocket, and others go on', async () => {
    const home = scratchHome(settings);
    const service = await startService(home);
    const socket = service.openSocket().on('error', () => {});
    await once(socket, 'open');
    const closed = new Promise((resolve) => socket.on('close', resolve));
    socket.pause();
    for (let id = 0; id < COUNT; id++) socket.send(JSON.stringify(rpc('tools/call', large, id)));
    // It learns of the cut only by writing.
    await eventually(() => {
      socket.ping();
      expect(socket.readyState).not.toBe(socket.OPEN);
    });
    socket.resume();
    expect(await closed).toBe(1006);
    expect((await service.send(rpc('ping'))).status).toBe(200);
  });

  test('are cut off over HTTP', async () => {
    const service = await startService(scratchHome(settings));
    const within = await service.session({ protocolVersion: '2025-03-26' });
    const list = Array.from({ length: 2 }, (_, id) => rpc('tools/call', large, id));
    const unread = [];
    for (let count = 0; count < 12; count++) unread.push(await service.open(list, within));
    const outcomes = await Promise.allSettled(unread.map((response) => text(response)));
    expect(new Set(outcomes.map(({ status }) => status))).toEqual(
      new Set(['fulfilled', 'rejected']),
    );
  });
});

describe.skipIf(process.platform === 'win32')('SIGTERM', () => {
  async function stopDuringCalls() {
    const responses = [];
    const origin = await startOrigin((_request, response) => responses.push(response));
    const home = scratchHome(allowing(origin));
    const service = await startService(home);
    const options = { listChanged: { tools: { onChanged() {} } } };
    const clients = await Promise.all(WAYS.map((way) => service.connect({ ...way, options })));
    const calls = Promise.allSettled(
      clients.map(({ call }) => call('http_request', { url: origin.url, method: 'POST' })),
    );
    await eventually(() => expect(responses).toHaveLength(WAYS.length));
    service.child.kill('SIGTERM');
    await eventually(() => expect(service.log()).toContain('stopping'));
    const statuses = async () => new Set((await auditOf(home)).map(({ status }) => status));
    return { service, clients, calls, responses, statuses };
  }

  test('lets running calls finish, and takes no new ones', async () => {
    const { service, clients, calls, responses, statuses } = await stopDuringCalls();
    for (const { call } of clients) await expect(call('get_current_time')).rejects.toThrow();
    for (const response of responses) response.end('done');
    expect(await calls).toMatchObject(WAYS.map(() => ({ value: { body: 'done' } })));
    expect(await service.exited).toEqual([0, null]);
    expect(await statuses()).toEqual(new Set(['OK']));
  });

  test('sent twice, cancels them and tells their clients', async () => {
    const { service, calls, statuses } = await stopDuringCalls();
    service.child.kill('SIGTERM');
    const reason = { message: expect.stringContaining('The service is stopping') };
    expect(await calls).toMatchObject(WAYS.map(() => ({ reason })));
    expect(await service.exited).toEqual([0, null]);
    expect(await statuses()).toEqual(new Set(['CANCELLED']));
  });
});

test('a start that cannot work says why', async () => {
  const { port } = await startOrigin();
  const serve = (settings, ...args) => runCli(scratchHome(settings), 'serve', '--port', ...args);
  expect(
    await Promise.all([serve({}, `${port}`), serve({}, '70000'), serve({ serv: {} }, '0')]),
  ).toMatchObject([
    { code: 6, stderr: expect.stringContaining('it is in use') },
    { code: 2, stderr: expect.stringContaining('0 to 65535') },
    { code: 7, stderr: expect.stringContaining('serv') },
  ]);
});
