import { describe, expect, test } from 'vitest';
import { checkConfig } from '../../src/config/parse.ts';
import { withVariables, wordsOf } from '../../src/config/server-variables.ts';
import { formatProblem } from '../../src/schema/json-schema.ts';
import { fc } from '../support/property.ts';

function read(servers) {
  const outcome = checkConfig({ servers });
  return outcome.ok ? outcome.value.servers : outcome.problems.map(formatProblem).join(' ');
}

const url = 'https://mcp.example.com/';

describe("other clients' entries", () => {
  test.each([
    [
      'Cline',
      { url, transportType: 'sse', autoApprove: ['a'], timeout: 60 },
      { url, type: 'sse', timeout: 60 },
    ],
    ['Roo Code', { command: 'x', alwaysAllow: [], disabledTools: [] }, { command: 'x' }],
    [
      'Gemini CLI',
      { httpUrl: url, trust: true, description: 'd', timeout: 30_000 },
      { url, timeout: 30 },
    ],
    ['Copilot CLI', { type: 'local', command: 'x', tools: ['*'] }, { type: 'local', command: 'x' }],
    ['Windsurf', { serverUrl: url }, { url }],
    [
      'Codex',
      { command: 'x', env_vars: ['A'], startup_timeout_sec: 5 },
      { command: 'x', inheritEnv: ['A'] },
    ],
    [
      'opencode',
      { command: ['x', '-y'], environment: { A: 1 }, enabled: false },
      { command: 'x', args: ['-y'], env: { A: '1' }, disabled: true },
    ],
  ])('from %s are read', (_client, given, meant) => {
    expect(read({ a: given })).toEqual({ a: meant });
    expect(read({ mcpServers: { a: given } })).toEqual({ a: meant });
  });

  test.each([
    [{ disabledTools: ['write_file'] }, /disabledTools is not read here.*tools setting/],
    [{ tools: [] }, /tools is not read here/],
    [{ includeTools: ['read_file'] }, /includeTools is not read here/],
    [{ envFile: '.env' }, /envFile is not read.*secrets/],
    [{ url, serverUrl: `${url}2` }, /sets url a second time/],
    [{ comand: 'x' }, /comand is not known.*command/],
  ])('with %j are refused, since reading on would lose it', (entry, message) => {
    expect(read({ a: entry })).toMatch(message);
  });

  test('never make the check throw, and read the same a second time', () => {
    const names = ['command', 'args', 'timeout', 'tools', 'enabled', 'transport', 'env', 'url'];
    const entry = fc.dictionary(fc.constantFrom(...names), fc.jsonValue({ maxDepth: 2 }));
    fc.assert(
      fc.property(entry, (a) => {
        const first = read({ a });
        expect(typeof first === 'string' ? first : read(first)).toEqual(first);
      }),
    );
  });
});

describe('variables', () => {
  const around = { env: { SET: 'yes', EMPTY: '', NESTED: '${SET}' }, userHome: '/home/u' };
  const fill = (setting) => withVariables('a', setting, around).setting;

  test.each([
    ['${env:SET}/${SET}', 'yes/yes'],
    ['${EMPTY:-else}${NONE:-}', 'else'],
    ['${userHome}/x', '/home/u/x'],
    ['${NESTED}', '${SET}'],
    ['echo ${NONE} $SET ${1}', 'echo ${NONE} $SET ${1}'],
  ])('the argument %s is %s', (given, meant) => {
    expect(fill({ args: [given] }).args).toEqual([meant]);
  });

  test.each([
    ['${env:NONE}', /servers.a.env.X has \$\{env:NONE\}, but NONE is not set/],
    ['${input:api-key}', /only VS Code can fill in/],
    ['${workspaceFolder}', /no --root/],
  ])('%s is refused with the reason', (X, message) => {
    expect(() => fill({ env: { X } })).toThrow(message);
  });
});

describe('a command line', () => {
  test('keeps the backslashes of a Windows path', () => {
    const line = String.raw`"C:\Program Files\node.exe"  C:\mcp\a.js --dir="a b" ""`;
    expect(wordsOf(line)).toEqual([
      String.raw`C:\Program Files\node.exe`,
      String.raw`C:\mcp\a.js`,
      '--dir=a b',
      '',
    ]);
  });

  test.each(['cd x && node a.js', 'a | b', 'a > log', 'a $(b)', 'a "b'])(
    '%s needs a shell',
    (line) => {
      expect(wordsOf(line)).toBeUndefined();
    },
  );

  test('gives back any words that were quoted', () => {
    const word = fc.string().filter((text) => !text.includes("'"));
    fc.assert(
      fc.property(fc.array(word), (words) => {
        expect(wordsOf(words.map((text) => `'${text}'`).join(' '))).toEqual(words);
      }),
    );
  });
});
