import {
  chmodSync,
  lstatSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChange, readSettings } from '../../../src/extension/clients/settings-file.ts';
import { scratchDirectory } from '../../support/home.ts';
import { asMode, modeOf } from '../../support/platform.ts';

const textOf = (path) => readFileSync(path, 'utf8');

function settingsFile(content = undefined) {
  const file = join(scratchDirectory(), 'mcp.json');
  if (content !== undefined) writeFileSync(file, content);
  const backups = scratchDirectory();
  return {
    file,
    backups,
    apply: (before, after, path = file) => applyChange({ file: path, before, after }, backups),
  };
}

test('a change keeps the mode, and leaves a private backup of the same bytes', async () => {
  const { file, apply } = settingsFile('\ufeffold é\r\n');
  chmodSync(file, 0o664);
  const backup = await apply(await readSettings(file), 'new');
  expect([textOf(file), modeOf(file)]).toEqual(['new', asMode(0o664)]);
  expect([textOf(backup), modeOf(backup)]).toEqual(['\ufeffold é\r\n', asMode(0o600)]);
  expect(readdirSync(dirname(file))).toEqual(['mcp.json']);
});

test('a new file is private, and comes with its directories', async () => {
  const { file, apply } = settingsFile();
  const deep = join(dirname(file), 'a', 'b', 'mcp.json');
  expect(await apply(undefined, 'new', deep)).toBeUndefined();
  expect([textOf(deep), modeOf(deep)]).toEqual(['new', asMode(0o600)]);
});

test.each(['old', undefined])('a link to a file holding %s stays a link', async (before) => {
  const { file, apply } = settingsFile(before);
  const link = join(dirname(file), 'link.json');
  symlinkSync('mcp.json', link);
  await apply(before, 'new', link);
  expect([lstatSync(link).isSymbolicLink(), textOf(file)]).toEqual([true, 'new']);
});

test.each(['previewed', undefined])('a file that no longer holds %s is left', async (before) => {
  const { file, backups, apply } = settingsFile('theirs');
  await expect(apply(before, 'new')).rejects.toThrow('changed since the preview');
  expect([textOf(file), readdirSync(backups)]).toEqual(['theirs', []]);
});

test('a read-only file is left', async () => {
  const { file, apply } = settingsFile('old');
  chmodSync(file, 0o444);
  await expect(apply('old', 'new')).rejects.toThrow('read-only');
  expect(textOf(file)).toBe('old');
});

test('the ten latest backups are kept', async () => {
  const { backups, apply } = settingsFile('old');
  for (let day = 10; day < 22; day++) writeFileSync(join(backups, `2001-01-${day}`), '');
  expect(textOf(await apply('old', 'new'))).toBe('old');
  expect(readdirSync(backups)).toHaveLength(10);
  expect(readdirSync(backups).sort()[0]).toBe('2001-01-13');
});

test('what cannot be written back as it was is refused', async () => {
  const { file } = settingsFile(Buffer.from('\ufeff{}', 'utf16le'));
  await expect(readSettings(file)).rejects.toThrow('not saved as UTF-8');
  await expect(readSettings(dirname(file))).rejects.toThrow('not a file');
  truncateSync(file, 2 ** 26);
  await expect(readSettings(file)).rejects.toThrow('larger than 32 MB');
});
