import { basename } from 'node:path';
import { type BuildOptions, build } from 'esbuild';

/** Writes toolgate.js, which does nothing but start the main one of the server's files. */
export async function buildLoader(options: BuildOptions, files: string[]): Promise<void> {
  const main = files.map((path) => basename(path)).find((name) => name.startsWith('main-'));
  const contents = `#!/usr/bin/env node
    import { loadWithBytecode } from './src/server/loader.ts';
    loadWithBytecode(import.meta.dirname + '/chunks/${main}').main(import.meta.filename);
  `;
  const { outdir, ...rest } = options;
  await build({
    ...rest,
    stdin: { contents, resolveDir: '.' },
    format: 'esm',
    outfile: `${outdir}/toolgate.js`,
  });
}
