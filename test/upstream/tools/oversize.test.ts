import { expect, test } from 'vitest';
import { auditOf } from '../../support/home.ts';
import { hosting, tool } from './scripted.ts';

const LONG = Array.from({ length: 9000 }, (_, line) => `line ${line} é`).join('\n');
const text = { type: 'string' };
const says = (words) => [{ type: 'text', text: words }];
const image = { type: 'image', mimeType: 'image/png', data: 'AAAA'.repeat(50_000) };
const closed = (properties) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

/** The SDK's client checks each result against the output schema. */
async function setUp(outputSchema?) {
  const hosted = await hosting([tool('t', {}, { outputSchema })]);
  async function readAll(holder) {
    const [handle] = /res_[\da-f]+/.exec(JSON.stringify(holder));
    let whole = '';
    for (let offset = 0; offset !== undefined; ) {
      const page = await hosted.call('read_result', { handle, offset });
      whole += page.body;
      offset = page.next_offset;
    }
    return whole;
  }
  return { ...hosted, readAll, answer: (reply): Promise<any> => hosted.callTool('s_t', { reply }) };
}

test('a long text goes behind a handle, and an image beside it stays whole', async () => {
  const { answer, readAll } = await setUp();
  const { content } = await answer({ content: [...says(LONG), image] });
  expect(content[0].text.length).toBeLessThan(20_000);
  expect(content[1]).toEqual(image);
  expect(await readAll(content[0])).toBe(LONG);
  expect(await answer({ content: says(LONG), isError: true })).toMatchObject({ isError: true });
});

test('a result that fits is never changed, however large its image', async () => {
  const { answer } = await setUp();
  const reply = { content: [...says('a'.repeat(20_000)), image], structuredContent: { image } };
  expect(await answer(reply)).toEqual(reply);
});

const rows = Array.from({ length: 3000 }, (_, id) => ({ id, name: `row ${id}` }));
const row = closed({ id: { type: 'integer' }, name: text });

test.each([
  ['one long text', closed({ content: text }), { content: LONG }],
  ['a long list', closed({ rows: { type: 'array', items: row } }), { rows }],
  ['an open object', { type: 'object' }, { rows }],
])(
  '%s is cut to fit its schema, with the handle inside',
  async (_what, schema, structuredContent) => {
    const { answer, readAll } = await setUp(schema);
    const result = await answer({
      content: says(JSON.stringify(structuredContent)),
      structuredContent,
    });
    expect(result.isError).toBeUndefined();
    expect(Buffer.byteLength(JSON.stringify(result.structuredContent))).toBeLessThan(20_000);
    expect(JSON.parse(await readAll(result.structuredContent))).toEqual(structuredContent);
  },
);

test.each([
  [closed({ a: { type: 'array', minItems: 3000 } }), { a: rows }],
  [closed({ a: { ...text, format: 'uri' } }), { a: `data:,${'a'.repeat(30_000)}` }],
])(
  'a result that no cut would fit says that the call succeeded (%#)',
  async (schema, structuredContent) => {
    const { answer, readAll, home } = await setUp(schema);
    const { content } = await answer({ content: [], structuredContent });
    expect(content[0].text).toMatch(/^The call succeeded/);
    expect((await auditOf(home))[0].status).toBe('OK');
    expect(JSON.parse(await readAll(content))).toEqual(structuredContent);
  },
);
