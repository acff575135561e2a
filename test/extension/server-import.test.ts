import { describe, expect, test } from 'vitest';
import { entriesTyped } from '../../src/extension/servers/import/typed.ts';
import { entry, imported, KEY, onDisk } from './server-import.ts';

describe("clients' files", () => {
  test('one server in six formats is imported once', async () => {
    const launch = { command: 'npx', args: ['-y', 'gh-server'], env: { GH_TOKEN: KEY } };
    const { entries } = await onDisk({
      '.claude.json': JSON.stringify({ projects: { '/p': { mcpServers: { GitHub: launch } } } }),
      '.codex/config.toml': `[mcp_servers.gh]\ncommand = "npx"\nargs = ["gh-server"]\ndisabled_tools = ["push"]\nenv.GH_TOKEN = "${KEY}"`,
      '.continue/config.yaml': `mcpServers:\n  - name: gh\n    command: npx\n    args: [-y, gh-server]\n    env:\n      GH_TOKEN: ${KEY}`,
      '.config/zed/settings.json': `\ufeff// mine\r\n${JSON.stringify({ context_servers: { gh: { command: { ...launch, command: undefined, path: 'npx' }, settings: {} } } })}`,
      '.copilot/mcp-config.json': JSON.stringify({
        mcpServers: { gh: { ...launch, type: 'local', tools: ['*'] } },
      }),
      'editor/User/mcp.json': JSON.stringify({ servers: { gh: launch } }),
    });
    const { candidates, servers, values, off, notes } = imported(entries);
    expect(candidates.map((each) => each.entries.length)).toEqual([6]);
    expect(servers).toEqual({
      github: {
        command: 'npx',
        args: ['-y', 'gh-server'],
        secrets: { GH_TOKEN: 'github-gh-token' },
      },
    });
    expect([values, off, notes]).toEqual([
      { 'github-gh-token': KEY },
      { github: ['push'] },
      { github: [] },
    ]);
  });

  test('a file that does not parse is named with its line, and the others are read', async () => {
    const { entries, unreadable } = await onDisk({
      '.cursor/mcp.json': `{\n"mcpServers": ${KEY}`,
      '.continue/config.yaml': `a: 1\nb: [${KEY}\n`,
      '.gemini/settings.json': '{"mcpServers": {"a": {"command": "a"},}}',
    });
    expect(entries.map(({ name }) => name)).toEqual(['a']);
    expect(unreadable.map(({ cause }) => cause)).toEqual([
      'it is not valid YAML (line 3)',
      'it is not valid JSON (line 2: invalid symbol)',
    ]);
  });

  test("VS Code's inputs are asked for, and a password goes into a secret", async () => {
    const files = {
      'repo/.vscode/mcp.json': JSON.stringify({
        inputs: [
          { id: 'pat', password: true, description: 'Token' },
          { id: 'org', default: 'acme' },
        ],
        servers: {
          a: {
            command: 'node',
            args: ['${workspaceFolder}/a.js', '${input:org}'],
            env: { P: '${input:pat}' },
            envFile: '.env',
          },
        },
      }),
    };
    const { entries, repository } = await onDisk(files);
    const { candidates, servers, values, notes } = imported(entries, {
      answers: { pat: 'short', org: 'mine' },
    });
    expect(candidates[0].isProposal).toBe(true);
    expect(candidates[0].server.inputs.map(({ prompt, secret }) => [prompt, secret])).toEqual([
      ['org', false],
      ['Token', true],
    ]);
    expect(servers.a).toEqual({
      command: 'node',
      args: [`${repository}/a.js`, 'mine'],
      cwd: repository,
      secrets: { P: 'a-p' },
    });
    expect([values, notes.a]).toEqual([
      { 'a-p': 'short' },
      [`From the repository: node ${repository}/a.js mine`, '"envFile" is not carried over.'],
    ]);
    expect((await onDisk(files, false)).entries).toEqual([]);
  });
});

