import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ANY_OBJECT } from '../../../src/contract/any-object.ts';
import { scratchDirectory, scratchHome } from '../../support/home.ts';
import { connectHosting } from '../../support/hosting.ts';
import { official } from '../support/mcp-servers.ts';

const capabilities = { roots: {}, sampling: { tools: {} }, elicitation: { form: {}, url: {} } };

function answerQuestions(client) {
  client.setRequestHandler('roots/list', () => ({ roots: [] }));
  client.setRequestHandler('elicitation/create', () => ({
    action: 'accept',
    content: { name: 'Ada' },
  }));
  client.setRequestHandler('sampling/createMessage', ({ params }) => ({
    role: 'assistant',
    model: 'none',
    content: { type: 'text', text: JSON.stringify(params.messages) },
  }));
}

/** Without what the new era adds to a result, and with no clock times. */
function comparable({ _meta, ttlMs: _ttl, cacheScope: _scope, ...result }: any) {
  const { 'io.modelcontextprotocol/serverInfo': _server, ...meta } = _meta ?? {};
  const text = JSON.stringify({ ...result, meta });
  return JSON.parse(text.replaceAll(/\d\d?:\d\d:\d\d(\s[AP]M)?/g, 'TIME'));
}

/** Runs a script against the server itself and then through Toolgate, each from an empty folder. */
async function expectSame(era, entryFor, script) {
  const folder = realpathSync(scratchDirectory());
  const entry = { command: process.execPath, ...entryFor(folder) };

  async function transcriptOf(client) {
    rmSync(folder, { recursive: true });
    mkdirSync(folder);
    answerQuestions(client);
    const transcript = [];
    const note = async (asked) => {
      const answer = await asked.then(comparable, ({ code, message }) => ({ code, message }));
      transcript.push(answer);
      return answer;
    };
    const call = (name, input = {}, options?) =>
      note(client.callTool({ name, arguments: input }, options));
    // The new era's listings have no `execution`.
    const { tools } = await client.listTools();
    const theirs = tools.slice(tools.findLastIndex(({ name }) => builtIn.has(name)) + 1);
    transcript.push(
      theirs.map((tool) => (era === 'new' ? { ...tool, execution: undefined } : tool)),
    );
    await script({ client, call, note, folder });
    return transcript;
  }

  const bare = await connectHosting(scratchHome());
  const builtIn = new Set((await bare.client.listTools()).tools.map(({ name }) => name));

  const direct = new Client({ name: 'test', version: '1.0.0' }, { capabilities });
  onTestFinished(() => direct.close());
  answerQuestions(direct);
  await direct.connect(new StdioClientTransport({ ...entry, stderr: 'ignore' }));
  const expected = await transcriptOf(direct);

  const home = scratchHome({ servers: { fx: { ...entry, prefix: '' } } });
  const hosted = await connectHosting(home, { era, capabilities });
  expect((await hosted.start()).problem).toBeUndefined();
  expect(await transcriptOf(hosted.client)).toEqual(expected);
  return JSON.stringify(expected);
}

