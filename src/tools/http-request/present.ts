import type { HttpResult } from '../../net/http/message.ts';
import { roundMs, type ToolContext } from '../tool.ts';

export async function present(result: HttpResult, { config, results }: ToolContext) {
  const { status, url, headers, body, cache, redirects, protocol, timing } = result;
  const limit = config.results.replyKilobytes * 1000;
  const long = body.size > limit;
  const text = new TextDecoder().decode(body.bytes.subarray(0, limit), { stream: long });
  const output = {
    status,
    url: url.href,
    headers,
    body: text,
    truncated: long || body.cut !== undefined,
    cut: body.cut,
    handle: long ? (body.handle ?? (await results()).save(body.bytes)) : undefined,
    next_offset: long ? Buffer.byteLength(text) : undefined,
    cache: cache.outcome,
    cache_reason: cache.reason,
    age: cache.age,
    redirects: redirects.length > 0 ? redirects : undefined,
    protocol,
    timing: Object.fromEntries(Object.entries(timing).map(([phase, ms]) => [phase, roundMs(ms)])),
  };
  return { output, summary: `HTTP ${status}, ${body.size} bytes` };
}