test.each([
  [
    'gemini-cli',
    { httpUrl: 'https://a.test/sse', timeout: 5000 },
    { url: 'https://a.test/sse', timeout: 5 },
  ],
  ['gemini-cli', { url: 'https://a.test/sse' }, { type: 'sse', url: 'https://a.test/sse' }],
  [
    'gemini-cli',
    { command: 'a', env: { T: '$T', TOKEN: '$V' } },
    { command: 'a', inheritEnv: ['T'], secrets: { TOKEN: 'x-v' } },
  ],
  [
    'windsurf',
    { serverUrl: 'https://a.test/mcp', disabled: true },
    { url: 'https://a.test/mcp', disabled: true },
  ],
  [
    'codex',
    { url: 'https://a.test', bearer_token_env_var: 'T', enabled: false },
    { url: 'https://a.test', secretHeaders: { Authorization: 'Bearer {{x-t}}' }, disabled: true },
  ],
  [
    'cline',
    { transport: { type: 'sse', url: 'https://a.test' }, timeout: 60 },
    { type: 'sse', url: 'https://a.test', timeout: 60 },
  ],
  [
    'claude-code',
    { command: '${HOME}/a', args: ['${PORT:-80}', 3] },
    { command: '/home/u/a', args: ['80', '3'] },
  ],
  [
    'cursor',
    { command: 'a', args: ['${DIR}', '${API_KEY}'], env: { P: '${env:PATH}:/a' } },
    { command: 'a', args: ['${env:DIR}', '{{x-api-key}}'], env: { P: '${env:PATH}:/a' } },
  ],
  ['cursor', { command: 'npx -y a' }, { command: 'npx', args: ['-y', 'a'] }],
  ['cursor', { command: 'C:\\Program Files\\a.exe' }, { command: 'C:\\Program Files\\a.exe' }],
])('%s: %j', (client, value, expected) => {
  expect(imported([entry(value, { client })]).servers).toEqual({ x: expected });
});

test('two accounts stay two servers, and no name that is taken is replaced', () => {
  const account = (key) => entry({ command: 'a', env: { TOKEN: key } });
  const { servers } = imported([account('one'), account('two')], {
    hosted: { X: { command: 'b' } },
    secrets: ['X-2-token'],
  });
  expect(servers).toEqual({
    'x-2': { command: 'a', secrets: { TOKEN: 'x-2-token-2' } },
    'x-3': { command: 'a', secrets: { TOKEN: 'x-3-token' } },
  });
});

test('a second import finds the server hosted', () => {
  const entries = [entry({ command: 'a', args: ['--token', 'abc'], env: { KEY: KEY } })];
  const { candidates } = imported(entries, { hosted: imported(entries).servers });
  expect(candidates[0].hostedAs).toBe('x');
});

test.each([
  [{ command: '/home/u/.toolgate/vscode/bin/toolgate' }, true],
  [
    { command: 'C:\\Code.exe', args: ['C:\\Users\\A B\\.toolgate\\vscode\\bin\\toolgate.mjs'] },
    true,
  ],
  [{ command: 'npx', args: ['-y', 'mcp-toolgate@1.0.0'] }, true],
  [{ command: 'npx', args: ['github:someone/mcp-toolgate'] }, true],
  [{ command: 'sh', args: ['-c', 'exec toolgate --home x'] }, true],
  [{ command: { path: 'node', args: ['dist/toolgate.js'] } }, true],
  [{ url: 'http://localhost:7345/mcp' }, true],
  [{ command: 'npx', args: ['mcp-remote', 'http://127.0.0.1:7345/mcp'] }, true],
  [
    { url: 'https://a.test', headers: { Authorization: `Bearer toolgate_${'a'.repeat(64)}` } },
    true,
  ],
  [{ url: 'http://localhost:7778/mcp' }, false],
  [
    { command: 'files', args: ['/src/mcp-toolgate', '/src/toolgate', '--project', 'toolgate'] },
    false,
  ],
])('%j is ourselves: %s', (value, expected) => {
  expect(imported([entry(value)]).candidates).toHaveLength(expected ? 0 : 1);
});

describe('typed text', () => {
  test.each([
    [
      'npx -y @modelcontextprotocol/server-memory@latest',
      { memory: { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory@latest'] } },
    ],
    [
      'TOKEN=abc A=$A uvx mcp-server-git "a b" ~/c',
      {
        git: {
          command: 'uvx',
          args: ['mcp-server-git', 'a b', '/home/u/c'],
          inheritEnv: ['A'],
          secrets: { TOKEN: 'git-token' },
        },
      },
    ],
    [
      'node C:\\notes\\dist\\index.js',
      { notes: { command: 'node', args: ['C:\\notes\\dist\\index.js'] } },
    ],
    ['https://mcp.example.com/mcp', { example: { url: 'https://mcp.example.com/mcp' } }],
    [
      '```json {"a": {"command": "b", "disabled": "true"}} ```',
      { a: { command: 'b', disabled: true } },
    ],
    ['"a": {"command": "b"},', { a: { command: 'b' } }],
    [
      '{"mcpServers": {"a": {"command": "b", "env": {"K": "<YOUR_KEY>"}}}}',
      { a: { command: 'b', secrets: { K: 'a-k' } } },
    ],
  ])('%s', (text, expected) => {
    expect(imported(entriesTyped(text)).servers).toEqual(expected);
  });

  test.each([
    ['a | b', 'one command'],
    ['a "b', 'incomplete'],
    ['a $(b)', 'takes a shell'],
    ['{"a": ', 'not valid JSON'],
    ['{}', 'no server'],
  ])('%s is refused', (text, cause) => expect(() => entriesTyped(text)).toThrow(cause));
});
