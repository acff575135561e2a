import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Plugin } from 'esbuild';

/** A `const …Schema = …;`, in which any further line is indented more or closes a bracket. */
const CONSTANT = /^(\t?)(const [A-Z]\w*Schema(?:\$\d+)? = )(.*(?:\n\1[\t})\]].*)*);$/gm;
const DEFERRED = JSON.stringify(join(import.meta.dirname, 'deferred.ts'));

/**
 * The SDK builds a zod schema for every message of the protocol as it loads, and all again for an era
 * at the handshake. That would be most of our start-up and of an idle server's heap. With this, each
 * is built at its first use, and those that no code names are left out. They parse alike, but zod's
 * `toJSONSchema` goes by identity and must not be given one.
 */
export const withDeferredSchemas: Plugin = {
  name: 'with-deferred-schemas',
  setup(build) {
    build.onLoad({ filter: /@modelcontextprotocol[\\/].*\.mjs$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const changed = source.replace(CONSTANT, '$1$2/* @__PURE__ */ deferred(() => $3);');
      return { contents: `${changed}\nimport { deferred } from ${DEFERRED};` };
    });
  },
};
