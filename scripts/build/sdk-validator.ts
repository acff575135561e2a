import type { Plugin } from 'esbuild';

/**
 * The SDK's server imports a 300 KB copy of ajv to check answers to elicitations, which this
 * server only passes on. Leaving it out keeps it off the start-up path.
 */
export const withoutSdkValidator: Plugin = {
  name: 'without-sdk-validator',
  setup(build) {
    const filter = /^@modelcontextprotocol\/server\/_shims$/;
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: 'sdk-shims' }));
    build.onLoad({ filter, namespace: 'sdk-shims' }, () => ({
      contents: `
        export const process = globalThis.process;
        export class DefaultJsonSchemaValidator {}
      `,
    }));
  },
};
