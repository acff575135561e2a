import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createVSIX, listFiles, PackageManager } from '@vscode/vsce';
import manifest from '../../package.json';
import { filesFor, type Target } from './targets.ts';

const FOR_DEVELOPMENT = ['scripts', 'allowScripts', 'devDependencies'];
const EMPTY_TABLE_ROW = /^\|[ |]+\n/gm;

export interface VsixOptions {
  /** The folder to write to. */
  out: string;
  /** The web address of the project on GitHub. */
  repository?: string;
  /** The tag or commit there that the README's links and pictures lead to. */
  ref: string;
}

/** Packs what is built. vsce takes a whole folder, so it is given one with only this package's files. */
export async function writeVsix(target: Target | 'universal', options: VsixOptions): Promise<void> {
  const { out, repository, ref } = options;
  const isUniversal = target === 'universal';
  const name = [manifest.name, isUniversal ? [] : target, manifest.version].flat().join('-');
  const all = await listFiles({ packageManager: PackageManager.None });
  const files = isUniversal ? all : filesFor(target, all);

  const cwd = await mkdtemp(join(tmpdir(), 'toolgate-vsix-'));
  try {
    await Promise.all([...files, '.vscodeignore'].map((path) => cp(path, join(cwd, path))));
    await writeFile(join(cwd, 'package.json'), shippedManifest(repository));
    if (!repository) await dropRelativePictures(join(cwd, 'README.md'));
    await mkdir(out, { recursive: true });
    await createVSIX({
      cwd,
      packagePath: join(out, `${name}.vsix`),
      target: isUniversal ? undefined : target,
      dependencies: false,
      ...(repository
        ? { baseContentUrl: `${repository}/blob/${ref}`, baseImagesUrl: `${repository}/raw/${ref}` }
        : { allowMissingRepository: true, rewriteRelativeLinks: false }),
    });
  } finally {
    await rm(cwd, { recursive: true });
  }
}

function shippedManifest(address: string | undefined): string {
  const repository = address ? { type: 'git', url: `${address}.git` } : undefined;
  const shipped = Object.entries(manifest).filter(([key]) => !FOR_DEVELOPMENT.includes(key));
  return JSON.stringify({ ...Object.fromEntries(shipped), repository }, null, 2);
}

/** The editor shows only pictures from the web. It would draw a packed or inlined one as broken. */
async function dropRelativePictures(path: string): Promise<void> {
  const markdown = await readFile(path, 'utf8');
  const withoutPictures = markdown.replace(/!\[[^\]]*\]\((?!https:)[^)]*\)/g, '');
  await writeFile(path, withoutPictures.replace(EMPTY_TABLE_ROW, ''));
}
