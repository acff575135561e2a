import { expect, test } from 'vitest';
import { defaultConfig, parseConfig } from '../../src/config/parse.ts';
import { parseRate } from '../../src/config/rate.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';

const read = (text) => parseConfig(text) as any;

test('has the documented defaults', () => {
  expect(defaultConfig()).toMatchObject({
    timeout: 30,
    network: {
      mode: 'standard',
      allow: [],
      blockedLocalPorts: expect.arrayContaining([8080, 9000]),
    },
    rateLimits: { http_request: '100/s', tcp_connect: '10/s' },
    cache: { enabled: true, defaultTtl: 300 },
  });
});

test('takes comments and trailing commas, and keeps the defaults beside what is set', () => {
  const { value } = read('// mine\n{ "rateLimits": { "tcp_connect": "5/min", /* slow */ }, }');
  expect(value.rateLimits).toMatchObject({ tcp_connect: '5/min', http_request: '100/s' });
});

test('takes values as people type them', () => {
  const { value } = read(
    '{"timeout": "10", "network": {"allow": "a.test", "mode": "ALLOWLISTONLY"}, "tools": {"a": false, "b": true}}',
  );
  expect(value).toMatchObject({
    timeout: 10,
    network: { allow: ['a.test'], mode: 'allowlistOnly' },
    tools: { a: 'off', b: 'on' },
  });
});

test('takes keys written as in the editor', () => {
  const { value } = read(
    '{"toolgate.network.allow": ["a.test"], "network.deny": ["b.test"], "network": {"mode": "allowlistOnly"}}',
  );
  expect(value.network).toMatchObject({
    allow: ['a.test'],
    deny: ['b.test'],
    mode: 'allowlistOnly',
  });
});

test.each([
  ['{"network": {"dney": []}}', 'network.dney is not known. Did you mean "deny"?'],
  ['{"ratelimits": {}}', 'ratelimits is not known. Did you mean "rateLimits"?'],
  ['{"rateLimits": {"tcp_connect": 10}}', 'rateLimits.tcp_connect must be a string like "10/s"'],
  ['{"rateLimits": {"tcp_connect": "0/s"}}', 'rateLimits.tcp_connect must be a string like "10/s"'],
  ['{\n  "timeout": 1\n  "cache": {}\n}', 'line 3, column 3 is not valid JSON: comma expected.'],
  ['{"network": {"deny": ["a"],\n"deny": []}}', 'network.deny is set again on line 2.'],
  ['{"network.deny": ["a"], "network": {"deny": []}}', 'network.deny is set twice'],
  ['{"network": {"deny": ["a"', 'is not valid JSON'],
  [' \n', 'is empty'],
  ['{"version": 99, "future": true}', 'version is newer than this server reads. Restart'],
])('refuses %j and names the place', (text, message) => {
  expect(read(text).problems.map(formatProblem)).toEqual([expect.stringContaining(message)]);
});

test.each([
  ['10/s', { count: 10, windowMs: 1000 }],
  ['600 / min', { count: 600, windowMs: 60_000 }],
  ['5 per hour', { count: 5, windowMs: 3_600_000 }],
  ['5/Min', { count: 5, windowMs: 60_000 }],
  ['off', undefined],
])('reads the rate %s', (text, rate) => {
  const { value } = read(JSON.stringify({ rateLimits: { tcp_connect: text } }));
  expect(parseRate(value.rateLimits.tcp_connect)).toEqual(rate);
});
