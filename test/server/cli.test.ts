import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { connect, runCli, SERVER } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { auditOf, scratchHome } from '../support/home.ts';
import { closedPort, startOrigin } from '../support/origin.ts';

test('call prints the result, and audit --json a line for it', async () => {
  const origin = await startOrigin();
  const home = scratchHome(allowing(origin));
  const { code, stdout } = await runCli(
    home,
    'call',
    'http_request',
    JSON.stringify({ url: origin.url }),
  );
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { status: 200, body: 'ok' }]);

  expect(JSON.parse((await runCli(home, 'audit', '--json')).stdout)).toMatchObject({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    request_id: expect.any(String),
    client: 'toolgate-cli',
    tool_name: 'http_request',
    arguments: { url: origin.url },
    status: 'OK',
    duration_ms: expect.any(Number),
  });
});

test('the exit code tells why a call failed', async () => {
  const [silent, denied] = [await startOrigin(() => {}), await startOrigin()];
  const closed = { host: `127.0.0.1:${await closedPort()}` };
  const home = scratchHome({ ...allowing(silent, closed), rateLimits: { http_request: '2/h' } });
  const request = (host, more = {}) => [
    'call',
    'http_request',
    JSON.stringify({ url: `http://${host}`, ...more }),
  ];

  for (const [args, code, text] of [
    [['call', 'http_request', '{url: 1}'], 2, 'must be a JSON object'],
    [['call', 'nope'], 2, 'There is no tool'],
    [['cal'], 2, 'Did you mean call'],
    [request(denied.host), 3, 'DENIED: '],
    [request(silent.host, { timeout: 0.2 }), 5, 'TIMEOUT: '],
    [request(closed.host), 6, 'NETWORK: '],
    [request(closed.host), 4, 'RATE_LIMITED: '],
  ] as any) {
    expect(await runCli(home, ...args)).toEqual({
      code,
      stdout: '',
      stderr: expect.stringContaining(text),
    });
  }
});

test.skipIf(process.platform === 'win32')(
  'a call that is interrupted is audited as cancelled',
  async () => {
    const silent = await startOrigin(() => {});
    const home = scratchHome(allowing(silent));
    const args = ['--home', home.root, 'call', 'http_request', JSON.stringify({ url: silent.url })];
    const child = spawn(process.execPath, [SERVER, ...args], { env: { HOME: home.root } });
    await vi.waitUntil(() => silent.requests.length, 20_000);
    child.kill('SIGINT');
    expect(await once(child, 'exit')).toEqual([null, 'SIGINT']);
    expect(await auditOf(home)).toMatchObject([{ client: 'toolgate-cli', status: 'CANCELLED' }]);
  },
);

test('a call in the background ends with the command', async () => {
  const silent = await startOrigin(() => {});
  const home = scratchHome(allowing(silent));
  const steps = [{ id: 'a', tool: 'http_request', arguments: { url: silent.url, timeout: 600 } }];
  const { stdout } = await runCli(
    home,
    'call',
    'workflow',
    JSON.stringify({ steps, background: true }),
  );
  expect(JSON.parse(stdout).status).toBe('running');
  expect(await auditOf(home)).toContainEqual(
    expect.objectContaining({ tool_name: 'workflow', status: 'CANCELLED' }),
  );
});

test('tools shows the state and limit of each', async () => {
  const tools = { tcp_connect: 'off', workflow: 'ask' };
  const { stdout } = await runCli(scratchHome({ tools }), 'tools');
  expect(stdout).toMatch(/^workflow +ask /m);
  expect(stdout).toMatch(/^http_request +on +100\/s +url /m);
  expect(stdout).toMatch(/^tcp_connect +off +10\/s +host port /m);
});

test('doctor passes a good home, and names the fault of a bad one', async () => {
  expect(await runCli(scratchHome(), 'doctor')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^ok +server/m),
  });
  expect(await runCli(scratchHome({ netwrok: {} }), 'doctor')).toMatchObject({
    code: 7,
    stdout: expect.stringMatching(/^FAIL +settings .*netwrok/m),
  });
});

test("audit shows the latest calls, with an agent's text made harmless", async () => {
  const home = scratchHome();
  const { callTool } = await connect(home, { name: 'a\u001b[2J\nb' });
  await callTool('tcp_connect', {});
  await callTool('http_request', {});
  const { stdout } = await runCli(home, 'audit', '-n', '1');
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringMatching(/^TIME/),
    expect.stringMatching(/a \[2J b +http_request/),
  ]);
});

test('help names the commands and exit codes', async () => {
  expect(await runCli(scratchHome(), '--help')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/doctor[^]*Exit codes/),
  });
});
