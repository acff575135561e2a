import { ProtocolError, Server } from '@modelcontextprotocol/server';

const PAGE = 8;

export const text = (value) => ({ type: 'text', text: value });
export const say = (value) => ({
  content: [text(typeof value === 'string' ? value : JSON.stringify(value))],
});
export const user = (content) => ({ role: 'user', content });

export const form = (message, properties) => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties } },
});
export const sample = (prompt) => ({
  method: 'sampling/createMessage',
  params: { messages: [user(text(prompt))], maxTokens: 100 },
});
export const ROOTS = { method: 'roots/list', params: {} };

/** Asks until every question is answered. In the old era the SDK sends them as requests. */
export function asking({ inputResponses: answers = {} }, questions, then, requestState) {
  if (Object.keys(questions).every((key) => key in answers)) return then(answers);
  return { resultType: 'input_required', inputRequests: questions, requestState };
}

export async function report({ _meta, notify }, progress, total) {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return;
  await notify({ method: 'notifications/progress', params: { progressToken, progress, total } });
}

/** Each tool and prompt is a function of its arguments, or has one as `run` beside its listing. */
export function createServer({ tools, prompts, resources, templates }) {
  const capabilities = {
    tools: { listChanged: true },
    prompts: { listChanged: true },
    resources: { listChanged: true, subscribe: true },
    completions: {},
    logging: {},
  };
  const server = new Server({ name: 'fixture', version: '1.0.0' }, { capabilities });
  const subscribed = new Set();
  const handle = (method, answer) =>
    server.setRequestHandler(method, ({ params = {} }, { mcpReq }) => answer(params, mcpReq));

  function list(method, member, items, listing) {
    handle(method, ({ cursor = '0' }) => {
      const all = Object.entries(items).map(([name, { run: _run, ...more }]) => ({
        description: `The ${name} fixture.`,
        ...listing(name),
        ...more,
      }));
      const end = Number(cursor) + PAGE;
      const nextCursor = end < all.length ? String(end) : undefined;
      return { [member]: all.slice(Number(cursor), end), nextCursor };
    });
  }
  list('tools/list', 'tools', tools, (name) => ({ name, inputSchema: { type: 'object' } }));
  list('prompts/list', 'prompts', prompts, (name) => ({ name }));
  list('resources/list', 'resources', resources, (uri) => ({ uri, name: uri }));
  list('resources/templates/list', 'resourceTemplates', templates, (uriTemplate) => ({
    uriTemplate,
    name: uriTemplate,
  }));

  const runOf = (items) => (params, request) => {
    const item = items[params.name];
    if (!item) throw new ProtocolError(-32602, `Unknown: ${params.name}`);
    return (item.run ?? item)(params.arguments ?? {}, request, { server, subscribed });
  };
  handle('tools/call', runOf(tools));
  handle('prompts/get', runOf(prompts));
  handle('resources/read', ({ uri }) => {
    const template = Object.keys(templates).find((known) => uri.startsWith(known.split('{')[0]));
    const read = resources[uri] ?? templates[template];
    if (!read) throw new ProtocolError(-32602, 'Resource not found', { uri });
    return { contents: [{ uri, ...read(uri) }] };
  });
  handle('resources/subscribe', ({ uri }) => subscribed.add(uri) && {});
  handle('resources/unsubscribe', ({ uri }) => {
    subscribed.delete(uri);
    return {};
  });
  handle('completion/complete', ({ ref, argument }) => ({
    completion: { values: [`${ref.name ?? ref.uri} ${argument.value}`] },
  }));
  return server;
}
