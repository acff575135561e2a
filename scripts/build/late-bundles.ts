import type { Plugin } from 'esbuild';

const LATE = [
  { specifier: './connection.ts', in: 'src/extension/server/connection.ts', out: 'extension-mcp' },
  {
    specifier: './formats/toml.ts',
    in: 'src/extension/clients/formats/toml.ts',
    out: 'extension-toml',
  },
  {
    specifier: './audit-actions.ts',
    in: 'src/extension/activity/audit-actions.ts',
    out: 'extension-audit',
  },
  { specifier: './editing.ts', in: 'src/extension/own-tools/editing.ts', out: 'extension-tools' },
  { specifier: 're2js', in: 're2js', out: 'extension-regex' },
  {
    specifier: './request-text.ts',
    in: 'src/extension/run/request-text.ts',
    out: 'extension-curl',
  },
];

export const LATE_ENTRY_POINTS = LATE.map(({ specifier: _specifier, ...entry }) => entry);

/**
 * CommonJS has no code splitting, so these `import()`s of the extension are pointed at bundles of
 * their own. That keeps the MCP client and the regex engine, most of its code, out of activation.
 */
export const lateBundles: Plugin = {
  name: 'late-bundles',
  setup: (build) =>
    build.onResolve({ filter: /./ }, ({ path, kind }) => {
      const late = kind === 'dynamic-import' && LATE.find(({ specifier }) => specifier === path);
      return late ? { path: `./${late.out}.cjs`, external: true } : undefined;
    }),
};
