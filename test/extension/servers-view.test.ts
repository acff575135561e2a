import { describe, expect, test } from 'vitest';
import { CLIENTS } from '../../src/extension/clients/catalog.ts';
import { changeTexts } from '../../src/extension/servers/change-text.ts';
import { maskerFor, withoutEntries } from '../../src/extension/servers/import/originals.ts';
import { entriesIn, parseSettings } from '../../src/extension/servers/import/sources.ts';
import { serversContent } from '../../src/extension/servers/view.ts';
import { fc } from '../support/property.ts';

function content({ states = [], tools = [], changes = [], switches = {}, setting = {} } = {}) {
  return serversContent({
    config: { servers: { a: { command: 'run', ...setting } }, tools: switches },
    listings: new Map(tools.length > 0 ? [['a', { tools, changes }]] : []),
    copies: states.map(([kind, since = 10_000], pid) => ({
      key: 'a',
      pid,
      since,
      client: `c${pid}`,
      state: { kind, reason: 'no' },
    })),
    status: undefined,
    now: 10_000,
  });
}

describe('the view', () => {
  test('shows held-back instructions, and does not count them as a tool', () => {
    const changes = [{ name: '(instructions)', standing: 'changed' }];
    const [server] = content({ tools: [{ name: 'read' }], changes }).rows;
    expect(server.description).toContain('1 to review · 1 tool');
    expect(server.children.map(({ label }) => label)).toEqual(['(instructions)', 'a_read']);
  });

  test.each([
    [[], 'idle', undefined],
    [[['running'], ['running']], 'running for 2 clients', undefined],
    [[['starting']], 'starting', undefined],
    [[['running'], ['starting', 0]], 'slow to start', 'a slow to start'],
    [[['running'], ['failed']], 'failed for c1', 'a failed for c1'],
    [[['failed'], ['signInNeeded']], 'needs sign-in', 'a needs sign-in'],
  ])('copies %j read "%s"', (states, text, headline) => {
    expect(content({ states })).toMatchObject({
      rows: [{ description: text }],
      description: headline,
    });
  });

  test('only the tools that a client is given count towards the cost', () => {
    const tools = ['on', 'off', 'new'].map((name) => ({ name, description: 'x'.repeat(3970) }));
    const changes = [{ name: 'new', standing: 'new', after: tools[2] }];
    const [row] = content({ tools, changes, switches: { a_off: 'off' } }).rows;
    expect(row.description).toBe('idle · 1 to review · 1 of 3 tools · ~1k tokens');
    expect(row.children.map(({ label, checked }) => [label, checked])).toEqual([
      ['new', undefined],
      ['a_on', true],
      ['a_off', false],
    ]);
  });

  test.each([
    { args: ['--token', 'private'], env: { A: 'private' } },
    { url: 'https://u:private@a.test/private?a=private', headers: { A: 'private' } },
  ])('no row shows a key of %j', (setting) => {
    expect(JSON.stringify(content({ setting }))).not.toContain('private');
  });
});

describe('a change', () => {
  const shown = (after) => changeTexts([{ name: after.name, standing: 'new', after }]).after;

  test('has its hidden characters spelt out, and cannot forge a heading or run out of sight', () => {
    const description = `a\u200b\u{e0041}\ufe0f\n## other${'\n'.repeat(99)}end`;
    expect(shown({ name: 't', description })).toContain(
      '## t (new)\n  │ a⟦U+200B⟧⟦U+E0041⟧⟦U+FE0F⟧\n  │ ## other⟦99 blanks⟧end\n',
    );
  });

  test('of any text is all printable, in short lines', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary', maxLength: 300, size: 'max' }), (text) => {
        const lines = shown({ name: text, description: text, inputSchema: { [text]: text } }).split(
          '\n',
        );
        expect(
          lines.filter(
            (line) => /[\p{C}\p{Zl}\p{Zp}]/u.test(line) || Array.from(line).length > 100,
          ),
        ).toEqual([]);
      }),
    );
  });
});

describe('removing the originals', () => {
  async function without(id, file, text, names) {
    const source = { client: CLIENTS.find((client) => client.id === id), file };
    const entries = entriesIn(await parseSettings(file, text), source);
    const gone = entries.filter(({ name }) => names.includes(name));
    return { source, gone, entries, after: await withoutEntries(source, text, gone) };
  }
  const YAML =
    '# mine\nmcpServers:\n  - name: a\n    command: a\n  # about b\n  - name: b\n    command: b\nrules: [x]\n';

  test.each([
    [
      'continue',
      'config.yaml',
      YAML,
      ['a'],
      '# mine\nmcpServers:\n  # about b\n  - name: b\n    command: b\nrules: [x]\n',
    ],
    [
      'continue',
      'config.yaml',
      YAML,
      ['a', 'b'],
      '# mine\nmcpServers: []\n  # about b\nrules: [x]\n',
    ],
    [
      'codex',
      'c.toml',
      'x = 1 # mine\n\n[mcp_servers.a]\ncommand = "a"\n',
      ['a'],
      'x = 1 # mine\n',
    ],
    [
      'claude-code',
      'c.json',
      '\ufeff{"projects": {"/p": {"n": 1, "mcpServers": {"a": {}}}}}',
      ['a'],
      '\ufeff{"projects": {"/p": {"n": 1, "mcpServers": {}}}}',
    ],
  ])('from %s keeps every other byte', async (id, file, text, names, expected) => {
    expect((await without(id, file, text, names)).after).toBe(expected);
  });

  test('an entry that was edited since the import stays', async () => {
    const { source, gone } = await without('continue', 'config.yaml', YAML, ['a']);
    const edited = YAML.replace('command: a', 'command: c');
    expect(await withoutEntries(source, edited, gone)).toBe(edited);
  });

  test("the preview shows no key, of these servers or of the client's own", async () => {
    const a = { command: 'serve', args: ['--token', 'private"1'], env: { API_KEY: 'private2' } };
    const text = JSON.stringify({ mcpServers: { a }, primaryApiKey: 'private3' }, null, 2);
    const masked = maskerFor((await without('claude-code', 'c.json', text, [])).entries)(text);
    expect(masked).toContain('"command": "serve"');
    expect(masked).not.toContain('private');
  });
});
