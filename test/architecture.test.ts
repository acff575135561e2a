import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = resolve(import.meta.dirname, '../src');

/** A folder imports only from those before it. */
const SERVER_SIDE = [
  'schema',
  'contract',
  'config',
  'policy',
  'authoring',
  'store',
  'net',
  'tools',
  'upstream',
  'engine',
  'server',
];
const SHARED = SERVER_SIDE.slice(0, SERVER_SIDE.indexOf('net'));
const EDITOR_SIDE = [...SHARED, 'webview', 'extension'];

const folderOf = (path) => relative(SOURCE, path).split(sep)[0];

const imports = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' })
  .filter((name) => /\.tsx?$/.test(name))
  .flatMap((file) => {
    const path = join(SOURCE, file);
    const found = readFileSync(path, 'utf8').matchAll(
      /(?:^import (type )?[^;]*?from |^export [^;]*?from |import\()'([^']+)'/gm,
    );
    return [...found].map(([, typeOnly, name]) => {
      const to = name.startsWith('.') ? folderOf(resolve(dirname(path), name)) : undefined;
      return { file, from: folderOf(path), name, to, typeOnly };
    });
  });

test('a folder imports only from those above it', () => {
  const upward = imports.filter(({ from, to }) => {
    const order = SERVER_SIDE.includes(from) ? SERVER_SIDE : EDITOR_SIDE;
    return to && to !== '..' && !order.slice(0, order.indexOf(from) + 1).includes(to);
  });
  expect(imports.length).toBeGreaterThan(100);
  expect(upward).toEqual([]);
});

test.each([
  ['the editor', /^vscode$/, ['extension']],
  ['the network', /^(node:(net|tls|dns|dgram|https|http2)|undici)\b/, ['net']],
  ['the MCP SDK', /^@modelcontextprotocol\//, ['upstream', 'server', 'extension']],
  [
    'files and processes',
    /^node:(fs|child_process)\b/,
    ['store', 'net', 'tools', 'server', 'extension'],
  ],
])('%s is used only where it belongs', (_what, pattern, folders) => {
  const strays = imports.filter(
    ({ name, from, typeOnly }) => !typeOnly && pattern.test(name) && !folders.includes(from),
  );
  expect(strays).toEqual([]);
});
