import { describe, expect, test } from 'vitest';
import { CLIENTS } from '../../../src/extension/clients/catalog.ts';
import { clientSettings } from '../../../src/extension/clients/entry.ts';
import { jsonc } from '../../../src/extension/clients/formats/jsonc.ts';
import { toml } from '../../../src/extension/clients/formats/toml.ts';
import { fc } from '../../support/property.ts';

const LAUNCH = { command: '/bin/gate', args: ['--home', '/h'], env: {} };
const WINDOWS = { command: 'C:\\Zoë "x"\\Code.exe', args: ['a\x7f\n'], env: { AS_NODE: '1' } };

const client = (id) => CLIENTS.find((known) => known.id === id);
const json = (text, id = 'cursor') => clientSettings(client(id), jsonc, text);
const codex = (text) => clientSettings(client('codex'), toml, text);

/** Whether `whole` is `part` with characters added, and none changed. */
function onlyAdds(part, whole) {
  let at = 0;
  for (const character of whole.split('')) if (character === part[at]) at++;
  return at === part.length;
}

describe('JSON', () => {
  test('the entry follows the style of the file, and comments stay with their lines', () => {
    const before = `// mine
{
    "mcpServers": {
        "a": {"command":"a", "n": 1.0e3} // about a
    },
    "z": 12345678901234567890
}`;
    const after = json(before).withEntry(LAUNCH);
    expect(after).toBe(`// mine
{
    "mcpServers": {
        "a": {"command":"a", "n": 1.0e3}, // about a
        "toolgate": {
            "command": "/bin/gate",
            "args": [
                "--home",
                "/h"
            ]
        }
    },
    "z": 12345678901234567890
}`);
    expect(json(after).withoutEntry()).toBe(before);
  });

  test.each([
    ['empty', ''],
    ['blank', ' \r\n'],
    ['only a mark', '\ufeff'],
    ['only a comment', '// nothing yet'],
    ['an empty object', '{}'],
    ['a comment in an empty object', '{ // none\n}'],
    ['with no servers', '{"theme":"dark"}'],
  ])('a file that is %s takes the entry', (_name, before) => {
    const after = json(before).withEntry(LAUNCH);
    expect(json(after).state(LAUNCH)).toBe('current');
    expect(onlyAdds(before, after)).toBe(true);
    expect(json(json(after).withoutEntry()).state(LAUNCH)).toBe('absent');
  });

  test('whatever the layout, connecting only adds, and disconnecting undoes it', () => {
    const gap = fc.constantFrom('', ' ', '\n', '\n\t', '  \n\n  ', ' // a, }\n', '/* "b": { */');
    const layouts = fc.tuple(
      fc.array(gap, { minLength: 12, maxLength: 12 }),
      fc.constantFrom('', ','),
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\ufeff'),
    );
    fc.assert(
      fc.property(layouts, ([gaps, comma, lineBreak, mark]) => {
        const tokens = [
          '{',
          '"mcpServers":',
          '{',
          '"a":',
          '{}',
          ',',
          '"b":1',
          comma,
          '}',
          comma,
          '}',
          '',
        ];
        const before =
          mark +
          tokens
            .map((token, at) => gaps[at] + token)
            .join('')
            .replaceAll('\n', lineBreak);
        const after = json(before).withEntry(WINDOWS);
        expect(json(after).state(WINDOWS)).toBe('current');
        expect(after.replaceAll(lineBreak, '')).not.toMatch(/[\r\n]/);
        expect(json(after).withoutEntry()).toBe(before);
      }),
    );
  });

  test('mixed line breaks stay as they were', () => {
    const before = '{\n"mcpServers": {\n"a": 1\r\n}\n}';
    expect(json(json(before).withEntry(LAUNCH)).withoutEntry()).toBe(before);
  });

  test('an entry between others goes, and their comments stay', () => {
    const around = (entry) => `{"mcpServers": {\n  "a": 1, // a\n${entry}  // b\n  "b": 2\n}}`;
    expect(json(around('  "toolgate": {\n  },\n')).withoutEntry()).toBe(around(''));
  });

  test('of two keys with one name, the one that clients read is edited', () => {
    const after = json('{"mcpServers":{"a":1},"mcpServers":{"b":2}}').withEntry(LAUNCH);
    expect(Object.keys(JSON.parse(after).mcpServers)).toEqual(['b', 'toolgate']);
    expect(json('{"mcpServers":{"toolgate":1,"toolgate":2}}').withoutEntry()).toBe(
      '{"mcpServers":{}}',
    );
  });

  test("an update keeps the user's additions, and switches the entry on", () => {
    const entry = { command: 'old', env: { A: 'b' }, autoApprove: ['x'], disabled: true };
    const before = json(JSON.stringify({ mcpServers: { toolgate: entry } }));
    expect(before.state(WINDOWS)).toBe('different');
    expect(JSON.parse(before.withEntry(WINDOWS)).mcpServers.toolgate).toEqual({
      ...WINDOWS,
      env: { A: 'b', AS_NODE: '1' },
      autoApprove: ['x'],
      disabled: false,
    });
  });

  test('an entry with more arguments is left as it is, and one for a URL is replaced', () => {
    const holding = (toolgate) => JSON.stringify({ mcpServers: { toolgate } });
    const extended = holding({ ...LAUNCH, args: [...LAUNCH.args, '--root', '/p'] });
    expect(json(extended).withEntry(LAUNCH)).toBe(extended);
    const replaced = json(holding({ url: 'http://x' })).withEntry(LAUNCH);
    expect(JSON.parse(replaced).mcpServers.toolgate).not.toHaveProperty('url');
  });

  test.each([
    ['copilot-cli', 'mcpServers', { type: 'local', tools: ['*'] }],
    ['zed', 'context_servers', {}],
    ['vscode', 'servers', { type: 'stdio' }],
  ])('%s gets its own shape', (id, section, fields) => {
    expect(JSON.parse(json('', id).withEntry(WINDOWS))).toEqual({
      [section]: { toolgate: { ...fields, ...WINDOWS } },
    });
  });

  test.each([
    ['{\n"a": 1\n"b": 2}', 'line 3: comma expected'],
    ['{"a": 1} x', 'line 1: invalid symbol'],
    ['[]', 'not a JSON object'],
    ['{"mcpServers": []}', '"mcpServers" does not map names to servers'],
  ])('%j is refused', (text, cause) => expect(() => json(text)).toThrow(cause));
});

