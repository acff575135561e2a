import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  isJsonContentType,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import type { Engine } from '../../engine/engine.ts';
import { isRecord } from '../../schema/json-schema.ts';
import type { Token } from '../../store/tokens.ts';
import { isRequestId } from '../json-rpc.ts';
import { adoptTraceHeaders } from '../telemetry/trace-headers.ts';
import type { Backlog } from './backlog.ts';
import type { Client, Clients } from './clients.ts';
import {
  checkArguments,
  checkMessage,
  headerOf,
  isNewEra,
  type MirroredArgument,
  mirroredIn,
  statusOfReply,
} from './new-era.ts';
import { Refusal } from './refusal.ts';
import { outletFor, sendJson, takesStream } from './response.ts';

interface Options {
  engine: Engine;
  clients: Clients;
  backlog: Backlog;
  maxBodyBytes: number;
}

export const METHODS = 'GET, POST, DELETE';
const SESSION = 'mcp-session-id';

/** Streamable HTTP, for a request that has been let in. Throws a Refusal for one that it cannot take. */
export function openEndpoint({ engine, clients, backlog, maxBodyBytes }: Options) {
  const mirrored = new Map<string, MirroredArgument[]>();
  engine.watchTools(() => mirrored.clear());

  async function mirroredBy(name: string): Promise<MirroredArgument[]> {
    const tool = await engine.find(name);
    const found = mirroredIn(tool?.inputSchema);
    if (tool) mirrored.set(name, found);
    return found;
  }

  async function post(request: IncomingMessage, response: ServerResponse, token?: Token) {
    const body = await readJson(request, maxBodyBytes);
    adoptTraceHeaders(request.headers, body);
    try {
      if (isNewEra(request.headers, body)) await postNew(response, body, token);
      else postOld(response, body, token);
    } catch (error) {
      if (!(error instanceof Refusal) || !isRecord(body) || !isRequestId(body.id)) throw error;
      refuse(response, error, backlog, body.id);
    }
  }

  async function postNew(response: ServerResponse, body: unknown, token?: Token) {
    const { headers } = response.req;
    const { method, params = {} } = checkMessage(headers, body) ?? {};
    if (method === 'tools/call' && typeof params.name === 'string') {
      const found = mirrored.get(params.name) ?? (await mirroredBy(params.name));
      checkArguments(headers, found, params.arguments);
    }
    postPooled(response, body, clients.pool('new', token), statusOfReply);
  }

  /** With no session, hanging up is the only way to cancel. */
  function postPooled(
    response: ServerResponse,
    body: unknown,
    { connection }: Client,
    statusOf?: typeof statusOfReply,
  ): void {
    if (response.destroyed) return;
    response.on('close', connection.receive(body, outletFor(response, backlog, statusOf)));
  }

  function postOld(response: ServerResponse, body: unknown, token?: Token): void {
    const { headers } = response.req;
    if (isRecord(body) && body.method === 'initialize') return initialize(response, body, token);
    const version = headerOf(headers, 'mcp-protocol-version');
    if (version !== undefined && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      const known = SUPPORTED_PROTOCOL_VERSIONS.join(', ');
      throw new Refusal(400, `MCP-Protocol-Version is not supported. Use one of ${known}.`);
    }
    const id = headerOf(headers, SESSION);
    // Plain JSON-RPC scripts make no handshake.
    if (id === undefined)
      return postPooled(response, body, clients.pool('old', token), statusOfOld);
    clients.session(id, token).connection.receive(body, outletFor(response, backlog, statusOfOld));
  }

  function initialize(response: ServerResponse, body: unknown, token?: Token): void {
    const client = clients.start(token);
    const outlet = outletFor(response, backlog, statusOfOld);
    client.connection.receive(body, {
      push: () => false,
      answer(reply) {
        if (!reply || !('result' in reply)) void clients.end(client, 'It did not start.');
        else if (!response.headersSent) response.setHeader(SESSION, client.key);
        outlet.answer(reply);
      },
    });
  }

  /** A session has one stream. A new one replaces the last, which its client may have lost. */
  function stream(response: ServerResponse, { connection }: Client): void {
    if (!takesStream(response)) throw new Refusal(406, 'Accept must list text/event-stream.');
    const outlet = outletFor(response, backlog);
    connection.stream?.answer();
    connection.stream = outlet;
    response.on('close', () => {
      outlet.answer();
      if (connection.stream === outlet) connection.stream = undefined;
    });
    outlet.beat();
  }

  return async (request: IncomingMessage, response: ServerResponse, token?: Token) => {
    const { method, headers } = request;
    if (method === 'POST') return post(request, response, token);
    const id = headerOf(headers, SESSION);
    if (id === undefined || (method !== 'GET' && method !== 'DELETE')) {
      const message = 'Send messages with POST. GET and DELETE need an Mcp-Session-Id.';
      throw new Refusal(405, message, { headers: { allow: id ? METHODS : 'POST' } });
    }
    const client = clients.session(id, token);
    if (method === 'GET') return stream(response, client);
    await clients.end(client, 'The client ended its session.');
    response.writeHead(200, { 'content-length': 0 }).end();
  };
}

export function refuse(
  response: ServerResponse,
  refusal: Refusal,
  backlog: Backlog,
  id?: string | number,
): void {
  for (const [name, value] of Object.entries(refusal.headers)) response.setHeader(name, value);
  sendJson(response, refusal.status, refusal.reply(id), backlog);
}

function statusOfOld(reply: object): number {
  const { error } = reply as { error?: { code: ProtocolErrorCode } };
  return error?.code === ProtocolErrorCode.InvalidRequest ? 400 : 200;
}

async function readJson(request: IncomingMessage, limit: number): Promise<unknown> {
  if (!isJsonContentType(request.headers['content-type'] ?? null)) {
    throw new Refusal(415, 'Content-Type must be application/json.');
  }
  const bytes = await readBody(request, limit);
  try {
    return JSON.parse(bytes.toString());
  } catch {
    const more = { code: ProtocolErrorCode.ParseError, data: 'The body must be JSON.' };
    throw new Refusal(400, 'Parse error', more);
  }
}

/** What comes past the limit is read and dropped, so that the sender gets to see the refusal. */
function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const tooLarge = () =>
      reject(new Refusal(413, `A body may be at most ${limit} bytes: see serve.maxBodyMegabytes.`));
    if (Number(request.headers['content-length']) > limit) return tooLarge();
    const chunks: Buffer[] = [];
    let size = 0;
    function collect(chunk: Buffer): void {
      size += chunk.length;
      if (size <= limit) return void chunks.push(chunk);
      request.off('data', collect);
      tooLarge();
    }
    request
      .on('data', collect)
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', () => reject(new Refusal(400, 'The body was cut short.')));
  });
}
