import { once } from 'node:events';
import { connect } from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { scratchHome } from '../support/home.ts';
import { logOf } from '../support/hosting.ts';
import { onWindows } from '../support/platform.ts';
import { rpc } from '../support/service.ts';
import { answer, logged, verbatim } from '../support/verbatim.ts';
import { cappedServer, cappedService, expectBoundedMemory } from './capped.ts';

/** Each tools/list is small to ask for and long to answer: together, more than the heap holds. */
const COUNT = 20_000;
const UNLIMITED = { rateLimits: { 'tools/list': '100000/s', get_current_time: '100000/s' } };
const list = (id) => JSON.stringify(rpc('tools/list', {}, id));
/** Has the hosted server log 250 MB during one call. */
const FLOOD = { lines: [logged(`"${'a '.repeat(50_000)}"`)], times: 2500 };

describe('a client on stdio that stops reading', () => {
  test('is no longer read from, and gets every answer once it reads again', async () => {
    const { child, request, replies, expectWell } = cappedServer(scratchHome(UNLIMITED));
    await request('tools/list');
    replies.clear();
    child.stdout.pause();
    // One by one, since lines that queue up go in one write, which shows no progress until its end.
    let sent = 0;
    const sendNext = () =>
      sent < COUNT && child.stdin.write(`${list(`list ${sent++}`)}\n`, sendNext);
    sendNext();
    await stalled(() => sent);
    expect(sent).toBeLessThan(COUNT);
    child.stdout.resume();
    await vi.waitUntil(() => replies.size === COUNT, 60_000);
    expect(replies.get(`list ${COUNT - 1}`).result).toHaveProperty('tools');
    await expectWell();
  }, 150_000);

  // On Windows, Node's writes to stdout and stderr block the process until they are read.
  test.skipIf(onWindows)(
    "misses a hosted server's flood of log messages, but not its answer",
    async () => {
      const home = scratchHome({ servers: { v: verbatim() } });
      const { child, call, expectWell } = cappedServer(home);
      child.stdout.pause();
      const last = { lines: [answer('{"content":[],"structuredContent":{}}')] };
      void call('v_say', FLOOD).catch(() => {});
      await vi.waitUntil(() => logOf(home, 'v').includes('All is sent.'), 60_000);
      child.stdout.resume();
      expect(await call('v_say', last)).toEqual({});
      await expectWell();
    },
    90_000,
  );

  test.skipIf(onWindows)('the log on stderr is served all the same', async () => {
    const { child, call, expectWell } = cappedServer(scratchHome(UNLIMITED));
    child.stderr.pause();
    for (let round = 0; round < 20; round++) {
      const times = await Promise.all(Array.from({ length: 500 }, () => call('get_current_time')));
      expect(times.filter((time) => typeof time === 'string')).toEqual([]);
    }
    await expectWell();
    child.stderr.resume();
  });
});

describe('a client of the service that asks on and never reads', () => {
  async function expectWell(service) {
    expect((await service.send(rpc('get_current_time'))).body).toHaveProperty('result');
    expectBoundedMemory(service.child);
  }

  test('is cut off over a WebSocket', async () => {
    const service = await cappedService(scratchHome(UNLIMITED));
    const socket = service.openSocket().on('error', () => {});
    await once(socket, 'open');
    socket.pause();
    // It learns of the cut only by writing.
    await vi.waitFor(() => {
      for (let count = 0; count < 1000; count++) socket.send(list(count), () => {});
      expect(socket.readyState).not.toBe(socket.OPEN);
    }, 25_000);
    await expectWell(service);
  });

  test('is cut off when it pipelines HTTP requests', async () => {
    const service = await cappedService(scratchHome(UNLIMITED));
    const { hostname, port, host, pathname } = new URL(service.url);
    const socket = connect(Number(port), hostname)
      .on('error', () => {})
      .pause();
    const request = [
      `POST ${pathname} HTTP/1.1`,
      `host: ${host}`,
      `authorization: Bearer ${service.token}`,
      'content-type: application/json',
      `content-length: ${list(1).length}`,
      '',
      list(1),
    ].join('\r\n');
    await vi.waitFor(
      () => {
        socket.write(request.repeat(10));
        expect(socket.destroyed).toBe(true);
      },
      { timeout: 25_000, interval: 2 },
    );
    await expectWell(service);
  });

  test("is cut off from the stream of a hosted server's flood", async () => {
    const home = scratchHome({ servers: { v: verbatim() } });
    const service = await cappedService(home);
    const call = rpc('tools/call', { name: 'v_say', arguments: FLOOD });
    const response = await service.open(call, await service.session());
    await vi.waitUntil(() => logOf(home, 'v').includes('All is sent.'), 60_000);
    await expect(once(response.resume(), 'end')).rejects.toThrow('aborted');
    await expectWell(service);
  }, 90_000);
});

/** Resolves when a measure has stopped changing. */
function stalled(measure) {
  const seen = [];
  const isStill = () => seen.push(measure()) > 8 && new Set(seen.slice(-8)).size === 1;
  return vi.waitUntil(isStill, { timeout: 60_000, interval: 250 });
}
