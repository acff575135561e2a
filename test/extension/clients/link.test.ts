import { chmodSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIENTS } from '../../../src/extension/clients/catalog.ts';
import { tokenChange } from '../../../src/extension/clients/client-tokens.ts';
import { clientsContent, sessionsOverHttp } from '../../../src/extension/clients/clients-view.ts';
import { clientSettings } from '../../../src/extension/clients/entry.ts';
import { jsonc } from '../../../src/extension/clients/formats/jsonc.ts';
import { toml } from '../../../src/extension/clients/formats/toml.ts';
import { withTokensHidden } from '../../../src/extension/clients/link.ts';
import { applyChange } from '../../../src/extension/clients/settings-file.ts';
import { surveyor } from '../../../src/extension/clients/survey.ts';
import { isOurselves } from '../../../src/extension/servers/import/ourselves.ts';
import { createToken, listTokens, openTokens } from '../../../src/store/tokens.ts';
import { scratchDirectory, scratchHome } from '../../support/home.ts';
import { asMode, modeOf } from '../../support/platform.ts';

const LAUNCH = { command: '/bin/gate', args: ['--home', '/h'], env: {} };
const url = 'http://127.0.0.1:7346/mcp';
const LINK = { url, token: `toolgate_${'a'.repeat(64)}` };
const headers = { Authorization: `Bearer ${LINK.token}` };

const client = (id) => CLIENTS.find((known) => known.id === id);
const formatOf = (id) => (id === 'codex' ? toml : jsonc);
const settings = (id, text = '') => clientSettings(client(id), formatOf(id), text);
const entryIn = (id, text) => (Object.values(formatOf(id).parse(text))[0] as any).toolgate;
const holding = (toolgate) => JSON.stringify({ mcpServers: { toolgate } });

test.each([
  ['claude-code', { type: 'http', url, headers }],
  ['cline', { type: 'streamableHttp', url, headers }],
  ['codex', { url, http_headers: headers }],
  ['copilot-cli', { type: 'http', tools: ['*'], url, headers }],
  ['cursor', { url, headers }],
  ['windsurf', { serverUrl: url, headers }],
])('%s gets its own form', (id, entry) => {
  expect(entryIn(id, settings(id).withLink(LINK))).toEqual(entry);
});

test.each(CLIENTS.filter(({ http }) => http).map(({ id }) => id))(
  '%s goes from a command to a URL and back, and neither is imported or shown with its token',
  (id) => {
    const stdio = settings(id).withEntry(LAUNCH);
    const linked = settings(id, stdio).withLink(LINK);
    expect(settings(id, linked).link).toEqual(LINK);
    expect(settings(id, linked).withLink(LINK)).toBe(linked);
    expect(withTokensHidden(linked)).not.toContain(LINK.token);
    expect(isOurselves({ name: 'renamed', value: entryIn(id, linked) })).toBe(true);
    expect(entryIn(id, settings(id, linked).withEntry(LAUNCH))).toEqual(entryIn(id, stdio));
  },
);

test("the user's own keys stay, and a stranger's go", () => {
  const linked = (entry) => entryIn('cursor', settings('cursor', holding(entry)).withLink(LINK));
  const own = { excludeTools: ['sql_query'] };
  expect(linked({ ...LAUNCH, ...own, disabled: true })).toEqual({ url, headers, ...own });
  expect(linked({ url: 'https://example.com', oauth: {} })).toEqual({ url, headers });
});

test('a token is kept, replaced or revoked only once the file is written', async () => {
  const home = scratchHome();
  const names = () => listTokens(home).map(({ name, profile }) => `${name} ${profile}`);
  const change = (token, wanted, write = async (value) => value) =>
    tokenChange(home, client('codex'), token && { url, token }, wanted).around(write);

  const first = await change(undefined, {});
  expect(await change(first, {})).toBe(first);
  await expect(
    change(first, { profile: 'p' }, () => Promise.reject(new Error('full'))),
  ).rejects.toThrow('full');
  expect(names()).toEqual(['codex undefined']);
  const second = await change(first, { profile: 'p' });
  expect(names()).toEqual(['codex-2 p']);
  await change(second, undefined);
  await change(createToken(home, 'laptop'), undefined);
  expect(names()).toEqual(['laptop undefined']);
});

test('a file that gets a token is left to its owner alone', async () => {
  const file = join(scratchDirectory(), 'settings.json');
  writeFileSync(file, 'old');
  chmodSync(file, 0o664);
  await applyChange({ file, before: 'old', after: 'new', isPrivate: true }, scratchDirectory());
  expect([readFileSync(file, 'utf8'), modeOf(file)]).toEqual(['new', asMode(0o600)]);
});

test('the view tells whose a URL is, and lists HTTP clients by their tokens', async () => {
  const [home, userHome] = [scratchHome(), scratchDirectory()];
  const token = createToken(home, 'cursor');
  const survey = surveyor({ platform: 'linux', userHome, env: {}, globalStorage: userHome });
  mkdirSync(join(userHome, '.cursor'));
  async function rows(link, served, visitors = []) {
    writeFileSync(join(userHome, '.cursor/mcp.json'), settings('cursor').withLink(link));
    const all = await survey(LAUNCH, { url: served, tokens: openTokens(home) });
    const live = sessionsOverHttp({ kind: 'listener', port: 7346, url, pid: 1, visitors });
    return clientsContent(all, live).rows.map(
      ({ label, description }) => `${label}: ${description}`,
    );
  }

  expect(await rows({ url, token: 'theirs' }, url)).toEqual(["Cursor: another server's URL"]);
  expect(await rows(LINK, url)).toEqual(['Cursor: token unknown']);
  expect(await rows({ url: `${url}x`, token }, url)).toEqual(['Cursor: URL out of date']);
  expect(await rows({ url, token }, undefined)).toEqual(['Cursor: URL not served']);
  expect(await rows({ url, token }, url)).toEqual(['Cursor: configured · URL']);
  const visitors = [
    { token: 'cursor', since: 0 },
    { client: 'claude-code', token: 'copied', since: 0 },
  ];
  expect(await rows({ url, token }, url, visitors)).toEqual([
    'copied: connected · HTTP',
    'Cursor: connected · HTTP',
  ]);
});
