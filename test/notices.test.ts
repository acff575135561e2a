import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { noticesFor } from '../scripts/notices/notices.ts';
import { requirePermissiveCrates } from '../scripts/notices/permissive.ts';
import { SERVER } from './support/client.ts';
import { scratchDirectory } from './support/home.ts';

/** The notices for a bundle of one made-up package. */
function noticesOf(license, files: Record<string, string>) {
  const root = join(scratchDirectory(), 'node_modules', 'left-pad');
  mkdirSync(root, { recursive: true });
  const manifest = JSON.stringify({ name: 'left-pad', version: '1.0.0', license });
  for (const [name, text] of Object.entries({ 'package.json': manifest, 'index.js': '', ...files }))
    writeFileSync(join(root, name), text);
  return noticesFor(['src/server/main.ts', join(root, 'index.js').replaceAll('\\', '/')]);
}

test('the build credits what each bundle holds, and none of the tools that made it', () => {
  const notices = readFileSync(join(dirname(SERVER), 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  const titles = notices.match(/(?<=^={80}\n).+(?=\n={80}$)/gm);
  const names = titles.map((title) => title.replace(/( [\d.]+)? \(.*/, ''));
  expect(names).toEqual(
    expect.arrayContaining([
      'undici',
      'llhttp, inside undici',
      'content-type, inside @modelcontextprotocol/server',
      'toml-eslint-parser',
      'htmlparser2',
      'node-gyp-build',
      'Node.js, inside @photostructure/sqlite',
      '@napi-rs/keyring',
      'preact',
      '@vscode/codicons',
    ]),
  );
  expect(names.filter((name) => /^(esbuild|vitest|typescript)$/.test(name))).toEqual([]);
  expect(notices).toMatch(/^pgpass .*\n=+\n\nMIT License\n\nCopyright .* Hörl\n\nPermission is/m);
});

test('a notice has the licence and the NOTICE file', () => {
  expect(noticesOf('(GPL-3.0-only OR Apache-2.0)', { LICENCE: 'Terms', NOTICE: 'Credit' })).toMatch(
    /^left-pad 1.0.0 .*\n=+\n\nTerms\n\nCredit\n$/m,
  );
});

test.each(['GPL-3.0-only', 'MPL-2.0', 'MIT AND LGPL-2.1-only', 'UNLICENSED', 'SEE LICENSE IN x'])(
  'a package under %s is refused',
  (licence) => {
    expect(() => noticesOf(licence, { LICENSE: 'Terms' })).toThrow(
      `left-pad is bundled, but "${licence}" is not a known permissive licence.`,
    );
  },
);

test('a package is refused if it declares no licence, or has no text of it', () => {
  expect(() => noticesOf(undefined, { LICENSE: 'Terms' })).toThrow('declares no licence');
  expect(() => noticesOf('MIT', {})).toThrow('left-pad is bundled with no licence text');
});

test('an unknown library that a package has copied in is refused', () => {
  const code = '//#region ../node_modules/.pnpm/right-pad@1.0.0/node_modules/right-pad/index.js';
  expect(() => noticesOf('MIT', { LICENSE: 'Terms', 'index.js': code })).toThrow(
    'right-pad is bundled with no licence text',
  );
});

test('a keychain binary is refused if one of its crates is not permissive', () => {
  const table = '| aes | 0.8.4 | MIT OR Apache-2.0 |\n| other | 1.0.0 | GPL-2.0-only |';
  expect(() => requirePermissiveCrates(table)).toThrow('The crate other');
  expect(() => requirePermissiveCrates('')).toThrow('no table');
});
