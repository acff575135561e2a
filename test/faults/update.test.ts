import { appendFileSync, cpSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { CONFIG_VERSION } from '../../src/config/schema.ts';
import { installServer } from '../../src/extension/clients/install.ts';
import { SERVER } from '../support/client.ts';
import { allowing } from '../support/engine.ts';
import { auditOf, configure, scratchDirectory, scratchHome } from '../support/home.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { answer, verbatim } from '../support/verbatim.ts';
import { cappedServer } from './capped.ts';

/** Installs the real build as a release of its own, whose extension is then removed. */
async function install(home, version) {
  const extension = scratchDirectory();
  const script = join(extension, 'toolgate.js');
  cpSync(SERVER, script);
  cpSync(join(dirname(SERVER), 'chunks'), join(extension, 'chunks'), {
    recursive: true,
    filter: (path) => !path.endsWith('bytecode'),
  });
  appendFileSync(script, `\n// ${version}\n`);
  const launcher = await installServer(home, script);
  rmSync(extension, { recursive: true });
  return launcher;
}

test('a client of the old build goes on after an update, into code that it had not loaded', async () => {
  const origin = await startOrigin(reply('<h1>Title</h1>', { 'content-type': 'text/html' }));
  const home = scratchHome({ ...allowing(origin), servers: { v: verbatim() } });
  const old = cappedServer(home, { script: await install(home, 'old') });
  expect((await old.request('ping')).result).toEqual({});

  const builds = join(home.root, 'bin', 'builds');
  utimesSync(join(builds, readdirSync(builds)[0]), 0, 0);
  const updated = cappedServer(home, { script: await install(home, 'new') });
  expect(readdirSync(builds)).toHaveLength(2);

  for (const { call, expectWell } of [old, updated]) {
    expect((await call('http_request', { url: origin.url })).body).toContain('# Title');
    const inWorker = { text: '["a","b"]', select: "$[?match(@, 'a')]" };
    expect((await call('json_parse', inWorker)).body).toBe('["a"]');
    const lines = [answer('{"content":[],"structuredContent":{}}')];
    expect(await call('v_say', { lines })).toEqual({});
    await expectWell();
  }
  expect((await auditOf(home)).map(({ status }) => status)).toEqual(Array(8).fill('OK'));
});

test('settings from a newer version refuse new calls, and let a running one end', async () => {
  const responses = [];
  const origin = await startOrigin((_request, response) => responses.push(response));
  const home = scratchHome(allowing(origin));
  const { call, request, expectWell } = cappedServer(home);
  const running = call('http_request', { url: origin.url });
  await vi.waitUntil(() => responses.length, 10_000);

  configure(home, { version: CONFIG_VERSION + 1, network: 'in a form that is not known yet' });
  expect(await call('get_current_time')).toMatch(/^CONFIG: .*newer.*Restart the client/s);
  expect((await request('ping')).result).toEqual({});
  responses[0].end('done');
  expect((await running).body).toBe('done');

  configure(home, {});
  await expectWell();
});
