import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type BuildOptions, build, transform } from 'esbuild';

/**
 * The editor loads CommonJS, which esbuild cannot split. So this splits as ES modules and converts
 * each file: every `import()` then stays out of activation, and no module is bundled twice.
 */
export async function buildSplitCommonJs(options: BuildOptions): Promise<void> {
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
      supported: { 'dynamic-import': false },
    });
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, code);
  }
}
