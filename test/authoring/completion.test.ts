import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { TOOL_FILE_SCHEMA } from '../../scripts/generate/tool-schema.ts';
import { suggest } from '../../src/authoring/completion.ts';
import { exampleFile } from '../../src/authoring/example.ts';
import { allowing, startEngine } from '../support/engine.ts';
import { reply, startOrigin } from '../support/origin.ts';
import { fc } from '../support/property.ts';

const names = { secret: ['github'], tool: ['mine'] };
const at = (text) =>
  suggest(TOOL_FILE_SCHEMA, text.replace('§', ''), text.indexOf('§'), names).map(
    ({ label }) => label,
  );
const inTool = (text) => at(`tools:\n  a:\n${text.replaceAll(/^/gm, '    ')}\n  b: {}\n`);
const STEP = 'input: { q: string }\nworkflow:\n  steps:\n    - id: first\n    - id: second\n      ';

test.each([
  ['description: x\n§', 'http', 'description'],
  ['http:\n  url: x\n  me§', 'method', 'url'],
  ['http:\n  me§thod: GET', 'method', 'GET'],
  ['http: { url: x, § }', 'headers', 'url'],
  ['http:\n  method: §', 'PATCH', 'url'],
  ['http:\n  follow_redirects: f§', 'false', 'url'],
  ['http:\n  secret: §', 'github', 'mine'],
  ['command:\n  §', 'program', 'url'],
  ['input:\n  q:\n    §', 'optional', 'http'],
  ['input:\n  q: { type: § }', 'integer', 'optional'],
  ['input: { q: string }\nhttp:\n  url: https://a.test/{{§', 'q', 'url'],
  ['input: { type: object, properties: { q: {} } }\nhttp:\n  body: { a: "{{§}}" }', 'q', 'type'],
  ['workflow:\n  steps:\n    - §', 'for_each', 'steps'],
  [`${STEP}tool: §`, 'mine', 'id'],
  [`${STEP}tool: tcp_connect\n      arguments:\n        §`, 'port', 'url'],
  [`${STEP}if: "{{§"`, 'first', 'second'],
])('at %j, %s is offered and %s is not', (text, offered, absent) => {
  expect(inTool(text)).toContain(offered);
  expect(inTool(text)).not.toContain(absent);
});

test('an empty file offers its one key, and prose offers nothing', () => {
  expect(at('§')).toEqual(['tools']);
  for (const text of ['# §', 'description: Get the §', 'description: |\n  §', 'input:\n  §']) {
    expect(inTool(text)).toEqual([]);
  }
});

test('no cursor in a half-written file is an error', () => {
  const text = exampleFile('a');
  const offset = fc.nat(text.length);
  fc.assert(
    fc.property(offset, offset, (cut, cursor) => {
      const rest = text.slice(0, cursor) + text.slice(Math.max(cut, cursor));
      expect(() => suggest(TOOL_FILE_SCHEMA, rest, cursor, names)).not.toThrow();
    }),
  );
});

test('the schema takes slots wherever a value is, and refuses slips', () => {
  const isValid = new Ajv({ strict: false }).compile(TOOL_FILE_SCHEMA);
  const http = (more) => ({ tools: { a: { description: 'x', http: { url: 'x', ...more } } } });
  expect(isValid(parse(exampleFile('a')))).toBe(true);
  expect(isValid(http({ method: '{{m}}', timeout: '{{t}}', headers: '{{h}}' }))).toBe(true);
  expect(isValid(http({ headers: { 'X-Version': 2 } }))).toBe(true);
  expect(isValid(http({ metod: 'GET' }))).toBe(false);
  expect(isValid(http({ timeout: 'soon' }))).toBe(false);
});

test('the example works', async () => {
  const release = '{"tag_name": "v1", "assets": []}';
  const origin = await startOrigin(reply(release, { 'content-type': 'application/json' }));
  const { tools } = parse(exampleFile('latest').replace('https://api.github.com', origin.url));
  const { call } = startEngine({ ...allowing(origin), ownTools: tools });
  expect(JSON.parse((await call('latest', { owner: 'a', repo: 'b' })).body)).toEqual(['v1']);
  expect(origin.requests[0].url).toBe('/repos/a/b/releases/latest');
});
