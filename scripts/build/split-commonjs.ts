import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { type BuildOptions, build, transform } from 'esbuild';

/**
 * esbuild exports through two getters, which every use of another file's name would pay for. No
 * module changes an export once it is set, so the values are taken when the file has loaded. One
 * that is not set yet belongs to a module that starts on first use, and keeps its getter.
 */
const PLAIN_EXPORTS = `if (module.exports.__esModule) {
  const members = Object.getOwnPropertyDescriptors(module.exports);
  for (const [name, value] of Object.entries(module.exports))
    if (value !== undefined) members[name] = { value, enumerable: true };
  module.exports = Object.defineProperties({}, members);
}`;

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
      footer: PLAIN_EXPORTS,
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
