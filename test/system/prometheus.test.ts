import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { allowing } from '../support/engine.ts';
import { scratchHome } from '../support/home.ts';
import { startOrigin } from '../support/origin.ts';
import { startService } from '../support/service.ts';

/** .ci/run unpacks it. */
const PREFIX =
  process.env.PROMETHEUS_PREFIX ?? join(homedir(), '.cache/mcp-toolgate-ci/prometheus');

test('promtool finds no fault in /metrics', async () => {
  const origin = await startOrigin();
  const service = await startService(scratchHome(allowing(origin)));
  const { call } = await service.connect();
  await call('http_request', { url: origin.url });
  await expect(call('no "such"\\ tool\n')).rejects.toThrow();

  const to = new URL('/metrics', service.url);
  const { body: input } = await service.send(undefined, { method: 'GET', to });
  expect(input).toContain('toolgate_cache_requests_total{');
  const options = { input, encoding: 'utf8' } as const;
  const checked = spawnSync(join(PREFIX, 'usr/bin/promtool'), ['check', 'metrics'], options);
  expect(checked).toMatchObject({ status: 0, stdout: '', stderr: '' });
});
