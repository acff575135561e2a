import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

const BINARIES = 'node_modules/@photostructure/sqlite/prebuilds';

/**
 * Bundles the SQLite program into chunks/sqlite/, with the library's binary for every platform, and
 * replaces src/tools/sql-query/sqlite/entry.ts with its path. The folder has the layout of the
 * library's package, so its own loader finds the right binary.
 */
export function bundledSqlite(options: BuildOptions): Plugin {
  return {
    name: 'bundled-sqlite',
    setup: (server) =>
      server.onLoad({ filter: /sqlite[\\/]entry\.ts$/ }, async () => {
        const { outdir = '' } = options;
        const { metafile } = await build({
          ...options,
          entryPoints: ['src/tools/sql-query/sqlite/main.ts'],
          entryNames: 'chunks/sqlite/dist/main-[hash]',
          format: 'esm',
          // Bundled CommonJS libraries still require Node's own modules.
          banner: {
            js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
          },
          metafile: true,
        });
        await cp(BINARIES, join(outdir, 'chunks/sqlite/prebuilds'), { recursive: true });
        const [name] = Object.keys(metafile.outputs).map((path) => basename(path));
        return {
          contents: `export const PROGRAM = [import.meta.dirname + '/sqlite/dist/${name}'];`,
        };
      }),
  };
}
