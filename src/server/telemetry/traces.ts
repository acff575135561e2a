import {
  type Context,
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { codeOf, messageOf } from '../../contract/failure.ts';
import { PRODUCT } from '../../contract/product.ts';
import type { Log } from '../../engine/log.ts';
import type { Observed, Observer } from '../../engine/observer.ts';
import { redactLine } from '../../policy/redact.ts';
import { settledWithin } from '../../store/process/tree.ts';

/* The SDK stays on version 2, since 3 does not run on Node 20. It reads the other OTEL_ variables. */

const EXPORTERS = new Map([
  ['http/protobuf', () => import('@opentelemetry/exporter-trace-otlp-proto')],
  ['http/json', () => import('@opentelemetry/exporter-trace-otlp-http')],
]);

const FLUSH_MS = 2000;
const WARN_EVERY_MS = 60_000;

/** A span for each call, sent in batches. Undefined, with a warning, if the variables are at fault. */
export async function openTraces(env: NodeJS.ProcessEnv, log: Log) {
  const protocol =
    env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
  const load = EXPORTERS.get(protocol);
  if (!load) {
    log('warn', 'No traces are sent: the OTLP protocol must be http/protobuf or http/json.');
    return undefined;
  }
  // The exporter would pass over such an endpoint, and send to its default one.
  const endpoint = env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || env.OTEL_EXPORTER_OTLP_ENDPOINT || '';
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    log('warn', 'No traces are sent: the OTLP endpoint must be an http or https URL.');
    return undefined;
  }

  let warned = -Infinity;
  function warn(error: unknown): void {
    if (performance.now() - warned < WARN_EVERY_MS) return;
    warned = performance.now();
    log('warn', `Spans were dropped: ${redactLine(codeOf(error) ?? messageOf(error))}`);
  }
  setGlobalErrorHandler(warn);

  const ours = { 'service.name': PRODUCT.name, 'service.version': PRODUCT.version };
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes(ours).merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(new (await load()).OTLPTraceExporter())],
  });
  const tracer = provider.getTracer(PRODUCT.name, PRODUCT.version);
  const propagator = new W3CTraceContextPropagator();
  /** By `request_id`, for steps to find their workflow. */
  const running = new Map<string | undefined, Context>();

  function parentOf({ parent_id, meta = {} }: Observed): Context {
    const text = (value: unknown) => (typeof value === 'string' ? value : undefined);
    const given = { traceparent: text(meta.traceparent), tracestate: text(meta.tracestate) };
    return running.get(parent_id) ?? propagator.extract(ROOT_CONTEXT, given, defaultTextMapGetter);
  }

  const observe: Observer = (call) => {
    const { request_id, method } = call;
    const isTool = method === 'tools/call';
    const tool = isTool ? call.tool : undefined;
    const options = {
      kind: call.parent_id ? SpanKind.INTERNAL : SpanKind.SERVER,
      startTime: call.started,
      attributes: {
        'mcp.method.name': method,
        'gen_ai.operation.name': isTool ? 'execute_tool' : undefined,
        'gen_ai.tool.name': tool,
        'toolgate.request_id': request_id,
        'toolgate.caller': call.caller,
      },
    };
    const span = tracer.startSpan(tool ? `${method} ${tool}` : method, options, parentOf(call));
    running.set(request_id, trace.setSpan(ROOT_CONTEXT, span));

    return ({ status, cache }) => {
      running.delete(request_id);
      span.setAttributes({ 'toolgate.status': status, 'toolgate.cache': cache });
      // With no description: a failure's message may quote the arguments.
      if (status !== 'OK')
        span.setAttribute('error.type', status).setStatus({ code: SpanStatusCode.ERROR });
      span.end(performance.now());
    };
  };

  log('info', `sending traces to ${new URL(endpoint).origin}`);
  return {
    observe,
    close: () => settledWithin(FLUSH_MS, provider.shutdown().catch(warn)),
  };
}
