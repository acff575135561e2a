import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  createMcpHandler,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { startOrigin } from './origin.ts';

export const KINDS = ['modern', 'sessions', 'sse'];

const TOOLS = ['echo', 'count', 'hang'].map((name) => ({
  name,
  description: name,
  inputSchema: { type: 'object' as const },
}));

/**
 * A remote MCP server at /mcp: `modern` is of 2026, `sessions` is the Streamable HTTP of 2025, and
 * `sse` the transport of 2024. `before` sees each request first, and may answer it.
 */
export async function startRemote(kind, { before = undefined, start = startOrigin as any } = {}) {
  const calls = [];
  const sessions = new Map();
  const streams = new Set<any>();

  function create() {
    const server = new Server({ name: kind, version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: TOOLS }));
    server.setRequestHandler('tools/call', async ({ params }, { mcpReq }: any) => {
      calls.push(params);
      if (params.name === 'hang') await new Promise(() => {});
      if (params.name === 'count') {
        const progress = { progressToken: mcpReq._meta?.progressToken, progress: 1 };
        await mcpReq.notify({ method: 'notifications/progress', params: progress });
        while (!remote.mayFinish) await sleep(10);
      }
      return { content: [{ type: 'text', text: (params.arguments?.text as string) ?? 'done' }] };
    });
    return server;
  }

  const modern = createMcpHandler(create);

  async function withSessions(request: Request) {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response('', { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    await create().connect(transport);
    return transport.handleRequest(request);
  }

  async function overSse({ method, url, body }, response) {
    if (url === '/mcp') {
      if (method !== 'GET') return response.writeHead(405).end();
      const id = randomUUID();
      const transport = {
        start: async () => {},
        close: async () => {},
        send: async (message) => void response.write(`data: ${JSON.stringify(message)}\n\n`),
      };
      sessions.set(id, transport);
      await create().connect(transport);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      return response.write(`event: endpoint\ndata: ${remote.endpoint}?${id}\n\n`);
    }
    const transport = sessions.get(url.split('?')[1]);
    response.writeHead(transport ? 202 : 404).end();
    transport?.onmessage(JSON.parse(body));
  }

  const origin = await start(async (seen, response) => {
    if (await before?.(seen, response)) return;
    streams.add(response.on('close', () => streams.delete(response)));
    if (kind === 'sse') return overSse(seen, response);
    const headers = Object.entries<string>(seen.headers).filter(([name]) => name[0] !== ':');
    const init = { method: seen.method, headers, body: seen.body || undefined };
    const request = new Request(`http://127.0.0.1${seen.url}`, init);
    const answer = await (kind === 'modern' ? modern.fetch(request) : withSessions(request));
    const { connection: _, ...fields } = Object.fromEntries(answer.headers);
    response.writeHead(answer.status, fields).write('');
    for await (const chunk of answer.body ?? []) response.write(chunk);
    response.end();
  });

  const remote = {
    ...origin,
    origin: origin.url,
    url: `${origin.url}/mcp`,
    endpoint: '/messages',
    mayFinish: false,
    calls,
    sessions,
    openStreams: () => streams.size,
    dropStreams: () => streams.forEach((response) => response.destroy()),
  };
  return remote;
}
