import { describe, expect, test } from 'vitest';
import { connect } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { auditOf, scratchHome } from '../../support/home.ts';
import { closedPort, reply, startOrigin } from '../../support/origin.ts';
import { eventually, rpc, startService, WAYS } from '../../support/service.ts';

const TRACE = '4bf92f3577b34da6a3ce929d0e0e4736';
const parent = (digit, flags = '01') => `00-${TRACE}-${String(digit).repeat(16)}-${flags}`;
const [INTERNAL, SERVER, ERROR] = [1, 2, 2];

const flat = (attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));

async function startCollector(more = {}) {
  const { url, requests } = await startOrigin(reply(''));
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_BSP_SCHEDULE_DELAY: '20',
    ...more,
  };
  const batches = () => requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
  const spans = (count) =>
    eventually(() => {
      const all = batches().flatMap(({ scopeSpans }) => scopeSpans[0].spans);
      expect(all).toHaveLength(count);
      return all.map((span) => ({ ...span, attributes: flat(span.attributes) }));
    });
  return { env, requests, batches, spans };
}

test('a workflow is a span with its steps under it, and none holds what was sent', async () => {
  const origin = await startOrigin(reply('private-answer'));
  const collector = await startCollector({ OTEL_SERVICE_NAME: 'team-tools' });
  const home = scratchHome(allowing(origin));
  const service = await startService(home, { env: collector.env });
  const request = { url: `${origin.url}/private-path`, headers: { 'x-key': 'private-key' } };
  const steps = [
    { id: 'a', tool: 'http_request', arguments: request },
    { id: 'b', tool: 'get_current_time' },
  ];
  const { call } = await service.connect();
  await call('workflow', { steps });
  await expect(call('private_name')).rejects.toThrow();

  const spans = await collector.spans(4);
  const named = (name) => spans.find((span) => span.name === name);
  const workflow = named('tools/call workflow');
  const step = { traceId: workflow.traceId, parentSpanId: workflow.spanId, kind: INTERNAL };
  const [{ request_id }] = await auditOf(home);
  expect(workflow.kind).toBe(SERVER);
  expect(workflow.attributes).toEqual({
    'mcp.method.name': 'tools/call',
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'workflow',
    'toolgate.request_id': request_id,
    'toolgate.caller': 'alice',
    'toolgate.status': 'OK',
  });
  expect(Math.abs(workflow.startTimeUnixNano / 1e6 - Date.now())).toBeLessThan(60_000);
  expect(named('tools/call http_request')).toMatchObject(step);
  expect(named('tools/call get_current_time')).toMatchObject(step);
  expect(named('tools/call')).toMatchObject({
    status: { code: ERROR },
    attributes: { 'error.type': 'INVALID_ARGUMENTS' },
  });
  expect(flat(collector.batches()[0].resource.attributes)['service.name']).toBe('team-tools');
  expect(JSON.stringify(collector.batches())).not.toMatch(new RegExp(`private|${service.token}`));
});

describe("a caller's traceparent", () => {
  test('is the parent, from _meta in every era and transport, and for a task', async () => {
    const collector = await startCollector();
    const service = await startService(scratchHome(), { env: collector.env });
    for (const [at, way] of WAYS.entries()) {
      const { client } = await service.connect(way);
      await client.callTool({ name: 'get_current_time', _meta: { traceparent: parent(at + 1) } });
    }
    const task = {
      name: 'workflow',
      arguments: { steps: [{ id: 'a', tool: 'get_current_time' }] },
      task: {},
      _meta: { traceparent: parent(5) },
    };
    await service.send(rpc('tools/call', task), await service.session());
    const calls = (await collector.spans(6)).filter(({ kind }) => kind === SERVER);
    expect(new Set(calls.map((span) => `00-${span.traceId}-${span.parentSpanId}-01`))).toEqual(
      new Set([1, 2, 3, 4, 5].map((digit) => parent(digit))),
    );
  });

  test('comes from the header if _meta has none, decides on sampling, and may be nonsense', async () => {
    const collector = await startCollector();
    const service = await startService(scratchHome(), { env: collector.env });
    const send = async (header, _meta = undefined) => {
      const headers = { traceparent: header };
      const { body } = await service.send(rpc('get_current_time', { _meta }), { headers });
      expect(body).toHaveProperty('result');
    };
    await send(parent(1));
    await send(parent(2), { traceparent: parent(3) });
    await send(parent(4, '00'));
    await send('nonsense');
    await send(parent(5), { traceparent: { not: 'text' } });
    const parents = (await collector.spans(4)).map(({ parentSpanId }) => parentSpanId?.[0]);
    expect(parents).toEqual(['1', '3', undefined, undefined]);
  });
});

describe.skipIf(process.platform === 'win32')('up to the end of the process', () => {
  async function callAndStop(env) {
    const service = await startService(scratchHome(), { env });
    expect((await service.send(rpc('get_current_time'))).body).toHaveProperty('result');
    service.child.kill('SIGTERM');
    expect(await service.exited).toEqual([0, null]);
    return service.log();
  }

  test('the last spans are sent, as protobuf by default', async () => {
    const { env, requests } = await startCollector({
      OTEL_EXPORTER_OTLP_PROTOCOL: '',
      OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=abc',
      OTEL_BSP_SCHEDULE_DELAY: '600000',
    });
    await callAndStop(env);
    expect(requests).toMatchObject([
      {
        url: '/v1/traces',
        headers: { 'content-type': 'application/x-protobuf', 'x-api-key': 'abc' },
        body: expect.stringContaining('tools/call get_current_time'),
      },
    ]);
  });

  test.each([
    [{ OTEL_SDK_DISABLED: 'true' }, /^(?!.*traces)/s],
    [{ OTEL_TRACES_EXPORTER: 'none' }, /^(?!.*traces)/s],
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /No traces are sent.*protocol/],
    [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'not a url' }, /No traces are sent.*endpoint/],
  ])('with %o nothing is sent', async (more, said) => {
    const { env, requests } = await startCollector(more);
    expect(await callAndStop(env)).toMatch(said);
    expect(requests).toEqual([]);
  });

  test('a collector that never answers holds up no call, and not the exit', async () => {
    const stuck = await startOrigin(() => {});
    const { env } = await startCollector({
      OTEL_EXPORTER_OTLP_ENDPOINT: stuck.url,
      OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
      OTEL_BSP_EXPORT_TIMEOUT: '600000',
    });
    const service = await startService(scratchHome(), { env });
    const { call } = await service.connect();
    await call('get_current_time');
    await eventually(() => expect(stuck.requests).toHaveLength(1));
    for (let count = 0; count < 50; count++) await call('get_current_time');
    service.child.kill('SIGTERM');
    expect(await service.exited).toEqual([0, null]);
  });
});

test('a collector that is gone is a warning in the log', async () => {
  const { env } = await startCollector({
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${await closedPort()}`,
    OTEL_EXPORTER_OTLP_TIMEOUT: '100',
  });
  const service = await startService(scratchHome(), { env });
  expect((await service.send(rpc('get_current_time'))).body).toHaveProperty('result');
  await eventually(() => expect(service.log()).toContain('Spans were dropped: ECONNREFUSED'));
});

test('the stdio server sends nothing, whatever its environment says', async () => {
  const { env, requests } = await startCollector({ OTEL_BSP_MAX_EXPORT_BATCH_SIZE: '1' });
  const { client } = await connect(scratchHome(), { env });
  await client.callTool({ name: 'get_current_time' });
  await client.close();
  expect(requests).toEqual([]);
});
