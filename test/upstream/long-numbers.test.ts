import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { spawnServer } from '../support/client.ts';
import { scratchHome } from '../support/home.ts';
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