describe.each(['old', 'new'])('a client of the %s era gets the same as directly', (era) => {
  test('from server-everything', async () => {
    const entry = () => ({ args: [official('server-everything')] });
    const transcript = await expectSame(era, entry, async ({ client, call, note }) => {
      await call('echo', { message: 'naïve 😀' });
      await call('echo');
      await call('get-sum', { a: 2, b: 40 });
      await call('get-tiny-image');
      await call('get-annotated-message', { messageType: 'error', includeImage: true });
      await call('get-structured-content', { location: 'Chicago' });
      await call('get-resource-reference', { resourceType: 'Text', resourceId: 3 });
      await call('trigger-sampling-request', { prompt: 'Hello' });
      await call('trigger-elicitation-request');
      const progress = [];
      const onprogress = (step) => progress.push(step);
      await call('trigger-long-running-operation', { duration: 0.4, steps: 4 }, { onprogress });
      await note(Promise.resolve({ progress }));

      const links = await call('get-resource-links', { count: 2 });
      await note(client.readResource({ uri: links.content.at(-1).uri }));
      const { resources } = await note(client.listResources());
      for (const { uri } of resources) await note(client.readResource({ uri }));
      await note(client.readResource({ uri: 'demo://resource/none' }));
      const [{ uriTemplate }] = (await note(client.listResourceTemplates())).resourceTemplates;
      const complete = (ref, name, value) =>
        note(client.complete({ ref, argument: { name, value } }));
      await complete({ type: 'ref/resource', uri: uriTemplate }, 'resourceId', '1');
      await complete({ type: 'ref/prompt', name: 'completable-prompt' }, 'department', 'E');

      await note(client.listPrompts());
      await note(client.getPrompt({ name: 'simple-prompt' }));
      await note(client.getPrompt({ name: 'args-prompt', arguments: { city: 'Oslo' } }));
      await note(client.getPrompt({ name: 'args-prompt' }));

      const packed = await call('gzip-file-as-resource', {
        name: 'a.gz',
        data: 'data:text/plain,abc',
      });
      await note(client.readResource({ uri: packed.content[0].uri }));
    });
    for (const part of ['is 42', 'Name: Ada', 'Engineering', '"progress":4'])
      expect(transcript).toContain(part);
  });

  test('from server-filesystem', async () => {
    const entry = (folder) => ({ args: [official('server-filesystem'), folder] });
    const transcript = await expectSame(era, entry, async ({ call, folder }) => {
      const path = join(folder, 'notes', 'é.txt');
      await call('list_allowed_directories');
      await call('create_directory', { path: join(folder, 'notes') });
      await call('write_file', { path, content: 'one\r\ntwo 😀\n' });
      await call('edit_file', { path, edits: [{ oldText: 'one', newText: 'three' }] });
      await call('read_text_file', { path, head: 1 });
      await call('read_media_file', { path });
      await call('read_multiple_files', { paths: [path, join(folder, 'none')] });
      await call('move_file', { source: path, destination: join(folder, 'moved.txt') });
      await call('search_files', { path: folder, pattern: '**/*.txt' });
      await call('directory_tree', { path: folder });
      await call('list_directory', { path: join(folder, '..') });
    });
    for (const part of ['+three', 'moved.txt', 'Access denied']) expect(transcript).toContain(part);
  });

  test('from server-memory', async () => {
    const entry = (folder) => ({
      args: [official('server-memory')],
      env: { MEMORY_FILE_PATH: join(folder, 'memory.jsonl') },
    });
    const transcript = await expectSame(era, entry, async ({ call }) => {
      const entity = (name) => ({ name, entityType: 'person', observations: [`is ${name}`] });
      await call('create_entities', { entities: [entity('Ada'), entity('Bo')] });
      await call('create_relations', {
        relations: [{ from: 'Ada', to: 'Bo', relationType: 'knows' }],
      });
      await call('add_observations', { observations: [{ entityName: 'Cy', contents: ['x'] }] });
      await call('search_nodes', { query: 'ada' });
      await call('delete_entities', { entityNames: ['Bo'] });
      await call('read_graph');
    });
    for (const part of ['knows', 'Cy not found']) expect(transcript).toContain(part);
  });
});

test('a tool that runs only as a task can be called plainly, or as a task', async () => {
  const entry = { command: process.execPath, args: [official('server-everything')] };
  const { client, say, start } = await connectHosting(scratchHome({ servers: { fx: entry } }));
  await start();
  const name = 'fx_simulate-research-query';
  const ask = (method, params) => client.request({ method, params }, ANY_OBJECT);
  const { task } = await ask('tools/call', { name, arguments: { topic: 'seals' }, task: {} });
  expect(await say(name, { topic: 'otters' })).toContain('otters');
  expect((await ask('tasks/result', { taskId: task.taskId })).content[0].text).toContain('seals');
});
