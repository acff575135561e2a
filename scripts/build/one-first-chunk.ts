import { join, resolve } from 'node:path';
import type { Plugin } from 'esbuild';

const NAMESPACE = 'late';
/** This one is also started as a program of its own, which needs none of the rest. */
const STANDS_ALONE = /keychain-process/;

/**
 * esbuild makes a chunk for each set of `import()`s that share some code, so start-up would read
 * dozens of small files. With every such import made to depend on `first`, it reads one.
 */
export function oneFirstChunk(first: string): Plugin {
  return {
    name: 'one-first-chunk',
    setup(build) {
      build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) =>
        kind === 'dynamic-import' && !STANDS_ALONE.test(path)
          ? { path: join(resolveDir, path), namespace: NAMESPACE }
          : undefined,
      );
      build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
        contents: `import ${JSON.stringify(resolve(first))}; export * from ${JSON.stringify(path)};`,
        resolveDir: '.',
      }));
    },
  };
}
