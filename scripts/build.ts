import { readdir, rm, writeFile } from 'node:fs/promises';
import { type BuildOptions, build } from 'esbuild';
import { CONFIG_SCHEMA } from '../src/config/schema.ts';
import { BUILT_IN_TOOLS } from '../src/tools/built-in.ts';
import { copyKeyrings, keyringsBesideChunks } from './build/keyrings.ts';
import { buildLoader } from './build/loader.ts';
import { oneFirstChunk } from './build/one-first-chunk.ts';
import { precompile } from './build/precompile.ts';
import { withDeferredSchemas } from './build/sdk-schemas.ts';
import { withoutSdkValidator } from './build/sdk-validator.ts';
import { buildSplitCommonJs } from './build/split-commonjs.ts';
import { bundledSqlite } from './build/sqlite.ts';
import { withoutUnusedModules } from './build/unused-modules.ts';
import { bundledWorker } from './build/worker.ts';
import { recordInputs } from './notices/inputs.ts';
import { noticesFor } from './notices/notices.ts';

const outdir = process.argv[2] ?? 'dist';

const inputs = new Set<string>();
const recorder = recordInputs(inputs);

const shared: BuildOptions = {
  outdir,
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20.19',
  // jsonc-parser's CommonJS entry is a UMD wrapper whose requires a bundler cannot follow.
  mainFields: ['module', 'main'],
  logLevel: 'warning',
  plugins: [recorder],
};

const toolSchemas = Object.fromEntries(BUILT_IN_TOOLS.map((tool) => [tool.name, tool.inputSchema]));
const pages = (await readdir('src/webview', { withFileTypes: true })).filter((entry) =>
  entry.isDirectory(),
);

await rm(outdir, { recursive: true, force: true });
await Promise.all([
  buildSplitCommonJs({
    ...shared,
    entryPoints: ['src/server/main.ts'],
    // Each `import()` becomes a file of its own, so start-up reads only what tools/list needs.
    entryNames: 'chunks/main-[hash]',
    chunkNames: 'chunks/[name]-[hash]',
    plugins: [
      recorder,
      precompile({ config: CONFIG_SCHEMA, ...toolSchemas }),
      oneFirstChunk('src/server/stdio/serve.ts'),
      withoutSdkValidator,
      withDeferredSchemas,
      withoutUnusedModules,
      keyringsBesideChunks,
      bundledWorker(shared),
      bundledSqlite(shared),
    ],
  }).then((files) => buildLoader(shared, files)),
  buildSplitCommonJs({
    ...shared,
    entryPoints: { extension: 'src/extension/main.ts' },
    chunkNames: 'extension-[hash]',
    external: ['vscode'],
    plugins: [
      recorder,
      precompile({ config: CONFIG_SCHEMA }),
      oneFirstChunk('src/extension/main.ts'),
      withoutSdkValidator,
      withDeferredSchemas,
    ],
  }),
  build({
    ...shared,
    entryPoints: pages.map(({ name }) => ({
      in: `src/webview/${name}/main.tsx`,
      out: `webview/${name}`,
    })),
    assetNames: 'webview/[name]',
    platform: 'browser',
    target: 'es2023',
    loader: { '.ttf': 'file' },
  }),
]);
await copyKeyrings(`${outdir}/chunks`);
await writeFile(`${outdir}/THIRD-PARTY-NOTICES.txt`, noticesFor(inputs));
