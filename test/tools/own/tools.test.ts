import { describe, expect, test } from 'vitest';
import { allowing, startEngine } from '../../support/engine.ts';
import { auditOf } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';

const JSON_TYPE = { 'content-type': 'application/json' };

async function startWith(define, settings = {}) {
  const origin = await startOrigin(reply('{"id":9007199254740993,"name":"Ada"}', JSON_TYPE));
  return {
    origin,
    ...startEngine({ ...allowing(origin), ownTools: define(origin.url), ...settings }),
  };
}

const getUser = (url) => ({
  get_user: {
    description: 'Get a user.',
    input: {
      id: { type: 'string', pattern: '^[^!]+$' },
      page: { type: 'integer', default: 1 },
      trace: { type: 'string', optional: true },
    },
    http: {
      url: `${url}/users/{{id}}?page={{page}}`,
      headers: { 'X-Trace': '{{trace}}' },
      select: '$.id',
    },
  },
});

describe('an HTTP tool', () => {
  test('is listed with its schema, and as read-only if it only reads', async () => {
    const { engine } = await startWith(getUser);
    expect((await engine.list()).at(-1)).toMatchObject({
      name: 'get_user',
      annotations: { readOnlyHint: true },
      inputSchema: { required: ['id'], properties: { trace: { type: 'string' } } },
    });
  });

  test('fills its slots, and is one call in the audit under its own name', async () => {
    const { call, origin, home } = await startWith(getUser);
    expect(await call('get_user', { id: '../admin?x', page: '2' })).toMatchObject({
      body: '9007199254740993',
    });
    expect(origin.requests).toMatchObject([{ url: '/users/..%2Fadmin%3Fx?page=2' }]);
    expect(origin.requests[0].headers).not.toHaveProperty('x-trace');
    expect(await auditOf(home)).toMatchObject([
      { tool_name: 'get_user', verdict: 'allow', status: 'OK' },
    ]);
  });

  test.each([
    [{}, 'id is required'],
    [{ id: 'a!' }, 'id must be a string that matches ^[^!]+$'],
    [{ id: 'a', pgae: 1 }, 'Did you mean "page"?'],
    [{ id: '..' }, 'cannot be empty, . or ..'],
    [{ id: 'a', trace: 'a\r\nX-Admin: 1' }, 'must not hold a line break'],
  ])('refuses %j', async (input, message) => {
    const { call, origin } = await startWith(getUser);
    await expect(call('get_user', input)).rejects.toThrow(message);
    expect(origin.requests).toEqual([]);
  });

  test('is under the network policy', async () => {
    const { call, origin } = await startWith(getUser, { network: {} });
    await expect(call('get_user', { id: 'a' })).rejects.toThrow('DENIED');
    expect(origin.connections()).toBe(0);
  });

  test("shares http_request's limit unless it has its own, and has its own switch", async () => {
    const shared = await startWith(getUser, { rateLimits: { http_request: '1/h' } });
    await shared.http(shared.origin.url);
    await expect(shared.call('get_user', { id: 'a' })).rejects.toThrow('http_request is limited');

    const own = await startWith(getUser, {
      rateLimits: { get_user: '1/h' },
      tools: { http_request: 'off' },
    });
    await own.call('get_user', { id: 'a' });
    await expect(own.call('get_user', { id: 'a' })).rejects.toThrow('get_user is limited');
  });
});

test('a command tool passes a value as one argument', async () => {
  const command = { program: process.execPath, args: ['-p', 'process.argv[1]', '{{text}}'] };
  const { call } = startEngine({
    ownTools: { echo: { description: 'Echo.', input: { text: { type: 'string' } }, command } },
  });
  expect(await call('echo', { text: 'a b; $(c)' })).toMatchObject({
    exit_code: 0,
    body: 'a b; $(c)\n',
  });
  await expect(call('echo', { text: '--version' })).rejects.toThrow('INVALID_ARGUMENTS');
});

test('a workflow tool uses its inputs, and tools that are defined after it', async () => {
  const { call, origin, home } = await startWith((url) => ({
    get_users: {
      description: 'Get several users.',
      input: { ids: { type: 'array' }, page: { type: 'integer', optional: true } },
      workflow: {
        steps: [
          {
            id: 'users',
            tool: 'get_user',
            for_each: '{{ids}}',
            arguments: { id: '{{item}}', page: '{{page}}' },
          },
        ],
      },
    },
    ...getUser(url),
  }));
  expect((await call('get_users', { ids: ['a', 'b'] })).body).toBe(
    '[9007199254740993,9007199254740993]',
  );
  expect(origin.requests.map(({ url }) => url)).toEqual(
    expect.arrayContaining(['/users/a?page=1', '/users/b?page=1']),
  );
  expect((await auditOf(home)).filter(({ parent_id }) => parent_id)).toHaveLength(2);
});

describe('a broken tool is named with its fault, and spares the rest', () => {
  const http = { url: 'https://api.test/' };
  const loop = (tool) => ({ description: '', workflow: { steps: [{ id: 'a', tool }] } });

  test.each([
    [{ bad: 'text' }, 'ownTools.bad must be an object'],
    [{ bad: { http } }, 'ownTools.bad.description is required'],
    [{ bad: { description: '' } }, 'must have exactly one of http'],
    [{ bad: { description: '', http: { url: 'https://api.test/{{id}}' } } }, 'there is no "id"'],
    [
      { bad: { description: '', http, input: { id: { type: 'string' } } } },
      'input.id would be ignored',
    ],
    [
      { bad: { description: '', http, input: { id: { type: 'str' } } } },
      'input is not a JSON Schema: id/type',
    ],
    [
      { bad: { description: '', input: { p: {} }, command: { program: '{{p}}' } } },
      'program cannot have a slot',
    ],
    [
      { bad: { description: '', command: { program: 'a', args: ['{{p.q}}'] }, input: { p: {} } } },
      'command.args[0] has {{p.q}}, but a command takes whole values',
    ],
    [
      { bad: { description: '', http, input: { n: { type: 'integer', default: 'ten' } } } },
      'input.n.default must be an integer; got "ten"',
    ],
    [
      {
        bad: {
          description: '',
          http,
          input: { type: 'object', properties: { n: { enum: ['a'], default: 'b' } } },
        },
      },
      'input.properties.n.default must be one of "a"',
    ],
    [
      { bad: { description: '', http, input: { n: { pattern: '(?=a)' } } } },
      'input is not a JSON Schema',
    ],
    [{ bad: loop('bad') }, 'leads back to bad'],
    [{ 'my tool': { description: '', http } }, 'is not a name'],
    [
      { http_requests: { description: '', http } },
      'too like the name of the built-in tool http_request',
    ],
  ])('%j', async (broken, message) => {
    const { engine, call } = await startWith((url) => ({ ...broken, ...getUser(url) }));
    const [name] = Object.keys(broken);
    const { problems, ownTools, tools } = await engine.status();
    expect(problems).toEqual([]);
    expect(ownTools.faults).toMatchObject([
      { tool: name, message: expect.stringContaining(message) },
    ]);
    expect(tools.map((tool) => tool.name)).not.toContain(name);
    await expect(call(name, {})).rejects.toThrow(/^CONFIG: The user must mend this tool/);
    expect((await call('get_user', { id: 'a' })).status).toBe(200);
  });
});

test('a type that does not exist is answered with those that do', async () => {
  const { call } = await startWith((url) => ({
    mine: { description: 'Mine.', input: { id: { type: 'int' } }, http: { url: `${url}/{{id}}` } },
  }));
  await expect(call('mine', { id: 1 })).rejects.toThrow('id/type must be string, integer, number');
});
