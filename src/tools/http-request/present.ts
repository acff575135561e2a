import type { HttpResult } from '../../net/http/message.ts';
import { showContent } from '../shape/content.ts';
import type { Query } from '../shape/json/query.ts';
import { weigh } from '../shape/page.ts';
import { readable } from '../shape/readable.ts';
import { replyRoom } from '../shape/show.ts';
import { roundMs, type ToolContext, type ToolResult } from '../tool.ts';
import { asText, fitHead } from './head.ts';

export { parseSelect } from '../shape/show.ts';

export interface Presentation {
  select?: Query;
  raw: boolean;
}

/** A caller who selects wants one field, and many an API sends kilobytes of headers. */
const HEAD_ROOM_WITH_SELECT = 900;
const HEAD_SHARE = 0.4;

export async function present(result: HttpResult, how: Presentation, context: ToolContext) {
  const { status, headers, body, cache, timing } = result;
  const url = result.url.href;
  const room = replyRoom(context.config);
  const unselectable = whyUnselectable(result);

  const headRoom = how.select && !unselectable ? HEAD_ROOM_WITH_SELECT : Infinity;
  const redirects = result.redirects.length > 0 ? result.redirects : undefined;
  const head = await fitHead(
    { url, headers: asText(headers), redirects },
    Math.min(headRoom, room * HEAD_SHARE),
    context,
  );
  const facts = {
    status,
    ...head,
    cut: body.cut,
    cache: cache.outcome,
    cache_reason: cache.reason,
    age: cache.age,
    protocol: result.protocol,
    timing: Object.fromEntries(Object.entries(timing).map(([phase, ms]) => [phase, roundMs(ms)])),
  };

  const { image, ...shown } = await showContent(
    body,
    {
      select: how.select,
      raw: how.raw,
      room: room - weigh(facts),
      type: headers['content-type'],
      url,
      unselectable,
      partial: body.cut !== undefined || status === 206,
    },
    context,
  );
  const output = Object.assign(facts, shown);
  output.truncated ||= body.cut !== undefined;
  const content = image ? [readable(output), image] : [readable(output)];
  return {
    output,
    content,
    summary: `HTTP ${status}, ${body.size} bytes`,
    setback: setbackOf(status),
  };
}

export function setbackOf(status: number): ToolResult['setback'] {
  if (status < 400) return undefined;
  return status >= 500 || status === 408 || status === 429 ? 'passing' : 'lasting';
}

export function whyUnselectable({ status, body }: HttpResult): string | undefined {
  // The path was written for a success, and could hide what the error says.
  if (status >= 400) return `the status is ${status}`;
  if (body.cut !== undefined) return 'the download was cut short';
  return body.size === 0 ? 'it is empty' : undefined;
}
