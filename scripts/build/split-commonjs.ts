import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type BuildOptions, build, transform } from 'esbuild';

/**
 * The editor and the server's loader take CommonJS, which esbuild cannot split. So this splits as ES
 * modules and converts each file: every `import()` then stays out of start-up, and no module is
 * bundled twice. Returns the paths of the files.
 */
export async function buildSplitCommonJs(options: BuildOptions): Promise<string[]> {
  const { outputFiles } = await build({
    ...options,
    format: 'esm',
    splitting: true,
    outExtension: { '.js': '.cjs' },
    write: false,
  });
  for (const { path, text } of outputFiles) {
    const { code } = await transform(text, {
      format: 'cjs',
      minify: options.minify,
      target: options.target,
      define: { 'import.meta.filename': '__filename', 'import.meta.dirname': '__dirname' },
      supported: { 'dynamic-import': false },
    });
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, code);
  }
  return outputFiles.map(({ path }) => path);
}
