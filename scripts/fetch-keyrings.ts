import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import spawn from 'cross-spawn';
import lock from '../package-lock.json';
import { FETCHED } from './build/keyrings.ts';
import { TARGETS } from './package/targets.ts';

/*
 * One package serves every desktop, so it carries each one's keychain binary. They are installed
 * from a lock file cut from the project's own, which makes npm check their hashes.
 */

const PLATFORMS = Object.values(TARGETS).flatMap(({ keyring }) => keyring ?? []);

const missing = PLATFORMS.filter((platform) => !existsSync(join(FETCHED, `keyring-${platform}`)));
if (missing.length > 0) {
  const entries = missing.map((platform) => {
    const { version, integrity } = lock.packages[`node_modules/@napi-rs/keyring-${platform}`];
    return { name: `@napi-rs/keyring-${platform}`, version, integrity };
  });
  const root = {
    dependencies: Object.fromEntries(entries.map(({ name, version }) => [name, version])),
  };
  const packages = Object.fromEntries(
    entries.map(({ name, ...entry }) => [`node_modules/${name}`, entry]),
  );

  const cwd = mkdtempSync(join(tmpdir(), 'toolgate-keyrings-'));
  writeFileSync(join(cwd, 'package.json'), JSON.stringify(root));
  writeFileSync(
    join(cwd, 'package-lock.json'),
    JSON.stringify({ lockfileVersion: 3, packages: { '': root, ...packages } }),
  );
  const flags = [
    '--ignore-scripts',
    '--prefer-offline',
    '--no-audit',
    '--no-dry-run',
    '--fetch-retries=0',
  ];
  const { status } = spawn.sync('npm', ['ci', '--prefix', cwd, ...flags], {
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  if (status === 0) {
    mkdirSync(FETCHED, { recursive: true });
    cpSync(join(cwd, 'node_modules/@napi-rs'), FETCHED, { recursive: true });
  } else {
    console.warn(`No keychain binary for ${missing.join(', ')}: do not publish this package.`);
  }
  rmSync(cwd, { recursive: true });
}
