import type { Client } from '@modelcontextprotocol/client';

export interface Init {
  method?: string;
  headers?: [string, string][];
  body?: string;
  cache?: string;
  redirect?: string;
}

export type Fetch = (
  url: string,
  init?: Init,
) => Promise<{ status: number; headers: Headers; text(): Promise<string> }>;

interface Output {
  status: number;
  headers: Record<string, string>;
  body: string;
}

/** The Cache-Control that the Fetch standard adds for a cache mode, unless the caller set one. */
const CACHE_MODES: Record<string, string> = { 'no-cache': 'max-age=0', reload: 'no-cache' };

/** As much of fetch as the suite uses, as one http_request call. It keeps nothing between calls. */
export function fetchThrough(client: Client): Fetch {
  return async (url, { method, headers: fields, body, cache = '', redirect } = {}) => {
    const headers = new Headers(fields);
    const control = cache === 'no-store' ? cache : CACHE_MODES[cache];
    if (control && !headers.has('cache-control')) headers.set('cache-control', control);

    const result = await client.callTool({
      name: 'http_request',
      arguments: {
        url,
        method,
        headers: Object.fromEntries(headers),
        body,
        follow_redirects: redirect !== 'manual',
      },
    });
    const [first] = result.content;
    if (result.isError) throw new TypeError(first?.type === 'text' ? first.text : 'failed');

    const output = result.structuredContent as Output;
    const lines = Object.entries(output.headers).flatMap(([name, value]) =>
      value.split('\n').map((line): [string, string] => [name, line]),
    );
    return { status: output.status, headers: new Headers(lines), text: async () => output.body };
  };
}
