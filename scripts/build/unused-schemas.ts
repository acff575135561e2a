import { readFile } from 'node:fs/promises';
import type { Plugin } from 'esbuild';

/** A top-level `const …Schema = …;`, in which any further line is indented or closes a bracket. */
const SCHEMA = /^(const \w+Schema = )(.*(?:\n[\t})\]].*)*);$/gm;
const SERVERS_OWN = '?server';

/**
 * The SDK builds a zod schema for every message of the protocol as it loads, which is most of our
 * start-up. Marked as free of effects, those that nothing uses are left out. Its client uses nearly
 * all, so its server gets a copy of their files for itself.
 */
export const withoutUnusedSchemas: Plugin = {
  name: 'without-unused-schemas',
  setup(build) {
    build.onResolve(
      { filter: /^(@modelcontextprotocol\/core|\.\/(schemas|auth)-)/ },
      async (wanted) => {
        const { path, importer, kind, resolveDir, pluginData } = wanted;
        const isForServer =
          /@modelcontextprotocol[\\/]server/.test(importer) || pluginData === SERVERS_OWN;
        if (!isForServer) return undefined;
        return { ...(await build.resolve(path, { kind, resolveDir })), suffix: SERVERS_OWN };
      },
    );
    build.onLoad({ filter: /@modelcontextprotocol[\\/].*\.mjs$/ }, async ({ path, suffix }) => ({
      contents: (await readFile(path, 'utf8')).replace(SCHEMA, '$1/* @__PURE__ */ (() => $2)();'),
      pluginData: suffix,
    }));
  },
};
