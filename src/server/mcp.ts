import {
  CLIENT_INFO_META_KEY,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { Caller } from '../contract/caller.ts';
import { Failure, toFailure } from '../contract/failure.ts';
import { STATUS_METHOD } from '../contract/messages.ts';
import { PRODUCT } from '../contract/product.ts';
import type { Engine } from '../engine/engine.ts';
import type { Call } from '../engine/parts.ts';
import { isRelayedError } from '../tools/tool.ts';
import { toCallResult, toProtocolError } from './replies.ts';
import { serveTasks, TASK_CAPABILITIES, takesTask } from './tasks.ts';

/** The engine as one connection's MCP server, in whichever era the SDK settles on. */
export function createMcpServer(
  engine: Engine,
  caller: Caller,
  onClient: (name: string) => void,
): Server {
  const server = new Server(PRODUCT, {
    capabilities: { tools: { listChanged: true }, ...TASK_CAPABILITIES },
  });
  const tasks = serveTasks(server);

  let known: string | undefined;

  /** The old era names its client once, and the new one in each request. */
  function clientOf(request?: ServerContext['mcpReq']): string {
    const envelope = request?.envelope as Record<string, { name?: string } | undefined> | undefined;
    const name =
      (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name ?? 'json-rpc';
    if (known === undefined) onClient((known = name));
    return name;
  }

  function call(
    tool: string,
    input: unknown,
    { mcpReq }: ServerContext,
    how?: Pick<Call, 'signal' | 'progress'>,
  ) {
    const { signal, progress } = how ?? { signal: mcpReq.signal, progress: progressOf(mcpReq) };
    return engine.call({
      tool,
      arguments: input,
      client: clientOf(mcpReq),
      caller,
      signal,
      progress,
    });
  }

  server.oninitialized = () => void clientOf();

  server.setRequestHandler('tools/list', async (_request, { mcpReq }) => {
    clientOf(mcpReq);
    try {
      return { tools: await engine.list(caller) } as ListToolsResult;
    } catch (error) {
      throw toProtocolError(toFailure(error));
    }
  });

  // tools/call is handled here too. A registered handler would have the SDK refuse arguments that
  // can be coerced, with no audit record, and parse every request and result once more.
  server.fallbackRequestHandler = async ({ method, params = {} }, context) => {
    if (method === 'tools/call') {
      const tool = typeof params.name === 'string' ? params.name : '';
      const { mcpReq } = context;
      if (takesTask(params, mcpReq) && (await engine.find(tool))?.execution) {
        return tasks.start(
          (how) => call(tool, params.arguments, context, how),
          mcpReq,
          progressOf(mcpReq),
        );
      }
      const outcome = await call(tool, params.arguments, context);
      const isRefused = outcome instanceof Failure && outcome.code === 'INVALID_ARGUMENTS';
      if (isRefused && !(await engine.find(tool))) throw toProtocolError(outcome);
      return toCallResult(outcome);
    }
    if (method === STATUS_METHOD) return engine.status();
    // Plain JSON-RPC scripts name the tool as the method.
    if (await engine.find(method)) {
      const { _meta, ...input } = params;
      const outcome = await call(method, input, context);
      if (outcome instanceof Failure) throw toProtocolError(outcome);
      if (isRelayedError(outcome)) throw toProtocolError(new Failure('FAILED', outcome.summary));
      return outcome.output;
    }
    throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
  };

  const stopWatching = engine.watchTools(() => void server.sendToolListChanged().catch(() => {}));
  server.onclose = () => {
    stopWatching();
    tasks.close();
  };
  return server;
}

/** Undefined unless the client asked to hear of progress. */
function progressOf(request: ServerContext['mcpReq']): Call['progress'] {
  const progressToken = request._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let progress = 0;
  return (message) => {
    const params = { progressToken, progress: ++progress, message };
    request.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}
