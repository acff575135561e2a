import { expect, test } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { isBound, parseOrigin } from '../../src/policy/binding.ts';
import { httpTarget } from '../../src/policy/target.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { toSettings } from '../../src/store/config-file.ts';

async function problemsOf(secrets) {
  const checked = checkConfig({ secrets });
  const settings = checked.ok ? await toSettings(checked.value) : checked;
  return settings.ok ? '' : settings.problems.map(formatProblem).join('\n');
}

test.each([
  ['api.example.com', 'https://API.example.com./x', true],
  ['api.example.com', 'http://api.example.com/', false],
  ['api.example.com', 'http://api.example.com:443/', false],
  ['api.example.com', 'https://api.example.com:8443/', false],
  ['api.example.com', 'https://api.example.com.evil.test/', false],
  ['api.example.com', 'https://api.example.com@evil.test/', false],
  ['api.example.com', 'https://v2.api.example.com/', false],
  ['api.example.com:8443', 'https://api.example.com:8443/', true],
  ['api.example.com/v1', 'https://api.example.com/v1/users', true],
  ['api.example.com/v1', 'https://api.example.com/v10', false],
  ['api.example.com/v1', 'https://api.example.com/v1/%2e%2e%2fadmin', false],
  ['*.example.com', 'https://a.b.example.com/', true],
  ['*.example.com', 'https://example.com/', false],
  ['*.example.com', 'https://notexample.com/', false],
  ['GET api.example.com', 'https://api.example.com/', true],
  ['POST, PUT api.example.com', 'https://api.example.com/', false],
  ['http://localhost:3000', 'http://localhost:3000/', true],
  ['http://localhost:3000', 'http://127.0.0.2:3000/', false],
  ['http://[::1]:3000', 'http://[0:0::1]:3000/', true],
  ['192.0.2.7', 'https://192.0.2.7/', true],
  ['192.0.2.7', 'https://[2002:c000:207::1]/', false],
])('bound to %s, a GET of %s may carry it: %s', async (origin, url, expected) => {
  expect(isBound([await parseOrigin(origin)], httpTarget('GET', new URL(url)))).toBe(expected);
});

test.each([
  '*',
  'https://*',
  '*.com',
  '/example/',
  '/^https://a/',
  '10.0.0.0/8',
  'tcp://db:5432',
  '',
])('"%s" is too wide, or no origin', async (origin) => {
  expect(await problemsOf({ api: { origins: [origin] } })).toMatch(
    /^secrets\.api\.origins\[0\] is not an origin: /,
  );
});

test.each([
  [{ user: 'ann', query: 'key' }, 'secrets.api has user and query. Keep one.'],
  [{ env: 'TOKEN', command: ['pass'] }, 'secrets.api has env and command. Keep one.'],
  [{ prefix: 'Token ' }, 'secrets.api.prefix needs a header'],
  [{ header: 'Host' }, 'secrets.api.header must be the name of a header'],
  [{ header: 'X-Key: 1' }, 'secrets.api.header must be the name of a header'],
  [{ user: 'a:b' }, 'secrets.api.user must be a user name with no colon'],
  [{ env: '$TOKEN' }, 'secrets.api.env must be the name of an environment variable'],
  [{ command: [] }, 'secrets.api.command must be a program and its arguments'],
  [{ origin: 'example.com' }, 'Did you mean "origins"?'],
])('%j is refused', async (setting, problem) => {
  expect(await problemsOf({ api: setting })).toContain(problem);
});

test('a name must be fit for a file and a keychain', async () => {
  expect(await problemsOf({ '../api': {} })).toContain('is not a name');
  expect(await problemsOf({ api: {}, API: {} })).toContain('only in case');
  expect(await problemsOf({ DB_PASSWORD: {}, 'api-2': {} })).toBe('');
});

test.each([[{ value: 'hunter2' }], ['hunter2']])(
  'a value in the settings, as %j, is refused unquoted',
  async (entry) => {
    const problems = await problemsOf({ api: entry });
    expect(problems).toMatch(/must not hold a secret's value.*toolgate secret set api/);
    expect(problems).not.toContain('hunter2');
  },
);
