import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { lineTransport } from '../../src/server/stdio/line-transport.ts';
import { fc } from '../support/property.ts';

const value = fc.oneof(fc.string({ unit: 'binary' }), fc.constant('\r\n\u2028'.repeat(3000)));

/** A line, and the answer that it must get. */
const exchange = fc.oneof(
  fc.tuple(fc.nat(3), value).map(([id, said]) => ({
    line: JSON.stringify({ id, method: 'echo', params: { said } }),
    answer: { id, result: { said } },
  })),
  fc.constantFrom(
    { line: '{"method":"notify"}' },
    { line: ' ' },
    { line: '{"id":1,"method":', answer: { id: null, error: { code: -32700 } } },
    { line: '{"id":1.5,"method":"echo"}', answer: { id: null, error: { code: -32600 } } },
    { line: '{"id":2,"method":"echo","params":7}', answer: { id: 2, error: { code: -32602 } } },
  ),
);

test('each line gets its own answer on a line of its own, however the input is cut', async () => {
  const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { size: 'medium' });
  const ending = fc.constantFrom('\n', '\r\n');
  await fc.assert(
    fc.asyncProperty(fc.array(exchange), ending, cuts, async (exchanges: any[], newline, sizes) => {
      const [input, output] = [new PassThrough(), new PassThrough()];
      const transport = lineTransport(input, output);
      transport.onmessage = ({ id, params }: any) => {
        if (id !== undefined) void transport.send({ jsonrpc: '2.0', id, result: params });
      };
      transport.onclose = () => void output.end();
      await transport.start();

      let rest = Buffer.from(exchanges.map(({ line }) => line).join(newline));
      for (const size of sizes) {
        input.write(rest.subarray(0, size));
        rest = rest.subarray(size);
      }
      input.end(rest);

      const lines = (await text(output)).split('\n');
      expect(lines.pop()).toBe('');
      expect(lines.map((line) => JSON.parse(line))).toMatchObject(
        exchanges.flatMap(({ answer }) => answer ?? []),
      );
    }),
  );
});
