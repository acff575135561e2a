import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAuthority } from '../support/authority.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { closedPort, listen } from '../support/origin.ts';

const check = (port, input = {}, config = {}) =>
  startEngine(config).call('tcp_connect', { host: '127.0.0.1', port, ...input });

test('an open port is SUCCESS, with its latency, and is left closed with nothing sent', async () => {
  const received = [];
  const server = await listen(
    createServer((socket) => socket.on('data', (data) => received.push(data))),
  );
  const result = await check(server.port);
  expect(result).toMatchObject({
    status: 'SUCCESS',
    attempts: [{ address: '127.0.0.1', outcome: 'connected', latency_ms: result.latency_ms }],
  });
  expect(result.latency_ms).toBeGreaterThan(0);
  await vi.waitFor(() =>
    expect([server.connections(), server.openConnections(), received]).toEqual([1, 0, []]),
  );
});

test('a closed port is FAILED, with each address tried', async () => {
  expect(await check(await closedPort(), { host: 'LOCALHOST' })).toMatchObject({
    status: 'FAILED',
    cause: 'refused',
    attempts: [{ address: '127.0.0.1', outcome: 'ECONNREFUSED' }, { address: '::1' }],
  });
});

test('a name that does not resolve is an ERROR', async () => {
  expect(await check(1, { host: 'nowhere.test' })).toMatchObject({
    status: 'ERROR',
    cause: 'dns',
    attempts: [],
  });
});

test.runIf(process.platform === 'linux')('a port that never answers is a TIMEOUT', async () => {
  // Linux drops connections to a listener whose backlog is full; this one never accepts.
  const script = `const server = require('net').createServer().listen(0, '127.0.0.1', 1, () => {
    require('fs').writeSync(1, String(server.address().port));
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30000);
  })`;
  const child = spawn(process.execPath, ['-e', script]);
  const port = Number((await once(child.stdout, 'data'))[0]);
  const fillers = [0, 1].map(() => connect(port, '127.0.0.1').on('error', () => {}));
  onTestFinished(() => void child.kill('SIGKILL'));
  await Promise.all(fillers.map((socket) => once(socket, 'connect')));

  expect(await check(port, { timeout: 0.5 })).toMatchObject({
    status: 'TIMEOUT',
    cause: 'timeout',
    attempts: [{ outcome: 'unanswered' }],
  });
  const { http } = startEngine({ network: { allow: ['localhost'] } });
  await expect(http(`http://127.0.0.1:${port}/`, { timeout: 0.5 })).rejects.toThrow(
    /^TIMEOUT: connect got no answer/,
  );
});

test.each(['localhost:80', 'http://localhost', 'a b', ''])(
  'the host %j is refused with the reason',
  async (host) => {
    await expect(check(80, { host })).rejects.toThrow(/^INVALID_ARGUMENTS: host must be/);
  },
);

test('a blocked local port sees no connection', async () => {
  const server = await listen(createServer());
  await expect(
    check(server.port, {}, { network: { blockedLocalPorts: [server.port] } }),
  ).rejects.toThrow(/^DENIED: .*blockedLocalPorts/);
  expect(server.connections()).toBe(0);
});

test('reads a banner, in hex too if it is not text, and no more than its limit', async () => {
  const saying = async (bytes) =>
    check((await listen(createServer((socket) => socket.write(bytes)))).port, { banner: true });
  expect((await saying('SSH-2.0-Test\r\n')).received).toBe('SSH-2.0-Test\r\n');
  expect((await saying(Buffer.from([255, 253, 1]))).received_hex).toBe('fffd01');
  expect((await saying('x'.repeat(1e6))).received).toHaveLength(16_384);
});

test('sends text only under an allow rule, and reads the answer', async () => {
  const server = await listen(
    createServer((socket) => socket.on('data', (data) => socket.end(`+${data.toString()}`))),
  );
  await expect(check(server.port, { send: 'PING\r\n' })).rejects.toThrow(
    /^DENIED.*would send data/,
  );
  expect(server.connections()).toBe(0);
  expect((await check(server.port, { send: 'PING\r\n' }, allowing(server))).received).toBe(
    '+PING\r\n',
  );
});

test('reports on a certificate, and sends nothing to a server that it does not trust', async () => {
  const ca = await createAuthority();
  const { cert, key } = await ca.issue();
  const server = await listen(
    createTlsServer({ cert, key }, (socket) => socket.on('error', () => {}).pipe(socket)),
  );
  const hello = { tls: true, send: 'hello' };

  const { tls } = await check(server.port, { tls: true });
  expect(tls).toMatchObject({
    protocol: 'TLSv1.3',
    trusted: false,
    why_untrusted: expect.stringContaining('issuer is unknown'),
    names: ['localhost', '127.0.0.1'],
    issuer: 'CN=Test CA',
    days_left: 364,
  });
  expect(await check(server.port, hello, allowing(server))).toMatchObject({
    status: 'ERROR',
    message: expect.stringContaining('Nothing was sent'),
  });
  expect(
    await check(server.port, hello, { network: { allow: [server.host], caFiles: [ca.certFile] } }),
  ).toMatchObject({ received: 'hello', tls: { trusted: true } });
});

test('a port that does not speak TLS is an ERROR at that layer', async () => {
  const server = await listen(createServer((socket) => socket.end('220 mail ready\r\n')));
  expect(await check(server.port, { tls: true })).toMatchObject({
    status: 'ERROR',
    cause: 'tls',
    attempts: [{ outcome: 'connected' }],
  });
});
