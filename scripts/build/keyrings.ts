import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';
import { version } from '../../node_modules/@napi-rs/keyring/package.json';
import { namesIn } from '../../src/store/home.ts';
import { requirePermissiveCrates } from '../notices/permissive.ts';

/** Where `npm run keyrings` puts the packages of other platforms, which npm does not install. */
export const FETCHED = `node_modules/.cache/keyrings/${version}`;
const INSTALLED = 'node_modules/@napi-rs';

/** The library picks its platform's binary at run time, and looks for it first beside itself. */
export const keyringsBesideChunks: Plugin = {
  name: 'keyrings-beside-chunks',
  setup: (build) =>
    build.onResolve({ filter: /^(\.\/keyring\.|@napi-rs\/keyring-)/ }, ({ path }) => ({
      path,
      external: true,
    })),
};

/** Copies the keychain binary of each platform that is at hand, with the licences of its parts. */
export async function copyKeyrings(chunks: string): Promise<void> {
  for (const parent of [FETCHED, INSTALLED]) {
    for (const name of namesIn(parent).filter((found) => found.startsWith('keyring-'))) {
      const stem = name.replace('-', '.');
      const licences = await readFile(join(parent, name, 'LICENSE.third-party.md'), 'utf8');
      requirePermissiveCrates(licences);
      await copyFile(join(parent, name, `${stem}.node`), join(chunks, `${stem}.node`));
      await writeFile(join(chunks, `${stem}.LICENSE.md`), licences);
    }
  }
}
