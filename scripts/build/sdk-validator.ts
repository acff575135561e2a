import type { Plugin } from 'esbuild';

/**
 * The SDK's server and its client each import a 300 KB copy of ajv, to check answers to elicitations
 * and results of tools. We only pass those on.
 */
export const withoutSdkValidator: Plugin = {
  name: 'without-sdk-validator',
  setup(build) {
    const filter = /^@modelcontextprotocol\/(server|client)\/_shims$/;
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: 'sdk-shims' }));
    build.onLoad({ filter, namespace: 'sdk-shims' }, () => ({
      contents: `
        export const process = globalThis.process;
        export const CORS_IS_POSSIBLE = false;
        export class DefaultJsonSchemaValidator {}
      `,
    }));
  },
};
