import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { clientsContent } from '../../../src/extension/clients/clients-view.ts';
import { surveyor } from '../../../src/extension/clients/survey.ts';
import { scratchDirectory } from '../../support/home.ts';

const LAUNCH = { command: 'gate', args: [], env: {} };
const CURSOR = { name: 'Cursor', scheme: 'cursor' };
const holding = (toolgate) => JSON.stringify({ mcpServers: { toolgate } });

function machine() {
  const userHome = scratchDirectory();
  const survey = surveyor({ platform: 'linux', userHome, env: {}, globalStorage: userHome });
  return {
    write(name, text) {
      mkdirSync(dirname(join(userHome, name)), { recursive: true });
      writeFileSync(join(userHome, name), text);
    },
    async rows(names = [], own = undefined) {
      const live = names.map((client, pid) => ({ kind: 'server' as const, client, pid, since: 0 }));
      const { rows } = clientsContent(await survey(LAUNCH), live, own);
      return rows.map(({ label, description }) => `${label}: ${description}`);
    },
  };
}

test("with only the extension's own server, the view is empty", async () => {
  expect(await machine().rows(['toolgate-editor'], CURSOR)).toEqual([]);
});

test('those that are connected come first, then those with an entry', async () => {
  const { write, rows } = machine();
  write('.claude.json', '{');
  write('.codex/config.toml', '[mcp_servers.toolgate]\ncommand="gate"\nargs=[]\nenabled=false');
  write('.cursor/mcp.json', holding({ command: 'other' }));
  write('.gemini/settings.json', holding(LAUNCH));
  expect(await rows(['gemini-cli-mcp-client', 'gemini-cli-mcp-client', 'mine', 'Zed'])).toEqual([
    'mine: connected',
    'Gemini CLI: connected · 2 sessions',
    'Zed: connected · not configured',
    'Codex: switched off',
    'Cursor: entry differs',
    'Claude Code: settings unreadable',
  ]);
});

test('in Cursor, Cursor is built in, and is listed only if it has an entry too', async () => {
  const { write, rows } = machine();
  write('.cursor/mcp.json', '{}');
  expect(await rows(['cursor-vscode'], CURSOR)).toEqual(['This editor: connected']);
  write('.cursor/mcp.json', holding(LAUNCH));
  expect(await rows([], CURSOR)).toEqual(['This editor: built in', 'Cursor: configured']);
});
