import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { runCli, spawnServer } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
import { KINDS, startRemote } from '../support/remote.ts';
import { rpc, startService } from '../support/service.ts';
import { answer, progress, saying, verbatim } from '../support/verbatim.ts';

const DATA =
  '{"id":9007199254740993,"rows":[[-123456789012345678901234567890,"9007199254740993"]]}';
const RESULT = answer(`{"content":[],"structuredContent":${DATA}}`);
const call = (id, ...before) =>
  rpc('tools/call', { ...saying(...before, RESULT), _meta: { progressToken: 'p' } }, id);

test.each([
  ['no secrets', {}],
  ['a key to mask', { env: { API_KEY: 'abcdef0123456789' } }],
])(
  'integers past 2^53 keep their digits over stdio, from a server with %s',
  async (_what, more) => {
    const { child, send } = spawnServer(
      scratchHome({ servers: { v: { ...verbatim(), ...more } } }),
    );
    let output = '';
    child.stdout.on('data', (chunk) => (output += chunk));
    for (const id of [1, 2]) {
      send(call(id));
      await vi.waitFor(() => expect(output.split(DATA)).toHaveLength(id + 1), 10_000);
    }
  },
);

test('integers past 2^53 keep their digits in a JSON body, an event and a frame', async () => {
  const service = await startService(scratchHome({ servers: { v: verbatim() } }));
  expect(await text(await service.open(call(1)))).toContain(DATA);
  const events = await text(await service.open(call(2, progress('"progress":1'))));
  expect(events).toContain('event: message');
  expect(events).toContain(DATA);

  const socket = service.openSocket();
  await once(socket, 'open');
  socket.send(JSON.stringify(call(3)));
  expect(String(await once(socket, 'message'))).toContain(DATA);
});

test('they keep them in what the command line prints', async () => {
  const home = scratchHome({ servers: { v: verbatim() } });
  const { stdout } = await runCli(home, 'call', 'v_say', JSON.stringify({ lines: [RESULT] }));
  expect(stdout.replaceAll(/\s/g, '')).toBe(DATA);
});

/** Gives the text of each answer, which no JSON.parse has rounded. */
async function caller(servers, more = {}) {
  const service = await startService(scratchHome({ servers, ...more }));
  return async (params) => text(await service.open(rpc('tools/call', params)));
}

test('they keep them in the cache, in a workflow and behind a handle', async () => {
  const ask = await caller({ v: { ...verbatim(), cache: { say: 60 } } });
  expect(await ask(saying(RESULT))).toContain(DATA);
  expect(await ask(saying(RESULT))).toContain(DATA);

  const steps = [
    { id: 'a', tool: 'v_say', arguments: { lines: [RESULT] } },
    { id: 'b', tool: 'json_parse', arguments: { text: '[{{a.id}}]' } },
  ];
  expect(await ask({ name: 'workflow', arguments: { steps } })).toContain('[9007199254740993]');

  const long = `{"id":9007199254740993,"text":"${'x'.repeat(50_000)}"}`;
  const cut = await ask(saying(answer(`{"content":[],"structuredContent":${long}}`)));
  const [, handle] = /with handle (\S+)/.exec(cut);
  const read = await ask({ name: 'read_result', arguments: { handle, select: '$.id' } });
  expect(read).toContain('9007199254740993');
});

test('a key that comes back as a number is masked, and the numbers beside it are not', async () => {
  const key = '48151623421234567891';
  const secrets = { pin: { command: [process.execPath, '--print', `'${key}'`] } };
  const ask = await caller({ v: { ...verbatim(), secrets: { PIN: 'pin' } } }, { secrets });
  const data = (first) => `{"key":${first},"id":9007199254740993,"count":3}`;
  const reply = await ask(saying(answer(`{"content":[],"structuredContent":${data(key)}}`)));
  expect(reply).toContain(data('"[redacted]"'));
});

test.each(KINDS)('they keep them from a remote server of the kind %s', async (kind) => {
  function before(_request, response) {
    const write = response.write.bind(response);
    response.write = (chunk) =>
      write(
        String(Buffer.from(chunk)).replace(
          '"content":[{"type":"text","text":"ids"}]',
          `"content":[],"structuredContent":${DATA}`,
        ),
      );
  }
  const ask = await caller({ far: { url: (await startRemote(kind, { before })).url } });
  expect(await ask({ name: 'far_echo', arguments: { text: 'ids' } })).toContain(DATA);
});
