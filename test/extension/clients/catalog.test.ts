import { expect, test } from 'vitest';
import { CLIENTS, locate } from '../../../src/extension/clients/catalog.ts';

const HOMES = { linux: '/home/a', darwin: '/Users/a', win32: 'C:\\Users\\a' };

function find(id, platform, { env = {}, present = [] } = {}) {
  const machine = { platform, userHome: HOMES[platform], env, globalStorage: '/storage' };
  const client = CLIENTS.find((known) => known.id === id);
  return locate(client, machine, (path) => present.includes(path));
}

const SUPPORT = 'Library/Application Support';
const ROAMING = 'AppData/Roaming';

test.each([
  ['claude-code', '.claude.json'],
  ['claude-desktop', 'Claude/claude_desktop_config.json', '.config', SUPPORT, ROAMING],
  ['cline', '.cline/data/settings/cline_mcp_settings.json'],
  ['codex', '.codex/config.toml'],
  ['continue', '.continue/mcpServers/toolgate.json'],
  ['copilot-cli', '.copilot/mcp-config.json'],
  ['cursor', '.cursor/mcp.json'],
  ['devin', 'devin/mcp_config.json', '.config', '.config', ROAMING],
  ['gemini-cli', '.gemini/settings.json'],
  ['vscode', 'Code/User/mcp.json', '.config', SUPPORT, ROAMING],
  ['windsurf', '.codeium/windsurf/mcp_config.json'],
  ['zed', 'settings.json', '.config/zed', '.config/zed', `${ROAMING}/Zed`],
])('%s on Linux, macOS and Windows', (id, file, ...parents) => {
  for (const [index, [platform, home]] of Object.entries(HOMES).entries()) {
    const path = [home, parents[index], file].filter(Boolean).join('/');
    const expected = platform === 'win32' ? path.replaceAll('/', '\\') : path;
    expect(find(id, platform)).toEqual({ file: expected, found: false });
  }
});

test.each([
  ['claude-code', 'CLAUDE_CONFIG_DIR', '/x/.claude.json'],
  ['cline', 'CLINE_DIR', '/x/data/settings/cline_mcp_settings.json'],
  ['codex', 'CODEX_HOME', '/x/config.toml'],
  ['gemini-cli', 'GEMINI_CLI_HOME', '/x/.gemini/settings.json'],
  ['zed', 'XDG_CONFIG_HOME', '/x/zed/settings.json'],
])('%s follows %s, unless it is empty', (id, variable, file) => {
  expect(find(id, 'linux', { env: { [variable]: '/x' } }).file).toBe(file);
  expect(find(id, 'linux', { env: { [variable]: '' } })).toEqual(find(id, 'linux'));
});

test('a client is found by its directory before it has settings', () => {
  expect(find('codex', 'linux', { present: ['/home/a/.codex'] }).found).toBe(true);
  expect(find('claude-code', 'linux', { present: ['/home/a'] }).found).toBe(false);
});

test('an older Cline keeps its place until the newer has a file', () => {
  const older = '/storage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json';
  const newer = find('cline', 'linux').file;
  expect(find('cline', 'linux', { present: [older, '/home/a/.cline/data'] }).file).toBe(older);
  expect(find('cline', 'linux', { present: [older, newer] }).file).toBe(newer);
});

test('the MSIX build of Claude Desktop has its own place', () => {
  const packaged = 'D:\\L\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude';
  const machine = { env: { LOCALAPPDATA: 'D:\\L' }, present: [packaged] };
  expect(find('claude-desktop', 'win32', machine).file).toBe(
    `${packaged}\\claude_desktop_config.json`,
  );
});
