import type { Plugin } from 'esbuild';

/**
 * prom-client's index loads its process metrics, its cluster support and its push gateway, and with
 * them Node's TLS, cluster and profiling modules. We use none of the three.
 */
export const withoutUnusedMetrics: Plugin = {
  name: 'without-unused-metrics',
  setup(build) {
    const filter = /prom-client[\\/]lib[\\/](defaultMetrics|cluster|pushgateway)\.js$/;
    build.onLoad({ filter }, () => ({ contents: '' }));
  },
};
