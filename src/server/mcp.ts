import {
  CLIENT_INFO_META_KEY,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  type Result,
  type Server,
} from '@modelcontextprotocol/server';
import type { Caller } from '../contract/caller.ts';
import { Failure, toFailure } from '../contract/failure.ts';
import { START_SERVER_METHOD, STATUS_METHOD } from '../contract/messages.ts';
import { type Fields, RELAYED_LISTS, RELAYED_METHODS, RpcFailure } from '../contract/peer.ts';
import type { Engine } from '../engine/engine.ts';
import type { Call } from '../engine/parts.ts';
import { isRelayedError } from '../tools/tool.ts';
import type { CallLane } from './call-lane.ts';
import { InstructedServer } from './instructed.ts';
import { pageOf } from './library.ts';
import { type How, servePeers } from './peers.ts';
import { progressReporter } from './progress.ts';
import { toCallResult, toProtocolError } from './replies.ts';
import type { Request } from './request.ts';
import { serveTasks, TASK_CAPABILITIES, takesTask } from './tasks.ts';

/** All are declared from the start, since a server may be added to the settings at any time. */
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
  ...TASK_CAPABILITIES,
};

/** The engine as one connection's MCP server, in whichever era the SDK settles on. */
export function createMcpServer(
  engine: Engine,
  caller: Caller,
  onClient: (name: string) => void,
  lane: CallLane,
): Server {
  const server = new InstructedServer({ capabilities: CAPABILITIES }, () =>
    engine.instructions(caller),
  );
  const tasks = serveTasks(server);
  const peers = servePeers(server);
  const subscriptions = new Map<unknown, AbortController>();

  let known: string | undefined;

  /** The old era names its client once, and the new one in each request. */
  function clientOf(request?: Request): string {
    const envelope = request?.envelope as Record<string, { name?: string } | undefined> | undefined;
    const name =
      (envelope?.[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name ?? 'json-rpc';
    if (known === undefined) onClient((known = name));
    return name;
  }

  const call = (
    tool: string,
    input: unknown,
    request: Request,
    how: How,
    reading?: Call['reading'],
  ) =>
    engine.call({
      tool,
      arguments: input,
      client: clientOf(request),
      caller,
      reading,
      meta: request._meta,
      ...how,
    });

  async function callTool(params: Fields, request: Request): Promise<Result> {
    const tool = typeof params.name === 'string' ? params.name : '';
    const start = (how: How) => call(tool, params.arguments, request, how);
    if (takesTask(params, request) && (await engine.find(tool))?.execution) {
      return tasks.start(start, request, progressReporter(() => request).ours);
    }
    const outcome = await peers.run(request, tool, start);
    if ('requestState' in outcome) return outcome;
    const isRefused = outcome instanceof Failure && outcome.code === 'INVALID_ARGUMENTS';
    if (outcome instanceof RpcFailure || (isRefused && !(await engine.find(tool)))) throw outcome;
    return toCallResult(outcome);
  }

  /** For a call whose result is its output, and whose failure is an error. */
  async function callPlainly(
    method: string,
    input: Fields,
    request: Request,
    reading?: Call['reading'],
  ): Promise<Result> {
    const name = JSON.stringify(reading && [input.name, input.uri]);
    const outcome = await peers.run(request, name, (how) =>
      call(method, input, request, how, reading),
    );
    if ('requestState' in outcome) return outcome;
    if (outcome instanceof Failure) throw outcome;
    if (isRelayedError(outcome)) throw new Failure('FAILED', outcome.summary);
    return outcome.output;
  }

  /** The new one is in place before the old one ends, so that the server is not told of either. */
  async function subscribe(method: string, params: Fields, request: Request): Promise<Result> {
    const controller = new AbortController();
    const before = subscriptions.get(params.uri);
    subscriptions.set(params.uri, controller);
    try {
      return await callPlainly(method, params, request, {
        method,
        params,
        until: controller.signal,
      });
    } catch (error) {
      unsubscribe(params.uri);
      throw error;
    } finally {
      before?.abort();
    }
  }

  function unsubscribe(uri: unknown): Result {
    subscriptions.get(uri)?.abort();
    subscriptions.delete(uri);
    return {};
  }

  async function answer(method: string, params: Fields, request: Request): Promise<Result> {
    if (method === 'tools/call') return callTool(params, request);
    const { _meta, ...input } = params;
    if (Object.hasOwn(RELAYED_LISTS, method)) {
      return pageOf(
        engine,
        caller,
        RELAYED_LISTS[method as keyof typeof RELAYED_LISTS],
        input.cursor,
      );
    }
    if (method === 'resources/subscribe') return subscribe(method, input, request);
    if (method === 'resources/unsubscribe') return unsubscribe(input.uri);
    if (RELAYED_METHODS.includes(method))
      return callPlainly(method, input, request, { method, params: input });
    // These two tell of every tool of a server, which is more than a profile gives.
    if (method === STATUS_METHOD && caller.profile === undefined) return engine.status();
    if (method === START_SERVER_METHOD && caller.profile === undefined)
      return { ...(await engine.startServer(String(input.key), caller)) };
    // Plain JSON-RPC scripts name the tool as the method.
    if (await engine.find(method)) return callPlainly(method, input, request);
    throw new ProtocolError(ProtocolErrorCode.MethodNotFound, 'Method not found');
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

  const handle = lane.watching(server, (method, params, request) =>
    answer(method, params, request).catch((error: unknown) => {
      throw error instanceof Failure ? toProtocolError(error) : error;
    }),
  );
  // tools/call is handled here too. A registered handler would have the SDK refuse arguments that
  // can be coerced, with no audit record, and parse every request and result once more.
  server.fallbackRequestHandler = ({ method, params = {} }, { mcpReq }) =>
    handle(method, params, mcpReq);

  const stopWatching = engine.watchTools(() => void server.sendToolListChanged().catch(() => {}));
  const stopListening = engine.listen(caller, peers.notify);
  server.onclose = () => {
    stopWatching();
    stopListening();
    lane.close();
    tasks.close();
    peers.close();
    for (const uri of subscriptions.keys()) unsubscribe(uri);
  };
  return server;
}
