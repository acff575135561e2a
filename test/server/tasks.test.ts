import {
  createTaskSessionFromClient,
  resultFromTaskOutcome,
} from '@modelcontextprotocol/ext-tasks/client';
import * as v1 from '@modelcontextprotocol/ext-tasks/core/v1';
import * as v2 from '@modelcontextprotocol/ext-tasks/core/v2';
import { describe, expect, test } from 'vitest';
import { connect, spawnServer } from '../support/client.ts';
import { auditOf } from '../support/home.ts';
import { never, startService } from '../tools/workflow/service.ts';

const EXTENSION = 'io.modelcontextprotocol/tasks';

async function start() {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const service = await startService({
    '/held': () => held,
    '/stuck': never,
    '/gone': [410, '{}'],
  });
  const callOf = (path) => ({
    name: 'workflow',
    arguments: { steps: [service.post('a', '/a'), service.post('b', path)] },
  });
  return { ...service, release, callOf };
}

/** Sends requests as they are, and gives each result or error. */
function rawClient(home, _meta?) {
  const server = spawnServer(home);
  let ids = 0;
  return async (method, params) => {
    const id = ++ids;
    server.send({ jsonrpc: '2.0', id, method, params: { ...params, _meta } });
    const { result, error } = await server.replyTo(id);
    return result ?? error;
  };
}

describe('2025-11-25', () => {
  test("the makers' task client runs a workflow as a task", async () => {
    const { home, callOf, release, origin } = await start();
    const { client } = await connect(home);
    const session = createTaskSessionFromClient(client, { endpointId: 'test' });
    const options = { task: { preference: 'require' as const } };
    const execution = await session.callTool('workflow', callOf('/held').arguments, options);
    expect(execution.kind).toBe('task');
    await expect.poll(() => origin.requests.length).toBe(2);
    release('{"made":1}');
    const { outcome } = await execution.settle();
    expect(resultFromTaskOutcome(outcome)).toMatchObject({
      structuredContent: { body: '{"made":1}' },
    });
    await session.close();
  });

  test('a task is listed, cancelled once, and says what it had done', async () => {
    const { home, callOf, origin } = await start();
    const ask = rawClient(home);
    const { task } = v1.CreateTaskResultV1Schema.parse(
      await ask('tools/call', { ...callOf('/stuck'), task: {} }),
    );
    const { taskId } = task;
    await expect.poll(() => origin.requests.length).toBe(2);
    expect(await ask('tasks/list', {})).toMatchObject({
      tasks: [{ taskId, status: 'working', statusMessage: 'a: done' }],
    });
    expect(await rawClient(home)('tasks/get', { taskId })).toMatchObject({ code: -32602 });

    expect(await ask('tasks/cancel', { taskId })).toMatchObject({
      status: 'cancelled',
      statusMessage: expect.stringContaining('Took effect: a. May have taken effect: b.'),
    });
    expect(await ask('tasks/cancel', { taskId })).toMatchObject({ code: -32602 });
    await expect.poll(origin.openConnections).toBe(0);
    expect((await auditOf(home)).find(({ tool_name }) => tool_name === 'workflow').status).toBe(
      'CANCELLED',
    );
  });

  test("a failed task gives the tool's failure", async () => {
    const { home, callOf } = await start();
    const ask = rawClient(home);
    const { taskId } = (await ask('tools/call', { ...callOf('/gone'), task: {} })).task;
    expect(await ask('tasks/result', { taskId })).toMatchObject({
      isError: true,
      _meta: { 'io.modelcontextprotocol/related-task': { taskId } },
    });
    expect((await ask('tasks/get', { taskId })).status).toBe('failed');
  });
});

describe('2026-07-28', () => {
  const envelope = (extensions) => ({
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { extensions },
  });

  test('a slow workflow becomes a task, in the shapes of the extension', async () => {
    const { home, callOf, release } = await start();
    const ask = rawClient(home, envelope({ [EXTENSION]: {} }));
    expect((await ask('server/discover', {})).capabilities.extensions).toEqual({ [EXTENSION]: {} });
    const { taskId } = v2.CreateTaskResultV2Schema.parse(await ask('tools/call', callOf('/held')));
    release('{"made":1}');
    await expect
      .poll(async () => v2.GetTaskResultV2Schema.parse(await ask('tasks/get', { taskId })))
      .toMatchObject({
        status: 'completed',
        result: { structuredContent: { body: '{"made":1}' } },
      });

    const stuck = await ask('tools/call', callOf('/stuck'));
    v2.CancelTaskResultV2Schema.parse(await ask('tasks/cancel', { taskId: stuck.taskId }));
    expect((await ask('tasks/get', { taskId: stuck.taskId })).status).toBe('cancelled');
  });

  test('a client without the extension gets the result itself', async () => {
    const { home, callOf, release, origin } = await start();
    const answer = rawClient(home, envelope({}))('tools/call', { ...callOf('/held'), task: {} });
    await expect.poll(() => origin.requests.length, { timeout: 10_000 }).toBe(2);
    release('{}');
    expect(await answer).toMatchObject({
      resultType: 'complete',
      structuredContent: { status: 'done' },
    });
  });
});
