import { expect, test } from 'vitest';
import { startService } from './service.ts';

const routes = { '/list': '{"items":[{"id":9007199254740993},{"id":2}],"none":[]}' };

test.each(['list.items[*].id', 'list.body.itmes[*]', 'list.data..id'])(
  'a loop over {{%s}}, which is not there, is not taken for an empty one',
  async (path) => {
    const { flow, get, post } = await startService(routes);
    const steps = [get('list', '/list'), post('each', '/{{item}}', { for_each: `{{${path}}}` })];
    await expect(flow(steps)).rejects.toThrow(
      /failed: for_each has .*no value. {{list(.body)?}} has: /,
    );
  },
);

test('a loop over an empty list makes no call', async () => {
  const { flow, get, post } = await startService(routes);
  const each = post('each', '/{{item}}', { for_each: '{{list.body.none[*].id}}' });
  expect((await flow([get('list', '/list'), each])).steps.each).toBe('ok: 0 of 0 items called');
});

test('a wrong path in the result is explained', async () => {
  const { flow, get } = await startService(routes);
  expect(await flow([get('list', '/list')], { result: '{{list.body.ids}}' })).toMatchObject({
    body: 'null',
    note: 'result has {{list.body.ids}}, which has no value. {{list.body}} has: items, none.',
  });
});

test('.length counts a list', async () => {
  const { flow, get, seen } = await startService(routes);
  const count = '{{list.body.items.length}}';
  await flow([get('list', '/list'), get('next', `/${count}`, { if: `${count} > 1` })]);
  expect(seen()).toEqual(['GET /list', 'GET /2']);
});

test('a body of JSON is still text to a tool that takes text', async () => {
  const { flow, get } = await startService(routes);
  const input = { text: '{{list.body}}', select: '$.items[0].id' };
  const steps = [get('list', '/list'), { id: 'id', tool: 'json_parse', arguments: input }];
  expect((await flow(steps)).body).toBe('9007199254740993');
});

test('a long number stays a number in GraphQL variables', async () => {
  const { flow, get, origin } = await startService({ ...routes, '/': '{"data":{}}' });
  const input = { url: origin.url, query: '{a}', variables: '{{list.body.items[0]}}' };
  await flow([get('list', '/list'), { id: 'ask', tool: 'graphql_query', arguments: input }]);
  expect(String(origin.requests[1].body)).toContain('"variables":{"id":9007199254740993}');
});

test('the description of a binary body is not passed on for it', async () => {
  const { flow, get, post, seen } = await startService({ '/file': Buffer.from([0, 1, 0, 255]) });
  const steps = [get('file', '/file'), post('copy', '/copy', { body: '{{file.body}}' })];
  await expect(flow(steps)).rejects.toThrow('The result of "file" is not text');
  expect(seen()).toEqual(['GET /file']);
});

test('continue_on_error covers a value that its place refuses, and results keep their positions', async () => {
  const { flow, post } = await startService();
  const each = post('each', '/{{item}}', { for_each: ['a', '..', 'b'], continue_on_error: true });
  const refused = { ok: false, error: expect.stringContaining('cannot be empty') };
  expect(JSON.parse((await flow([each])).body)).toEqual([{}, refused, {}]);
});

test.each([
  ['http_request', { url: 'example' }, 'url must be absolute'],
  ['http_request', { url: '{{first.url}}', body: [{ '{{first.status}}': 1 }] }, 'in its name'],
  ['run_command', { command: 'ls' }, 'which the user has not set up'],
  ['json_parse', { text: '{{first | json}}' }, 'whose path is not a JSONPath'],
  ['json_parse', { text: '{{first}}', select: '$[' }, 'select is not a JSONPath'],
])('a later %s with %j stops the first step too', async (tool, input, message) => {
  const { flow, post, seen } = await startService();
  const steps = [post('first', '/'), { id: 'later', tool, arguments: input }];
  await expect(flow(steps)).rejects.toThrow(message);
  expect(seen()).toEqual([]);
});

test("a loop may not hide an own tool's input", async () => {
  const step = { id: 'a', tool: 'json_parse', for_each: [1], arguments: { text: '{{index}}' } };
  const mine = { description: 'Mine.', input: { index: 'string' }, workflow: { steps: [step] } };
  const { call } = await startService({}, { ownTools: { mine } });
  await expect(call('mine', { index: 'logs' })).rejects.toThrow('would hide the input');
});

test("an own tool's input may say required, and be named select", async () => {
  const input = { select: { type: 'string', required: true }, more: { required: false } };
  const steps = [{ id: 'a', tool: 'get_current_time' }];
  const workflow = { steps, result: '{{select}}{{more}}' };
  const { flow } = await startService(
    {},
    { ownTools: { mine: { description: 'Mine.', input, workflow } } },
  );
  const each = { id: 'a', tool: 'mine', for_each: ['x'], arguments: { select: 'id,{{item}}' } };
  expect((await flow([each])).body).toBe('["id,x"]');
});
