import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../../support/client.ts';
import { allowing } from '../../support/engine.ts';
import { scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { scratchSqlite } from '../../support/sql.ts';

const AWKWARD = `x", "admin": "1'); DROP TABLE users; -- {{name}}`;

async function serve(define, settings = {}) {
  const origin = await startOrigin(reply('{"data":1}', { 'content-type': 'application/json' }));
  const { url, app, directory } = scratchSqlite();
  const home = scratchHome({
    ...allowing(origin),
    databases: { app: { url, allowWrites: true }, copy: { url } },
    ...define(origin.url, directory),
    ...settings,
  });
  const server = await connect(home);
  const { tools } = await server.client.listTools();
  return {
    ...server,
    app,
    sent: () => origin.requests.map(({ body }) => JSON.parse(body)),
    isReadOnly: () => tools.at(-1).annotations.readOnlyHint,
  };
}

/** Serves one tool, `mine`, which takes `name`. */
const serveOne = (template, settings?) =>
  serve(
    (url) => ({
      ownTools: { mine: { description: 'Mine.', input: { name: 'string' }, ...template(url) } },
    }),
    settings,
  );

describe('a SQL tool', () => {
  const insert = { database: 'app', sql: 'INSERT INTO users (name) VALUES (?)' };
  const serveSql = (sql) => serveOne(() => ({ sql: { params: ['{{name}}'], ...sql } }));

  test.each([[['{{name}}']], ['["{{name}}"]'], ['[{{name}}]']])(
    'binds its value, with params as %j',
    async (params) => {
      const { call, app, isReadOnly } = await serveSql({ ...insert, params, write: true });
      expect(await call('mine', { name: AWKWARD })).toMatchObject({ changes: 1 });
      expect(app.prepare('SELECT name FROM users WHERE id = 3').get().name).toBe(AWKWARD);
      expect(isReadOnly()).toBe(false);
    },
  );

  test('is read-only unless it says write', async () => {
    const { call, isReadOnly } = await serveSql(insert);
    await expect(call('mine', { name: 'a' })).rejects.toThrow(/write/);
    expect(isReadOnly()).toBe(true);
  });

  test.each([
    [{ database: 'copy', write: true }, /DENIED.*allowWrites/],
    [{ database: 'ap' }, /CONFIG.*not in the databases setting. Did you mean "app"/],
    [{ sql: "SELECT '{{name}}'" }, /CONFIG.*is code, and cannot take {{name}}.*params/],
  ])('is refused with %j', async (change, message) => {
    const { call } = await serveSql({ ...insert, ...change });
    await expect(call('mine', { name: 'a' })).rejects.toThrow(message);
  });
});

describe('a GraphQL tool', () => {
  const serveGraphql = (query, variables: unknown = { name: '{{name}}' }, settings?) =>
    serveOne((url) => ({ graphql: { url, query, variables } }), settings);

  test.each([{ name: '{{name}}' }, '{"name": "{{name}}"}', '{"name": {{name}}}'])(
    'sends its value as one variable, with variables as %j',
    async (variables) => {
      const query = 'query ($name: String) { user(name: $name) {id}}';
      const { call, sent, isReadOnly } = await serveGraphql(query, variables);
      await call('mine', { name: AWKWARD });
      expect(sent()).toEqual([{ query, variables: { name: AWKWARD } }]);
      expect(isReadOnly()).toBe(true);
    },
  );

  test.each([
    ['mutation ($name: String) { add(name: $name) }', /DENIED.*allowMutations/],
    ['{ user(name: "{{name}}") { id } }', /CONFIG.*is code, and cannot take {{name}}.*variables/],
  ])('is refused with %s', async (query, message) => {
    const { call, sent } = await serveGraphql(query);
    await expect(call('mine', { name: 'a' })).rejects.toThrow(message);
    expect(sent()).toEqual([]);
  });
});

test("the manual's tools of the other kinds work together", async () => {
  const page = readFileSync(new URL('../../../docs/own-tools.md', import.meta.url), 'utf8');
  const [, yaml] = /## The other kinds.*?```yaml\n(.*?)```/s.exec(page);
  const { call, sent, client } = await serve((url, directory) => {
    const file = join(directory, 'tools.yaml');
    writeFileSync(file, yaml.replace('https://api.github.com', url));
    return { toolFiles: [file] };
  });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('commits_by');
  expect(await call('find_profiles', { name: 'in' })).toMatchObject({ body: '[{"data":1}]' });
  expect(sent()).toMatchObject([{ variables: { login: 'Lin' } }]);
});
