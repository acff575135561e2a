import type { Plugin } from 'esbuild';

const UNUSED = [
  // With these, prom-client's index loads Node's TLS and profiling modules.
  /prom-client[\\/]lib[\\/](defaultMetrics|cluster|pushgateway)\.js$/,
  // It loads node:http2 at the first request. undici is only ever given a socket for HTTP/1.1.
  /undici[\\/]lib[\\/]dispatcher[\\/]client-h2\.js$/,
];

/** Empties the files that a library requires as it loads, for features that we never use. */
export const withoutUnusedModules: Plugin = {
  name: 'without-unused-modules',
  setup(build) {
    for (const filter of UNUSED) build.onLoad({ filter }, () => ({ contents: '' }));
  },
};
