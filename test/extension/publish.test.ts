import { mkdirSync, readFileSync, renameSync, rmdirSync, statSync, writeFileSync } from 'node:fs';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { configWriter } from '../../src/extension/settings/config-writer.ts';
import { publish } from '../../src/extension/settings/publish.ts';
import { userValues } from '../../src/extension/settings/user-values.ts';
import { openConfigFile } from '../../src/store/config-file.ts';
import { scratchHome } from '../support/home.ts';

test('only what the user set is written, with no defaults', async () => {
  const home = scratchHome();
  const values = { network: { allow: ['example.com'] } };
  const { config, problems } = await publish(home, values);
  expect(problems).toEqual([]);
  expect(config?.network.mode).toBe('standard');
  expect(parse(readFileSync(home.config, 'utf8'))).toEqual({
    version: 1,
    network: { allow: ['example.com'] },
  });
});

test('the same values in another order leave the file alone', async () => {
  const home = scratchHome();
  await publish(home, { timeout: 5, cache: { enabled: false } });
  const { ino, mtimeMs } = statSync(home.config);
  await publish(home, { cache: { enabled: false }, timeout: 5 });
  expect(statSync(home.config)).toMatchObject({ ino, mtimeMs });
});

const OLD = { network: { deny: ['a.test'] } };
const NEW = { network: { deny: ['a.test', 'b.test'] } };
const windowOn = (home) => {
  const write = configWriter(home);
  return (values) => publish(home, values, '', write);
};
const valuesIn = (home) => parse(readFileSync(home.config, 'utf8'));

test('a window that lags keeps the newer rules when it starts a server, pauses and resumes', async () => {
  const home = scratchHome();
  const [lagging, current] = [windowOn(home), windowOn(home)];
  await lagging(OLD);
  await current(NEW);

  for (const pause of [{}, { paused: true }, {}]) {
    await lagging({ ...OLD, ...pause });
    expect(valuesIn(home)).toEqual({ version: 1, ...NEW, ...pause });
  }
  await lagging({ timeout: 5 });
  expect(valuesIn(home)).toEqual({ version: 1, timeout: 5 });
});

test('an edit by hand is overwritten, also by a window with no news', async () => {
  const home = scratchHome();
  const window = windowOn(home);
  await window(OLD);
  writeFileSync(home.config, readFileSync(home.config, 'utf8').replace('a.test', 'c.test'));
  await window(OLD);
  expect(valuesIn(home)).toEqual({ version: 1, ...OLD });
});

test('a change that could not be written is tried again', async () => {
  const home = scratchHome();
  const window = windowOn(home);
  await window(OLD);
  renameSync(home.config, `${home.config}.away`);
  mkdirSync(home.config);
  await window(NEW);
  rmdirSync(home.config);
  renameSync(`${home.config}.away`, home.config);
  await window(NEW);
  expect(valuesIn(home)).toEqual({ version: 1, ...NEW });
});

test('a damaged file is replaced', async () => {
  const home = scratchHome();
  writeFileSync(home.config, '{ "network": ');
  await publish(home, {});
  expect((await openConfigFile(home).read()).ok).toBe(true);
});

test.each([
  [{ network: { alow: ['a.test'] } }, 'toolgate.network.alow is not known. Did you mean "allow"?'],
  [{ network: { deny: ['a.test', 'b c'] } }, 'toolgate.network.deny[1] ("b c") is not a rule'],
  [{ rateLimits: { tcp_connect: 'fast' } }, 'toolgate.rateLimits.tcp_connect must be'],
])('%j reaches the servers as typed, and is reported by its setting', async (values, problem) => {
  const home = scratchHome();
  const published = await publish(home, { ...values, editor: { memoryMegabytes: 128 } });
  expect(published.problems).toEqual([expect.stringContaining(problem)]);
  expect(published.editor.memoryMegabytes).toBe(128);
  expect((await openConfigFile(home).read()).ok).toBe(false);
});

test('a file that cannot be written is a problem', async () => {
  const home = scratchHome();
  mkdirSync(home.config);
  expect((await publish(home, {})).problems).toEqual([
    expect.stringContaining('Servers still use the earlier settings'),
  ]);
});

test("a profile's stray key is kept, and hides no rule", () => {
  const set: Record<string, unknown> = {
    toolgate: { network: { alow: ['a.test'] } },
    'toolgate.network.deny': ['b.test'],
  };
  expect(userValues((id) => set[id])).toEqual({ network: { alow: ['a.test'], deny: ['b.test'] } });
});
