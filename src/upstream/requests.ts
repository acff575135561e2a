import type { Signal } from '../contract/abort.ts';
import type { Caller } from '../contract/caller.ts';
import { type Fields, type Message, RpcFailure } from '../contract/peer.ts';
import { formatCount, oneLine } from '../contract/text.ts';
import { mayBeOf } from '../policy/server-names.ts';
import { isRecord } from '../schema/json-schema.ts';
import { type Plan, READS_LOCALLY, type Tool, type ToolContext } from '../tools/tool.ts';
import type { Fleet } from './fleet.ts';
import { collect, likelyOwnerOf, ownerOf } from './library.ts';
import type { HostedServer } from './server.ts';

const INVALID_PARAMS = -32602;
const ANY = { type: 'object', properties: {} } as const;

/** A request for a prompt or a resource, and what the call path cannot know of it. */
export interface Reading extends Message {
  /** When a subscription ends. */
  until?: AbortSignal;
}

/** Where a request goes, with the server's own name for the prompt. */
type Route = { server: HostedServer; params: Fields } | undefined;

/** What a request is about: the `ref` of a completion, or else its own parameters. */
const aboutOf = ({ params = {} }: Message) => (isRecord(params.ref) ? params.ref : params);

const isForPrompt = (request: Message) =>
  request.method === 'prompts/get' || aboutOf(request).type === 'ref/prompt';

function routeOf(servers: HostedServer[], request: Message, caller: Caller): Route {
  const { params = {} } = request;
  const about = aboutOf(request);
  if (!isForPrompt(request)) {
    const server = ownerOf(servers, String(about.uri), caller);
    return server && { server, params };
  }
  const entry = collect(servers, 'prompts', caller).entries.get(String(about.name));
  if (!entry) return undefined;
  const renamed = { ...about, name: entry.item.name };
  return { server: entry.server, params: about === params ? renamed : { ...params, ref: renamed } };
}

/**
 * The request as a tool that is named after its method, so that it takes the path of every call.
 * `visible` gives the servers that the caller may use.
 */
export async function toolFor(
  fleet: Fleet,
  visible: () => HostedServer[],
  request: Reading,
  { caller, signal, mayStart }: { caller: Caller; signal: Signal; mayStart: boolean },
): Promise<Tool> {
  const { method, params = {}, until } = request;
  const { name, uri } = aboutOf(request);
  const isPrompt = isForPrompt(request);
  const what = oneLine(String(isPrompt ? name : uri));
  const find = () => routeOf(visible(), request, caller);

  if (mayStart && !find()) {
    const suspects = visible().filter(
      ({ key, setting }) => !isPrompt || mayBeOf(key, setting, what),
    );
    await fleet.listUntil(suspects, async () => find() !== undefined, signal);
  }
  const likely = () => (isPrompt ? undefined : likelyOwnerOf(visible(), String(uri)));
  const route = find();
  const server = route?.server ?? likely();

  async function answer(context: ToolContext): Promise<Fields> {
    if (!server) {
      const message = isPrompt ? `There is no prompt "${what}".` : `Resource not found: ${what}`;
      throw new RpcFailure({ code: INVALID_PARAMS, message, data: isPrompt ? undefined : { uri } });
    }
    const copy = fleet.current(server.key).copyFor(caller);
    if (until) return copy.subscribe(String(uri), context, until).then(() => ({}));
    // We offer completions on behalf of all, and some have none.
    if (method === 'completion/complete' && !server.offer?.capabilities.completions) {
      return { completion: { values: [] } };
    }
    return copy.request({ method, params: route?.params ?? params }, context);
  }

  const plan: Plan = {
    subject: what,
    timeout: server?.setting.timeout,
    async run(context) {
      const output = await answer(context);
      const parts = output.messages ?? output.contents;
      const size = Array.isArray(parts) ? `${formatCount(parts.length, 'part')} ` : '';
      return { output, summary: `${size}from the server ${server?.key}` };
    },
  };
  return {
    name: method,
    title: method,
    description: '',
    annotations: READS_LOCALLY,
    inputSchema: ANY,
    outputSchema: ANY,
    check: (value) => ({ value, problems: [] }),
    plan: () => plan,
  };
}
