import { execFileSync, spawnSync } from 'node:child_process';
import { accessSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { name, version } from '../../package.json';
import { filesFor, TARGETS } from '../../scripts/package/targets.ts';
import { SERVER } from '../support/client.ts';
import { scratchDirectory } from '../support/home.ts';

// Needs unzip, and the npm registry for other platforms' keychain binaries.

const GITHUB = {
  GITHUB_SERVER_URL: 'https://git.example',
  GITHUB_REPOSITORY: 'owner/project',
  GITHUB_REF_NAME: `v${version}`,
};
const STEPS = parse(readFileSync('.github/workflows/release.yml', 'utf8')).jobs.package.steps;
const step = (title) => STEPS.find((each) => each.name?.startsWith(title)).run;

const BUNDLES = /^dist\/(chunks\/(sqlite\/dist\/)?[\w-]+|extension)-[A-Z\d]{8}\.c?js$/;
const BINARIES = /^dist\/chunks\/(keyring\.|sqlite\/prebuilds\/)/;

function shell(command, env = {}) {
  const options = { encoding: 'utf8', env: { ...process.env, ...env } } as const;
  const { status, stdout, stderr } = spawnSync('bash', ['-ec', command], options);
  return { status, stdout, stderr };
}

/** Runs a `npm run package` command with no new build, since other tests are running dist/. */
function pack(command, env = {}) {
  const out = scratchDirectory();
  const script = command.replace(/^npm run package( --)?/, 'node --import tsx scripts/package.ts');
  const { status, stdout, stderr } = shell(`${script} --out "${out}"`, env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(stdout).not.toMatch(/warning/i);
  return out;
}

const unzip = (...args) => execFileSync('unzip', args, { encoding: 'utf8' });
const textIn = (vsix, path) => unzip('-p', vsix, path);
const filesIn = (vsix) =>
  unzip('-Z1', vsix)
    .match(/(?<=^extension\/).+/gm)
    .sort();
const binariesIn = (vsix) =>
  filesIn(vsix)
    .filter((path) => BINARIES.test(path))
    .map((path) => path.replace(/^dist\/chunks\/(sqlite\/prebuilds\/)?/, ''));
const otherThanBuilt = (files) =>
  files.filter((path) => !BUNDLES.test(path) && !BINARIES.test(path));

beforeAll(() => {
  // A server that has run leaves bytecode beside its files.
  execFileSync(process.execPath, [SERVER, '--version']);
  accessSync('dist/chunks/bytecode');
});

test('the VSIX holds only what ships, with binaries for every platform', () => {
  const out = pack('npm run package');
  expect(readdirSync(out)).toEqual([`${name}-${version}.vsix`]);
  const vsix = join(out, readdirSync(out)[0]);

  const pages = ['dashboard', 'run', 'settings'];
  expect(otherThanBuilt(filesIn(vsix))).toEqual([
    'LICENSE.txt',
    'changelog.md',
    'dist/THIRD-PARTY-NOTICES.txt',
    'dist/extension.cjs',
    'dist/toolgate.js',
    'dist/webview/codicon.ttf',
    ...pages.flatMap((page) => [`dist/webview/${page}.css`, `dist/webview/${page}.js`]),
    'media/icon.png',
    'media/report.tmLanguage.json',
    'media/toolgate.svg',
    'media/tools.schema.json',
    ...readdirSync('media/walkthrough').map((file) => `media/walkthrough/${file}`),
    'package.json',
    'readme.md',
  ]);
  for (const target of Object.keys(TARGETS))
    expect(() => filesFor(target, filesIn(vsix))).not.toThrow();
  expect(textIn(vsix, 'extension.vsixmanifest')).not.toContain('TargetPlatform');
  expect(textIn(vsix, 'extension/readme.md')).not.toContain('](docs/images/');
  expect(textIn(vsix, 'extension/readme.md')).not.toMatch(/^\|[ |]+$/m);

  const manifest = textIn(vsix, 'extension/package.json');
  const named = manifest.match(/(?<="(\.\/)?)(media|dist)\/[^"]+/g);
  expect(filesIn(vsix)).toEqual(expect.arrayContaining(named));
  expect(JSON.parse(manifest)).not.toHaveProperty('devDependencies');
});

test('the npm tarball holds the server, the notices and the files that deploy it', () => {
  const clone = scratchDirectory();
  // Without its scripts, because npm would build again and so clear the bytecode away.
  const { stdout } = shell(`
    git ls-files -z | xargs -0 cp --parents --target-directory "${clone}"
    cp -r dist "${clone}" && cd "${clone}"
    npm pkg delete scripts && npm pack --dry-run --json`);
  const files = JSON.parse(stdout)[0].files.map(({ path }) => path);
  expect(otherThanBuilt(files).sort()).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'README.md',
    'deploy/kubernetes.yaml',
    'deploy/toolgate.service',
    'dist/THIRD-PARTY-NOTICES.txt',
    'dist/toolgate.js',
    'package.json',
  ]);
  expect(files.filter((path) => path.startsWith('dist/extension'))).toEqual([]);
});

