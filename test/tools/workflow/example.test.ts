import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../support/client.ts';
import { auditOf, everythingIn, scratchDirectory, scratchHome } from '../../support/home.ts';
import { reply, startOrigin } from '../../support/origin.ts';
import { storeInFile, TRACES, VALUE } from '../../support/secrets.ts';

const PAGE = readFileSync(join(import.meta.dirname, '../../../docs/workflows.md'), 'utf8');
const NAMES = ['acme/rocket', 'acme/"quoted"', '示例/工具'];
const JSON_TYPE = { 'content-type': 'application/json' };

test("the manual's example makes a page for each repository, and shows nobody the secret", async () => {
  const items = NAMES.map((full_name) => ({ full_name, description: 'x'.repeat(20_000) }));
  const github = await startOrigin(reply(JSON.stringify({ items }), JSON_TYPE));
  // It echoes the credential, as a careless API does.
  const notion = await startOrigin(({ headers }, response) => {
    const url = `https://pages.test/${notion.requests.length}?by=${headers.authorization}`;
    response.writeHead(200, JSON_TYPE).end(JSON.stringify({ url }));
  });
  const [settings, tools, input] = [...PAGE.matchAll(/```(?:json|yaml)\n(.*?)```/gs)].map(
    ([, code]) =>
      code
        .replace('https://api.github.com', github.url)
        .replace('https://api.notion.com', notion.url),
  );

  const file = join(scratchDirectory(), 'notion.yaml');
  writeFileSync(file, tools);
  const home = scratchHome({
    ...JSON.parse(settings),
    toolFiles: [file],
    network: { mode: 'allowlistOnly', allow: [github.host, notion.host] },
  });
  await storeInFile(home, 'notion', VALUE);
  const { client, callTool, log } = await connect(home);
  const result: any = await callTool('workflow', JSON.parse(input));

  expect(JSON.parse(result.structuredContent.body)).toEqual(
    [1, 2, 3].map((page) => expect.stringContaining(`https://pages.test/${page}?by=Bearer `)),
  );
  const titles = notion.requests.map(
    ({ body }) => JSON.parse(body).properties.title.title[0].text.content,
  );
  expect(titles).toEqual(NAMES);
  expect(notion.requests.map(({ headers }) => headers.authorization)).toEqual(
    NAMES.map(() => `Bearer ${VALUE}`),
  );
  expect(github.requests).toHaveLength(1);
  expect(github.requests[0].headers.authorization).toBeUndefined();

  const audit = await auditOf(home);
  const parent = audit.find(({ tool_name }) => tool_name === 'workflow');
  expect(audit.filter(({ parent_id }) => parent_id === parent.request_id)).toMatchObject([
    { tool_name: 'http_request', status: 'OK' },
    ...NAMES.map((title) => ({
      tool_name: 'notion_create_page',
      secret: 'notion',
      arguments: { title },
    })),
  ]);
  const allButTheStore = everythingIn(home).replace(
    readFileSync(join(home.secrets, 'notion.json'), 'latin1'),
    '',
  );
  for (const text of [
    JSON.stringify([result, audit, await client.listTools()]),
    log(),
    allButTheStore,
  ]) {
    expect(text).not.toMatch(TRACES);
  }
});