describe('TOML', () => {
  test('the entry is a table at the end', () => {
    expect(codex('model = "x" # mine\n').withEntry(LAUNCH)).toBe(`model = "x" # mine

[mcp_servers.toolgate]
command = "/bin/gate"
args = ["--home", "/h"]
`);
  });

  const FILES = [
    '',
    '# only a comment',
    'a = 1',
    'a = 1\n\n',
    '[mcp_servers.other]\ncommand = \'x\' # why\n\n[projects."/a.b"]\ntrust = 2027-01-01\n# end\n',
    '[mcp_servers]\nother = { command = "x" }\n',
    'mcp_servers.other.command = "x"\n',
    'mcp_servers = { other = { command = "x" } }\n',
    'mcp_servers = {}\n',
    'note = """\n[mcp_servers.toolgate]\ncommand = "no"\n"""\n[[list]]\nbig = 9223372036854775807\n',
  ];
  test.each(FILES.flatMap((text) => [text, `\ufeff${text.replaceAll('\n', '\r\n')}`]))(
    'connecting only adds to %j, and disconnecting undoes it',
    (before) => {
      expect(codex(before).state(WINDOWS)).toBe('absent');
      const after = codex(before).withEntry(WINDOWS);
      expect(codex(after).state(WINDOWS)).toBe('current');
      expect(codex(after).withoutEntry()).toBe(before);
    },
  );

  test.each([
    '[mcp_servers.toolgate]\ncommand = "old"\nlimit = 5\n\n[x]\n[mcp_servers.toolgate.env]\nA = "b"\n',
    '[ "mcp_servers" . \'toolgate\' ]\ncommand = "old" # c\nenv.A = "b"\nlimit = 5\nenabled = false\n[x]',
    '[mcp_servers]\ntoolgate = { command = "old", limit = 5, env = { A = "b" } }\n[x]\n',
    'mcp_servers.toolgate.command = "old"\nmcp_servers.toolgate.limit = 5\nmcp_servers.toolgate.env.A = "b"\n[x]',
    'mcp_servers = { toolgate.command = "old", toolgate.limit = 5, toolgate.env.A = "b" }\n[x]',
  ])('the entry in %j is updated in place, or removed whole', (before) => {
    expect(toml.parse(codex(before).withEntry(WINDOWS)).mcp_servers).toMatchObject({
      toolgate: { ...WINDOWS, limit: 5, env: { A: 'b', AS_NODE: '1' } },
    });
    expect(codex(before).withoutEntry()).not.toMatch(/toolgate|limit|"b"/);
  });

  test('a comment on the next table outlives the entry', () => {
    const before = 'a = 1\n\n[mcp_servers.toolgate]\ncommand = "x"\n\n# about b\n[b]\n';
    expect(codex(before).withoutEntry()).toBe('a = 1\n\n# about b\n[b]\n');
  });

  test('any path survives being written', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'binary' }), (command) => {
        const launch = { ...LAUNCH, command };
        expect(codex(codex('').withEntry(launch)).state(launch)).toBe('current');
      }),
    );
  });

  test.each([
    ['a = 1\na = 2', 'not valid TOML (line 2'],
    ['path = "C:\\Users"', 'not valid TOML (line 1'],
    ['[[mcp_servers]]', 'does not map names to servers'],
  ])('%j is refused', (text, cause) => expect(() => codex(text)).toThrow(cause));
});

test.each([json, codex])(
  'a profile is set, kept through an update, changed and dropped',
  (open) => {
    const mine = { ...LAUNCH, args: [...LAUNCH.args, '--profile', 'docs', '--root', '/r'] };
    const docs = open(open('').withEntry(mine));
    expect([docs.profile, docs.state(LAUNCH)]).toEqual(['docs', 'current']);
    expect(open(docs.withEntry(WINDOWS)).profile).toBe('docs');

    const changed = docs.withEntry(LAUNCH, { profile: 'ops' });
    expect([open(changed).profile, changed.includes('/r')]).toEqual(['ops', true]);
    expect(open(changed).withEntry(LAUNCH, {})).not.toContain('profile');
  },
);

test('an entry with the only comment of a file can be removed', () => {
  const text = '{"a": {"b": {}}, "mcpServers": {"toolgate": {/* mine */ "command": "x"}}}';
  expect(JSON.parse(clientSettings(CLIENTS[0], jsonc, text).withoutEntry()).a).toEqual({ b: {} });
});