describe('the release workflow', () => {
  test('stops if the tag is not the version', () => {
    expect(shell(step('Check the tag'), GITHUB).status).toBe(0);
    expect(shell(step('Check the tag'), { GITHUB_REF_NAME: 'v99.0.0' })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining(`v99.0.0, but package.json has version ${version}`),
    });
  });

  test('packs each platform with only its own binaries, and links that lead to the tag', () => {
    const out = pack(step('Pack'), GITHUB);
    const vsixOf = (target) => join(out, `${name}-${target}-${version}.vsix`);
    const universal = join(out, `${name}-${version}.vsix`);
    const targets = Object.keys(TARGETS);
    expect(readdirSync(out).sort()).toEqual(
      [universal, ...targets.map(vsixOf)].map((path) => basename(path)).sort(),
    );

    expect(binariesIn(vsixOf('win32-arm64'))).toEqual([
      'keyring.win32-arm64-msvc.LICENSE.md',
      'keyring.win32-arm64-msvc.node',
      'win32-arm64/@photostructure+sqlite.glibc.node',
    ]);
    expect(binariesIn(vsixOf('alpine-x64'))).toEqual([
      'linux-x64/@photostructure+sqlite.musl.node',
    ]);
    const common = (vsix) => filesIn(vsix).filter((path) => !BINARIES.test(path));
    for (const target of targets) {
      const vsix = vsixOf(target);
      expect(textIn(vsix, 'extension.vsixmanifest')).toContain(`TargetPlatform="${target}"`);
      expect(common(vsix)).toEqual(common(universal));
      const own = target.replace('alpine', 'linux');
      expect(binariesIn(vsix).filter((path) => !path.includes(own))).toEqual([]);
    }

    const project = 'https://git.example/owner/project';
    expect(textIn(universal, 'extension.vsixmanifest')).toContain(
      `Links.Source" Value="${project}.git"`,
    );
    const readme = textIn(universal, 'extension/readme.md');
    expect(readme.match(/\]\((?!https:|#)[^)]*\)/g)).toBeNull();
    const pictures = readme.match(/(?<=!\[[^\]]*\]\()[^)]+/g);
    const pages = readme.match(/(?<=\]\()https:\/\/git\.example\S*?\.md/g);
    for (const [kind, links] of Object.entries({ raw: pictures, blob: pages })) {
      const paths = links.map((link) => link.replace(`${project}/${kind}/v${version}/`, ''));
      expect(paths.filter((path) => !existsSync(path))).toEqual([]);
    }
  });
});

test("a platform's package is refused without its keychain binary", () => {
  const sqlite = 'dist/chunks/sqlite/prebuilds/darwin-x64/@photostructure+sqlite.glibc.node';
  expect(() => filesFor('darwin-x64', [sqlite])).toThrow('keyring.darwin-x64.node');
});
