import type { Log } from '../../engine/log.ts';
import type { Observer } from '../../engine/observer.ts';
import { type Metrics, openMetrics } from './metrics.ts';

export interface Telemetry {
  observe: Observer;
  metrics: Metrics;
  /** Sends what is left, and waits only briefly for that. */
  close(): Promise<void>;
}

/** The service's metrics, and its traces if OpenTelemetry's variables name a collector. */
export async function openTelemetry(env: NodeJS.ProcessEnv, log: Log): Promise<Telemetry> {
  const metrics = openMetrics();
  const traces = wantsTraces(env) && (await (await import('./traces.ts')).openTraces(env, log));
  if (!traces) return { metrics, observe: metrics.observe, close: async () => {} };
  return {
    metrics,
    observe(call) {
      const ends = [metrics.observe(call), traces.observe(call)];
      return (ending) => {
        for (const end of ends) end(ending);
      };
    },
    close: traces.close,
  };
}

function wantsTraces(env: NodeJS.ProcessEnv): boolean {
  if (env.OTEL_SDK_DISABLED?.toLowerCase() === 'true') return false;
  if (!(env.OTEL_TRACES_EXPORTER || 'otlp').includes('otlp')) return false;
  return Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT);
}
