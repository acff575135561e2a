import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory, scratchHome } from '../../support/home.ts';
import { connectHosting, fixture } from '../../support/hosting.ts';
import { startService } from '../../support/service.ts';
import { official } from '../support/mcp-servers.ts';

const suite = official('conformance');
// The suite needs Node 22, which the editor has.
const { CODE_SERVER_PREFIX: editor } = process.env;
const node = editor ? join(editor, 'bin', 'node') : process.execPath;

function requiredBy(revision) {
  const listed = readFileSync(join(suite, '../../requirements', `${revision}.yaml`), 'utf8');
  return /^server:\n((?: {2}- .*\n)+)/m.exec(listed)[1].match(/(?<=- ).*/g);
}

test.each([
  { revision: '2025-11-25', era: 'old', count: 30 },
  { revision: '2025-11-25', era: 'new', count: 30 },
  { revision: '2026-07-28', era: 'new', count: 37 },
])(
  'all $count scenarios of $revision pass, with a server of the $era era',
  async ({ revision, era, count }) => {
    const { entry } = fixture('--conformance', '--era', era);
    const home = scratchHome({ servers: { fx: { ...entry, prefix: '' } } });
    await (await connectHosting(home)).start();
    const { url } = await startService(home, { name: '', args: ['--no-auth'] });

    const results = scratchDirectory();
    const args = [
      suite,
      'server',
      '--url',
      url,
      '--requirements',
      revision,
      '--output-dir',
      results,
    ];
    const { failure, output } = await new Promise<any>((resolve) =>
      execFile(node, args, { env: { HOME: results }, maxBuffer: 2 ** 26 }, (failure, output) =>
        resolve({ failure, output }),
      ),
    );

    const scenarios = requiredBy(revision);
    const shortfalls = scenarios.flatMap((scenario) => {
      const folder = readdirSync(results).find((name) => name.startsWith(`server-${scenario}-20`));
      const checks = JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8'));
      if (!checks.some(({ status }) => status === 'SUCCESS')) return `${scenario}: nothing passed`;
      return checks
        .filter(({ status }) => /FAILURE|WARNING/.test(status))
        .map(({ id, errorMessage }) => `${scenario}, ${id}: ${errorMessage}`);
    });
    expect([scenarios.length, shortfalls]).toEqual([count, []]);
    expect(failure, output.slice(-4000)).toBeNull();
  },
);
