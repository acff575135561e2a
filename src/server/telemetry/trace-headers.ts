import type { IncomingHttpHeaders } from 'node:http';
import { isRecord } from '../../schema/json-schema.ts';

/**
 * MCP carries a trace context in `_meta`, but an instrumented HTTP client or proxy puts it in
 * headers. This copies it into each request of the body that has none of its own.
 */
export function adoptTraceHeaders({ traceparent, tracestate }: IncomingHttpHeaders, body: unknown) {
  if (traceparent === undefined) return;
  for (const message of [body].flat()) {
    if (!isRecord(message) || !('method' in message && 'id' in message)) continue;
    const { params = {} } = message;
    if (!isRecord(params)) continue;
    const { _meta = {} } = params;
    if (!isRecord(_meta) || 'traceparent' in _meta) continue;
    message.params = { ...params, _meta: { ..._meta, traceparent, tracestate } };
  }
}
