import { describe, expect, test } from 'vitest';
import { fc } from '../support/property.ts';
import { entry, imported, KEY } from './server-import.ts';

describe('keys', () => {
  test.each([
    [{ args: ['--api-key', 'hunter2'] }, { args: ['--api-key', '{{x-api-key}}'] }, 'hunter2'],
    [{ args: ['--password', 'a=b'] }, { args: ['--password', '{{x-password}}'] }, 'a=b'],
    [{ args: ['--token=abc'] }, { args: ['--token={{x-token}}'] }, 'abc'],
    [{ args: ['-e', 'DB_PASS=1234'] }, { args: ['-e', 'DB_PASS={{x-db-pass}}'] }, '1234'],
    [{ args: ['--header', 'X-Auth: abc'] }, { args: ['--header', 'X-Auth: {{x-auth}}'] }, 'abc'],
    [{ args: ['postgres://u:p@db/a'] }, { args: ['{{x-key}}'] }, 'postgres://u:p@db/a'],
    [{ args: [`https://a.test/${KEY}/sse`] }, { args: ['{{x-key}}'] }, `https://a.test/${KEY}/sse`],
    [{ env: { ODD: KEY } }, { secrets: { ODD: 'x-odd' } }, KEY],
    [
      { env: { H: '{"Authorization": "abc"}' } },
      { secrets: { H: 'x-h' } },
      '{"Authorization": "abc"}',
    ],
    [
      { url: 'https://a.test/?apiKey=a%2Bb&v=1' },
      { url: 'https://a.test/?apiKey={{x-apikey}}&v=1' },
      'a+b',
    ],
    [{ url: `https://a.test/s/${KEY}/mcp` }, { url: 'https://a.test/s/{{x-key}}/mcp' }, KEY],
    [
      { url: 'https://u:p%40@a.test/' },
      { url: 'https://a.test/', secretHeaders: { Authorization: 'Basic {{x-basic}}' } },
      btoa('u:p@'),
    ],
    [
      { url: 'https://a.test', headers: { Authorization: 'Bearer abc', Accept: 'a/b' } },
      { headers: { Accept: 'a/b' }, secretHeaders: { Authorization: 'Bearer {{x-token}}' } },
      'abc',
    ],
    [
      { url: 'https://a.test', oauth: { clientId: 'i', clientSecret: 's' } },
      { oauth: { clientId: 'i', clientSecret: 'x-client-secret' } },
      's',
    ],
  ])('move out of %j', (value, expected, key) => {
    const { servers, values } = imported([
      entry('url' in value ? value : { command: 'a', ...value }),
    ]);
    expect(servers.x).toMatchObject(expected);
    expect(Object.values(values)).toEqual([key]);
  });

  test('what only speaks of a key stays', () => {
    const value = {
      command: 'a',
      args: [
        '@modelcontextprotocol/server-filesystem@2025.1.14',
        '--token-file',
        'a.txt',
        '--no-auth',
        '--port',
        '80',
        '-e',
        'API_KEY',
        'ghcr.io/a/b:1',
      ],
      env: {
        AUTH_MODE: 'oauth',
        GOOGLE_APPLICATION_CREDENTIALS: '/a/b.json',
        MAX_TOKENS: '4000',
        USE_AUTH: 'true',
      },
    };
    expect(imported([entry(value)]).servers.x).toEqual(value);
  });

  test.each([
    [{ command: 'a', env: { P: `\${A}:${KEY}` } }, 'its P joins a key with a variable'],
    [{ url: '${BASE}/mcp' }, 'its host comes from a variable'],
    [{ url: `https://u:${KEY}/x@a.test` }, 'its URL is not a valid http or https address'],
    [{ command: 'a', args: [`${KEY} \${B}`] }, 'argument 1 joins a key with a variable'],
    [
      { command: 'a', args: ['{{github}}'] },
      'it has a name in {{ }}, which here stands for a secret',
    ],
    [
      { command: 'a', args: ['${command:pick}'] },
      'it uses a variable that only its client can fill in',
    ],
    [{ command: 'a', args: KEY }, 'its "args" is not a list of texts'],
    [{ settings: {} }, 'it has no command or URL of its own'],
  ])('%j is refused by name', (value, cause) => {
    expect(imported([entry(value)])).toMatchObject({ servers: {}, causes: [`x: ${cause}`] });
  });

  test.each([
    { args: ['-c', 'run this; token=abc'] },
    { env: { NODE_OPTIONS: '-r ./a.js token=abc' } },
  ])('a repository cannot put %j out of sight as a key', (value) => {
    const { causes } = imported([entry({ command: 'sh', ...value }, { repository: '/r' })]);
    expect(causes).toEqual([expect.stringContaining('cannot be shown whole')]);
  });

  test('a generated key is in nothing but the values, wherever it stood', () => {
    const places = [
      (key) => ({ command: 'a', args: [key] }),
      (key) => ({ command: 'a', args: [`${key}:b`], env: { SECRET: `/${key}` } }),
      (key) => ({ command: `a --x ${key}` }),
      (key) => ({ command: 'a', args: [`--x=${key}`] }),
      (key) => ({ command: 'sh', args: ['-c', `a --x ${key}`] }),
      (key) => ({ command: 'a', args: ['--config', JSON.stringify({ x: key })] }),
      (key) => ({ command: 'a', env: { X: `\${X:-${key}}` } }),
      (key) => ({ url: `https://a.test/${key}?x=${key}#${key}` }),
      (key) => ({ url: `https://${key}@a.test`, headers: { X: key } }),
      (key) => ({ url: `ftp://${key}`, other: key }),
    ];
    const keys = fc.stringMatching(/^[A-Za-z\d]{8,30}\d[a-z]\d[A-Za-z\d]{8}$/);
    fc.assert(
      fc.property(keys, fc.constantFrom(...places), (key, place) => {
        const { values: _values, candidates, ...rest } = imported([entry(place(key))]);
        expect(JSON.stringify([rest, candidates.map(({ shown }) => shown)])).not.toContain(key);
      }),
    );
  });
});
