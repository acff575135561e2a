import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import manifest from '../../package.json';
import { generatedFiles } from '../../scripts/generate/files.ts';
import { defaultConfig } from '../../src/config/parse.ts';
import { COMMANDS } from '../../src/extension/commands/table.ts';
import { userValues } from '../../src/extension/settings/user-values.ts';

const { commands, configuration, menus, viewsWelcome } = manifest.contributes;
const settings: Record<string, { scope: string; default: unknown }> = configuration.properties;

test.each(Object.entries(generatedFiles()))('%s is up to date', (path, text) => {
  expect(readFileSync(path, 'utf8'), 'run `npm run generate`').toBe(text);
});

test('the manifest declares the commands of the table, and refers to no other', () => {
  const known = Object.keys(COMMANDS);
  expect(commands.map(({ command }) => command)).toEqual(known);
  const used = JSON.stringify([menus, viewsWelcome]).match(/(?<=command(":"|:))[\w.]+/g) ?? [];
  expect(used).not.toEqual([]);
  expect(known).toEqual(expect.arrayContaining(used));
});

test('no setting can be set by a workspace', () => {
  expect(new Set(Object.values(settings).map(({ scope }) => scope))).toEqual(
    new Set(['application']),
  );
});

test("the editor's defaults are the server's", () => {
  const { paused: _notASetting, ...defaults } = defaultConfig();
  expect(userValues((id) => settings[id]?.default)).toEqual(defaults);
});

test('the API types are those of the oldest editor supported', () => {
  const minor = (version: string) => /\d+\.\d+/.exec(version)?.[0];
  expect(minor(manifest.devDependencies['@types/vscode'])).toBe(minor(manifest.engines.vscode));
});
