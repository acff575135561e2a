import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from './support/home.ts';

/** The second half of `npm start`, with only `directory` on PATH. */
function start(directory) {
  const env = { PATH: directory, HOME: directory };
  return execFileSync(process.execPath, ['--import', 'tsx', 'scripts/start.ts'], {
    env,
    encoding: 'utf8',
  });
}

test('with no editor, shows the server at work and how to install the VSIX', () => {
  expect(start(scratchDirectory())).toMatch(
    /"SUCCESS"[^]*"cache":"miss"[^]*"cache":"hit"[^]*< DENIED[^]*service: 1\n[^]*demo-agent +http_request +DENIED[^]*--install-extension mcp-toolgate-.*\.vsix/,
  );
});

test.skipIf(process.platform === 'win32')(
  'with an editor, installs the VSIX and opens a window',
  () => {
    const directory = scratchDirectory();
    writeFileSync(join(directory, 'codium'), '#!/bin/sh\necho "$@" >> "$HOME/calls"\n', {
      mode: 0o755,
    });
    expect(start(directory)).toContain('Installed in codium');
    expect(readFileSync(join(directory, 'calls'), 'utf8')).toMatch(
      /^--install-extension \S+\.vsix --force\n--new-window\n$/,
    );
  },
);
