import { isUtf8 } from 'node:buffer';
import type { Headers, HttpResult } from '../../net/http/message.ts';
import { clip, weigh } from '../shape/page.ts';
import { keep, type ShapeContext, textOf } from '../shape/text.ts';

/** The part of a reply, other than the body, whose size the origin decides. */
interface Head {
  url: string;
  headers: Headers;
  redirects?: HttpResult['redirects'];
  /** Holds the three fields above in full, as JSON, when they were shortened. */
  headers_handle?: string;
}

/** What a next request most often depends on. */
const TELLING =
  /^(content-(type|range)|location|link|retry-after|www-authenticate|etag|(x-)?ratelimit-remaining|x-(total|next).*)$/;
const HANDLE_BYTES = 90;

/** Header bytes arrive as Latin-1, but most servers that go past ASCII mean UTF-8. */
export function asText(headers: Headers): Headers {
  let decoded = headers;
  for (const name in headers) {
    const value = headers[name] ?? '';
    const bytes = /[\x80-\xff]/.test(value) && Buffer.from(value, 'latin1');
    if (bytes && isUtf8(bytes)) decoded = { ...decoded, [name]: bytes.toString() };
  }
  return decoded;
}

export async function fitHead(head: Head, room: number, context: ShapeContext): Promise<Head> {
  if (weigh(head) <= room) return head;

  const third = Math.floor(room / 3);
  const hops = head.redirects ?? [];
  const fitted: Head = {
    url: clip(head.url, third),
    headers: {},
    redirects: head.redirects?.map(({ status, url }) => ({
      status,
      url: clip(url, Math.max(Math.floor(third / hops.length) - 24, 24)),
    })),
  };
  while (fitted.redirects?.length && weigh(fitted.redirects) > third) fitted.redirects.pop();

  // Telling headers first, then the shortest, so that one huge header does not crowd out the rest.
  const ranked = Object.entries(head.headers)
    .map((field) => ({ field, telling: TELLING.test(field[0]), weight: weigh(field) - 1 }))
    .sort((a, b) => Number(b.telling) - Number(a.telling) || a.weight - b.weight);
  let left = room - weigh(fitted) - HANDLE_BYTES;
  const kept = ranked.filter(({ weight }) => weight <= left && (left -= weight) >= 0);

  return {
    ...fitted,
    headers: Object.fromEntries(kept.map(({ field }) => field)),
    headers_handle: await keep(textOf(JSON.stringify(head)), context).catch(() => undefined),
  };
}
