import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolRequest,
  CLIENT_CAPABILITIES_META_KEY,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type RequestOptions,
  SERVER_INFO_META_KEY,
  type Tool,
} from '@modelcontextprotocol/client';
import { onAbort, timedOut } from '../contract/abort.ts';
import { ANY_OBJECT } from '../contract/any-object.ts';
import { Failure } from '../contract/failure.ts';
import { isTooDeep, TOO_DEEP } from '../contract/nesting.ts';
import { type Fields, type Message, RpcFailure } from '../contract/peer.ts';
import { isRecord } from '../schema/json-schema.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Connection } from './connection.ts';

/** The call's own clock decides, so the SDK's gets the longest time that a timer takes. */
const NO_TIMEOUT = 2 ** 31 - 1;
const MAX_ROUNDS = 100;
/** Before asking again, when a server only says that it is not ready. */
const BUSY_MS = 250;

const FATE = 'The call may have had its effect, and was not repeated.';

/** A hosted tool has no `timeout` argument of ours, and trying again may do its work twice. */
function unanswered({ key }: Connection): Failure {
  const next = `The user can raise servers.${key}.timeout.`;
  return new Failure('TIMEOUT', `The server ${key} did not answer in time. ${FATE} ${next}`);
}

/** What a server has answered, made fit for the client. */
function passable<Answer>(answer: Answer, { mask }: Connection): Answer {
  if (isTooDeep(answer)) throw new Error(`its answer is ${TOO_DEEP}. ${FATE}`);
  return mask.apply(answer);
}

function relayed({ code, message, data }: ProtocolError, { mask }: Connection): RpcFailure {
  return new RpcFailure(mask.apply({ code, message, data: isTooDeep(data) ? undefined : data }));
}

/** Sends one request, and sees it through to its result. It is never sent again after a failure. */
export async function exchange(
  connection: Connection,
  request: Message,
  context: ToolContext,
): Promise<Fields> {
  const { audience, mask, ended } = connection;
  const { signal, peer, clock } = context;
  const options: RequestOptions = {
    signal,
    timeout: NO_TIMEOUT,
    allowInputRequired: true,
    // Asked for even if the client did not, since it renews the deadline.
    onprogress(progress) {
      clock.renew();
      const params = mask.apply(progress);
      if (peer?.progress) peer.progress(params);
      else if (params.message) context.progress(params.message);
    },
  };

  const seat = audience.enter(context, request);
  try {
    const ask = connection.offer.era === 'modern' ? askInRounds : askOnce;
    return passable(await ask(connection, request, context, options), connection);
  } catch (error) {
    if (timedOut(signal)) throw unanswered(connection);
    signal.throwIfAborted();
    if (error instanceof ProtocolError) throw relayed(error, connection);
    const { code, message, details } = connection.explain(error);
    throw new Failure(code, ended.aborted ? `${message} ${FATE}` : message, details);
  } finally {
    audience.leave(seat);
  }
}

/** The old era: the server sends its questions as requests of its own. */
function askOnce(
  connection: Connection,
  { method, params }: Message,
  { peer, signal }: ToolContext,
  options: RequestOptions,
): Promise<Fields> {
  const { client, offer, lane } = connection;
  const level = peer?.logLevel;
  if (level && level !== connection.logLevel && offer.capabilities.logging) {
    connection.logLevel = level;
    client.request({ method: 'logging/setLevel', params: { level } }, ANY_OBJECT).catch(() => {});
  }
  const tool = method === 'tools/call' && offer.tools.find(({ name }) => name === params?.name);
  const needsTask = tool && isRecord(tool.execution) && tool.execution.taskSupport === 'required';
  if (tool && !needsTask && lane) return lane(params ?? {}, peer?.meta, signal, options.onprogress);
  const sent = { ...params, _meta: peer?.meta };
  if (needsTask) return asTask(connection, sent, options);
  return client.request({ method, params: sent }, ANY_OBJECT, options);
}

/** For a tool that runs only as a task. Its result is waited for, so to the caller it is a call. */
async function asTask({ client }: Connection, params: Fields, options: RequestOptions) {
  const request = { method: 'tools/call', params: { ...params, task: {} } };
  const created = await client.request(request, ANY_OBJECT, options);
  if (!isRecord(created.task)) return created;
  const about = { params: { taskId: created.task.taskId } };
  try {
    return await client.request({ method: 'tasks/result', ...about }, ANY_OBJECT, options);
  } catch (error) {
    client.request({ method: 'tasks/cancel', ...about }, ANY_OBJECT).catch(() => {});
    throw error;
  }
}

/** The new era: the server answers with its questions, and is asked again with the answers. */
async function askInRounds(
  connection: Connection,
  { method, params }: Message,
  context: ToolContext,
  options: RequestOptions,
): Promise<Fields> {
  const { audience, ended } = connection;
  const { peer, signal } = context;
  const _meta = {
    ...peer?.meta,
    [CLIENT_CAPABILITIES_META_KEY]: { ...peer?.capabilities, roots: {} },
    [LOG_LEVEL_META_KEY]: peer?.logLevel ?? 'info',
  };
  let input: Fields = { inputResponses: peer?.answers && audience.vetted(peer.answers) };
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const result = await send(
      connection,
      { method, params: { ...params, ...input, _meta } },
      options,
    );
    if (result.resultType !== 'input_required') return withoutServerInfo(result);

    const questions = passable(result.inputRequests as Record<string, Message>, connection);
    if (Object.keys(questions).length === 0) await sleep(BUSY_MS, undefined, { signal });
    const inputResponses = await audience.ask(context, questions, ended).catch((error: unknown) => {
      // It is the client that could not answer, so this is not the server's error to pass on.
      if (!(error instanceof ProtocolError)) throw error;
      throw new Failure('FAILED', `The server ${connection.key} needs an answer. ${error.message}`);
    });
    input = { inputResponses, requestState: result.requestState };
  }
  throw new Error(`it asked for input more than ${MAX_ROUNDS} times`);
}

function send({ client, offer, pid }: Connection, request: Message, options: RequestOptions) {
  const isRemoteCall = pid === undefined && request.method === 'tools/call';
  const tool = isRemoteCall && offer.tools.find(({ name }) => name === request.params?.name);
  if (!tool) return client.request(request, ANY_OBJECT, options);
  // Only `callTool` copies into headers the arguments that the schema marks for it.
  const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as Tool;
  const params = request.params as CallToolRequest['params'];
  return client.callTool(params, { ...options, toolDefinition }) as Promise<Fields>;
}

/** Each hop signs its own results. */
function withoutServerInfo({ _meta, ...result }: Fields): Fields {
  const { [SERVER_INFO_META_KEY]: _server, ...meta } = isRecord(_meta) ? _meta : {};
  return Object.keys(meta).length > 0 ? { ...result, _meta: meta } : result;
}

/** Has the server report changes to a resource until `until` aborts. */
export async function watchResource(connection: Connection, uri: string, until: AbortSignal) {
  const { client, offer } = connection;
  const request = (method: string) => client.request({ method, params: { uri } }, ANY_OBJECT);
  try {
    const listening =
      offer.era === 'modern' ? await client.listen({ resourceSubscriptions: [uri] }) : undefined;
    if (!listening) await request('resources/subscribe');
    onAbort(
      until,
      () => void (listening?.close() ?? request('resources/unsubscribe')).catch(() => {}),
    );
  } catch (error) {
    throw error instanceof ProtocolError ? relayed(error, connection) : connection.explain(error);
  }
}
