import { expect, test } from 'vitest';
import { diagnosticsReport } from '../../src/extension/help/diagnostics.ts';
import { renderReport } from '../../src/extension/reports/report.ts';
import { publish } from '../../src/extension/settings/publish.ts';
import { scratchHome } from '../support/home.ts';

async function reportOn(values, doctor = '') {
  const home = scratchHome();
  const published = await publish(home, values);
  const health = { state: { kind: 'stopped' }, status: undefined, published } as const;
  const typed = (key) => values[key];
  return renderReport(await diagnosticsReport({ home, health, editor: {}, typed, doctor }));
}

test.each([
  ['network.hostRateLimits', { network: { hostRateLimits: { 'private.test': 'lots' } } }],
  ['network.hostRateLimits', { network: { hostRateLimits: { 'private.*.test': '1/s' } } }],
  ['network.allow[0]', { network: { allow: ['https://private.test:99999/'] } }],
  ['commands.dump', { commands: { dump: 'mysqldump -pprivate' } }],
  ['databases.app.url', { databases: { app: { url: 'oracle://private.test/app' } } }],
])('a fault in %s is named without its value', async (place, values) => {
  const report = await reportOn(values);
  expect(report).toContain(`toolgate.${place}`);
  expect(report).not.toContain('private');
});

test('what a failed check quotes is left out', async () => {
  const doctor = 'FAIL  own tools  a.http.url "private.test" or https://private.test/a is wrong.';
  expect(await reportOn({}, doctor)).toContain('a.http.url (…) or (…) is wrong.');
});

test.each([
  { env: 'private' },
  { env: { A: ['private'] } },
  { headers: { 'Authorization: private': {} } },
  { url: 8675309, args: [['private']] },
])('a fault in a hosted server does not quote %j, here or on the settings page', async (given) => {
  const { problems } = await publish(scratchHome(), { servers: { a: { command: 'a', ...given } } });
  expect(problems[0]).toContain('toolgate.servers.a.');
  expect(problems.join(' ')).not.toMatch(/private|8675309/);
});

test('what a hosted server was given is masked where its failure quotes it', async () => {
  const servers = {
    a: { command: 'a', env: { A: 'private1' } },
    b: { url: 'https://b.test/private2?c=private3', headers: { D: 'Token private4' } },
  };
  const report = await reportOn({ servers }, 'FAIL  a: bad private1 private2 private3 private4');
  expect(report).toContain('a: bad [redacted]');
  expect(report).not.toContain('private');
});

test('it says that tools are paused', async () => {
  expect(await reportOn({ paused: true })).toMatch(/^Tools +paused$/m);
});
