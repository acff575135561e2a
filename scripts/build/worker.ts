import { basename } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

/**
 * Bundles the worker into chunks/, and replaces src/tools/shape/worker/entry.ts with its address.
 * Its name has a hash like any chunk's, so a change to it changes the server's script too.
 */
export function bundledWorker(options: BuildOptions): Plugin {
  return {
    name: 'bundled-worker',
    setup: (server) =>
      server.onLoad({ filter: /shape[\\/]worker[\\/]entry\.ts$/ }, async () => {
        const { metafile } = await build({
          ...options,
          entryPoints: ['src/tools/shape/worker/main.ts'],
          entryNames: 'chunks/worker-[hash]',
          format: 'esm',
          metafile: true,
        });
        const [name] = Object.keys(metafile.outputs).map((path) => basename(path));
        return { contents: `export const WORKER_ENTRY = import.meta.dirname + '/${name}';` };
      }),
  };
}
