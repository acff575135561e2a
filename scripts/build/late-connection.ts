import type { Plugin } from 'esbuild';

/**
 * CommonJS has no code splitting, so the extension's `import('./connection.ts')` is pointed at a
 * second bundle. That keeps the MCP client, most of the extension's code, out of activation.
 */
export const lateConnection: Plugin = {
  name: 'late-connection',
  setup: (build) =>
    build.onResolve({ filter: /^\.\/connection\.ts$/ }, () => ({
      path: './extension-connection.cjs',
      external: true,
    })),
};
