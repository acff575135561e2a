import { expect, test } from 'vitest';
import { diagnosticsReport } from '../../src/extension/help/diagnostics.ts';
import { renderReport } from '../../src/extension/reports/report.ts';
import { publish } from '../../src/extension/settings/publish.ts';
import { scratchHome } from '../support/home.ts';

async function reportOn(values, doctor = '') {
  const home = scratchHome();
  const published = await publish(home, values);
  const health = { state: { kind: 'stopped' }, status: undefined, published } as const;
  const typed = () => undefined;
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

test('it says that tools are paused', async () => {
  expect(await reportOn({ paused: true })).toMatch(/^Tools +paused$/m);
});
